"""From a bundle's contents to its files. Those that grow with the answers are made a piece at a time."""

import codecs
import csv
import hashlib
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from blindpanel import large_json
from blindpanel.digests import canonical
from evaluation.bundle.archive import Pieces
from evaluation.bundle.contents import FORMAT, MANIFEST, VERSION, Contents, Entry, as_text
from panel.core.draw import Population

LINES_A_PIECE = 1000

README = """\
CONFIDENTIAL{simulated}

This is the bundle of round {round} of Blind Panel study {study}.

It holds no names, only codes and numbers. But whoever has a tool's scores can link the codes to
people, and so learn what the panel said of them. Keep it as you would keep the scores.

To replay the draw, the audit trail and every figure, offline:

    blindpanel verify THIS.zip --receipt RECEIPT.json

manifest.json   the format's version, and each file's SHA-256
protocol.json   the protocol as it was frozen
population.csv  everyone who could be drawn, with their scores
seed.json       the secret and the auditor's phrase, from which the draw follows
draw.json       who was flagged, sampled from a band or a control, and each case's label
panel.json      the raters' seats and disciplines
ratings.csv     every version of every answer
audit.jsonl     the study's whole audit trail
receipts.json   the receipts at freeze and at close
results.json    every figure
"""


def files_of(contents: Contents, trail: Iterable[Entry]) -> Iterator[Pieces]:
    """The manifest comes last, once every other file has been read to its end."""
    about = {"study": contents.study, "round": contents.round}
    simulated = ", AND SIMULATED: no expert gave these answers" if contents.simulated else ""
    files = {
        "README.txt": [README.format(simulated=simulated, **about).encode()],
        "protocol.json": [json_file(contents.stored_protocol)],
        "population.csv": _population_file(contents.population),
        "seed.json": [json_file({"secret": contents.secret.hex(), "phrase": contents.phrase})],
        "draw.json": [json_file(contents.stored_draw)],
        "panel.json": [json_file([asdict(rater) for rater in contents.panel])],
        "ratings.csv": _ratings_file(contents),
        "audit.jsonl": chain_file(trail),
        "receipts.json": [json_file(contents.receipts)],
        "results.json": [json_file(contents.results)],
    }
    digests: dict[str, str] = {}

    def digested(name: str) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for piece in files[name]:
            digest.update(piece)
            yield piece
        digests[name] = digest.hexdigest()

    for name in files:
        yield name, digested(name)
    manifest = {"format": FORMAT, "version": VERSION, **about, "simulated": contents.simulated, "files": digests}
    yield MANIFEST, [json_file(manifest)]


def json_file(value: Any) -> bytes:
    return large_json.dumps(value, indent=2, allow_nan=False) + b"\n"


def chain_file(trail: Iterable[Entry]) -> Iterator[bytes]:
    entries = iter(trail)
    while some := list(islice(entries, LINES_A_PIECE)):
        yield b"".join(canonical(entry) + b"\n" for entry in some)


def _ratings_file(contents: Contents) -> Iterator[bytes]:
    rows = (list(contents.rating_row(rating).values()) for rating in contents.ratings())
    yield from _csv_file(contents.rating_columns, rows, names=contents.draw.codes.values())


def _population_file(population: Population) -> Iterator[bytes]:
    rows = (
        [as_text(code), *("" if score == -math.inf else repr(float(score)) for score in scores)]
        for code, *scores in zip(population.codes, *population.scores.values(), strict=True)
    )
    header = ["code", *map(as_text, population.scores)]
    return _csv_file(header, rows, names=chain(header, population.codes))


def _csv_file(header: Sequence[str], rows: Iterable[Sequence[str]], names: Iterable[str]) -> Iterator[bytes]:
    """`names` are all its cells that users wrote."""
    if not all(name.isascii() for name in names):
        # Excel needs the byte-order mark to see UTF-8.
        yield codecs.BOM_UTF8
    lines = chain([header], rows)
    while some := list(islice(lines, LINES_A_PIECE)):
        text = io.StringIO()
        csv.writer(text).writerows(some)
        yield text.getvalue().encode()
