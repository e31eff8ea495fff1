"""From a bundle's files to its contents. Anything that is not in the format is refused, naming the file."""

import csv
import json
import math
import re
from array import array
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar
from uuid import UUID

import numpy as np

from blindpanel.digests import canonical
from blindpanel.errors import BadInput
from evaluation.bundle.archive import Zip
from evaluation.bundle.contents import (
    FILES,
    FORMAT,
    MANIFEST,
    RATING_COLUMNS,
    VERSION,
    Contents,
    Entry,
    Receipt,
    Version,
    from_text,
)
from evaluation.bundle.trail import Trail
from evaluation.results import compute_results
from evaluation.shapes.json import Json
from panel.core.answers import Answer
from panel.core.draw import Draw, Population
from panel.core.protocol import Protocol
from panel.record import Rater, Record

T = TypeVar("T")
_SEAT_AND_ITEM = re.compile(r"R\d+ [A-Z]{2}-\d{3}")
# What data of the wrong shape makes Python raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, MemoryError, csv.Error)


@dataclass(frozen=True, repr=False)
class Opened(Contents):
    """A bundle as it was read."""

    files: Zip
    # The manifest's SHA-256 of each file.
    listed: dict[str, str]
    trail: Trail

    def ratings_as_written(self) -> tuple[list[str], Iterator[tuple[Version, dict[str, str]]]]:
        """The columns of ratings.csv, and each version beside its cells."""
        return _rating_table(self.files)

    @cached_property
    def first_panel(self) -> dict[str, str]:
        """The discipline of each seat that the trail filled before the round opened, an adjudicator aside."""
        seats = {}
        for entry in self.trail.steps:
            data = entry["data"]
            if data.get("round") != self.round:
                continue
            if entry["action"] == "round.opened":
                break
            if entry["action"] == "round.seated" and not data["adjudicator"]:
                seats[data["seat"]] = data["discipline"]
        return seats

    def record(self) -> Record:
        return Record(
            protocol=self.protocol,
            seed=self.seed,
            simulated=self.simulated,
            population=len(self.population.codes),
            draw=self.draw,
            scores=self.population.scores_of(self.draw.codes.values()),
            raters=self.panel,
            answers=self.latest.answers,
            first_panel=len(self.first_panel),
            band_scores=self.population.band_scores(self.protocol),
        )

    @cached_property
    def recomputed(self) -> Json:
        return compute_results(self.record())

    def results_with_finding(self) -> Json:
        """A bundle from 0.1.0 holds no finding, so that is computed from its answers."""
        return self.results if "finding" in self.results else {**self.results, "finding": self.recomputed["finding"]}


def read_bundle(data: bytes) -> Opened:
    files = Zip(data)

    def reading(name: str, reader: Callable[[], T]) -> T:
        if name not in files.digests:
            raise BadInput(f"The zip has no {name} at its top, so it is not a whole bundle.")
        return _read(name, reader)

    def read(name: str, reader: Callable[[bytes], T]) -> T:
        return reading(name, lambda: reader(files.read(name)))

    manifest = read(MANIFEST, _manifest)
    if set(files.digests) - {MANIFEST, *FILES}:
        raise BadInput("The zip holds a file that is no part of a bundle.")
    read("README.txt", bytes.decode)
    secret, phrase = read("seed.json", _seed)
    stored_draw = read("draw.json", _draw)
    population = reading("population.csv", lambda: _population(files.lines("population.csv")))
    entries = (_entry(line) for line in files.lines("audit.jsonl"))
    opened = Opened(
        study=manifest["study"],
        round=manifest["round"],
        simulated=manifest["simulated"],
        stored_protocol=read("protocol.json", _protocol),
        population=replace(population, left_out=stored_draw.get("left_out", {})),
        secret=secret,
        phrase=phrase,
        stored_draw=stored_draw,
        panel=read("panel.json", _panel),
        ratings=lambda: (rating for rating, _ in _rating_table(files)[1]),
        receipts=read("receipts.json", _receipts),
        results=read("results.json", lambda data: _having(_json(data), method_version=int)),
        files=files,
        listed=manifest["files"],
        trail=reading("audit.jsonl", lambda: Trail(manifest["study"], manifest["round"], entries)),
    )
    reading("ratings.csv", lambda: opened.latest)
    return opened


def read_receipt(name: str, data: bytes) -> Receipt:
    return _read(name, lambda: _receipt(_json(data)))


class _Fault(ValueError):
    """One whose message quotes nothing from the file, and so can be shown."""


def _read(name: str, reader: Callable[[], T]) -> T:
    try:
        return reader()
    except (_Fault, BadInput) as fault:
        cause = str(fault)
    except MALFORMED:
        cause = "It cannot be read as the format describes it."
    raise BadInput(f"{name} is malformed. {cause} Get a fresh copy.")


def _json(data: bytes) -> Any:
    value = _DECODER.decode(data.removeprefix(BOM_UTF8).decode())
    canonical(value)  # Refuses NaN, infinity and half a surrogate pair.
    return value


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _Fault("It gives one key twice.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_once_each)


def _having(value: Any, **types: type) -> dict[str, Any]:
    for key, wanted in types.items():
        if type(value.get(key)) is not wanted:
            raise _Fault(f"“{key}” is missing or of the wrong type.")
    return value


def _exactly(value: Any, **types: type) -> dict[str, Any]:
    if value.keys() - types.keys():
        raise _Fault("It has a key that the format does not.")
    return _having(value, **types)


def _manifest(data: bytes) -> dict[str, Any]:
    manifest = _json(data)
    if (manifest.get("format"), manifest.get("version")) != (FORMAT, VERSION):
        raise _Fault(f"It is not of a Blind Panel bundle in format {VERSION}, the one that this version reads.")
    _exactly(manifest, format=str, version=int, study=str, round=int, simulated=bool, files=dict)
    _exactly(manifest["files"], **dict.fromkeys(FILES, str))
    UUID(manifest["study"])
    return manifest


def _protocol(data: bytes) -> dict[str, Any]:
    """It may lack the choices that later releases added. Its digest shows whether it was frozen like that."""
    stated = _having(_json(data), method=str)
    if stated.keys() - {field.name for field in fields(Protocol)}:
        raise _Fault("It has a choice that this release does not know, though a newer one may.")
    Protocol.from_json(stated).check()
    return stated


def _seed(data: bytes) -> tuple[bytes, str]:
    seed = _exactly(_json(data), secret=str, phrase=str)
    return bytes.fromhex(seed["secret"]), seed["phrase"]


def _draw(data: bytes) -> dict[str, Any]:
    stated = _json(data)
    for codes in Draw.from_json(stated).left_out.values():
        if type(codes) is not list or not all(type(code) is str for code in codes):
            raise _Fault("“left_out” does not list codes.")
    return stated


def _panel(data: bytes) -> list[Rater]:
    return [Rater(**_exactly(rater, seat=str, discipline=str, adjudicator=bool)) for rater in _json(data)]


def _entry(line: bytes) -> Entry:
    """Hashing it refuses what `_json` would."""
    entry = _DECODER.decode(line.removeprefix(BOM_UTF8).decode())
    actor = type(None) if entry["actor"] is None else int
    return _exactly(entry, number=int, time=str, actor=actor, action=str, data=dict, previous=str, hash=str)


def _receipts(data: bytes) -> dict[str, Receipt]:
    return {when: _receipt(receipt) for when, receipt in _exactly(_json(data), freeze=dict, close=dict).items()}


def _receipt(receipt: Any) -> Receipt:
    _exactly(receipt, format=int, study=str, round=int, taken_at=str, digests=dict, chain=dict)
    _exactly(receipt["chain"], number=int, hash=str)
    if receipt["taken_at"] not in ("freeze", "close"):
        raise _Fault("“taken_at” is neither freeze nor close.")
    return receipt


def _rows(lines: Iterator[bytes]) -> Iterator[list[str]]:
    first = next(lines, b"").removeprefix(BOM_UTF8)
    reader = csv.reader((line.decode() for line in chain([first], lines)), strict=True)
    width = None
    for row in reader:
        width = width or len(row)
        if len(row) != width:
            raise _Fault(f"Line {reader.line_num:,} has another number of cells than the header.")
        yield row


def _population(lines: Iterator[bytes]) -> Population:
    rows = _rows(lines)
    header = next(rows, [])
    tools = list(map(from_text, header[1:]))
    if header[:1] != ["code"] or len(set(tools)) < len(tools):
        raise _Fault("Its header is not “code” and then each tool, once.")
    codes: list[str] = []
    scores = array("d")
    for code, *cells in rows:
        codes.append(from_text(code))
        scores.extend(float(cell) if cell else -math.inf for cell in cells)
    table = np.array(scores, dtype=float).reshape(len(codes), len(tools))
    return Population(codes, {tool: table[:, column].copy() for column, tool in enumerate(tools)})


def _rating_table(files: Zip) -> tuple[list[str], Iterator[tuple[Version, dict[str, str]]]]:
    rows = _rows(files.lines("ratings.csv"))
    columns = next(rows, [])
    if tuple(columns[: len(RATING_COLUMNS)]) != RATING_COLUMNS:
        raise _Fault(f"Its columns do not start with {', '.join(RATING_COLUMNS)}.")
    if len(set(columns)) < len(columns) or "round" in columns or "current" not in columns:
        raise _Fault("Its columns are not those of the format, each once.")
    return columns, _ratings(columns, rows)


def _ratings(columns: list[str], rows: Iterator[list[str]]) -> Iterator[tuple[Version, dict[str, str]]]:
    later_parts = columns[len(RATING_COLUMNS) : columns.index("current")]

    # There are few different answers, so a large round's ratings share them.
    @lru_cache(maxsize=10_000)
    def answer_of(kind: str, rating: str, of_interest: str, choice: str, *later: str) -> tuple[Json, Answer]:
        stored = {
            "kind": kind,
            "rating": int(rating) if rating else None,
            "of_interest": {"1": True, "0": False, "": None}[of_interest],
            "choice": choice or None,
        }
        for part, cell in zip(later_parts, later, strict=True):
            if cell:
                stored[part] = _json(cell.encode())
        return stored, Answer.from_json(stored)

    answer_cells = itemgetter("kind", "rating", "of_interest", "choice", *later_parts)
    for line, cells in enumerate(rows, 2):
        row = dict(zip(columns, cells, strict=True))
        try:
            if not _SEAT_AND_ITEM.fullmatch(f"{row['seat']} {row['item']}"):
                raise ValueError
            place = int(row["entry"]), row["seat"], row["item"], int(row["version"])
            rating = Version(*place, *answer_of(*answer_cells(row)), row["comment"], row["salt"])
        except (ValueError, KeyError):
            raise _Fault(f"Line {line:,} is not an answer.") from None
        yield rating, row
