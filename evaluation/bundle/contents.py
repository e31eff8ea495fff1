"""What a bundle holds."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluation.shapes.json import Json
from panel.core.answers import Answer, Choice
from panel.core.draw import Draw, Item, Population
from panel.core.protocol import Protocol
from panel.core.randomness import mix_seed
from panel.core.receipts import rating_digest
from panel.record import Rater

FORMAT = "blindpanel-bundle"
VERSION = 1
MANIFEST = "manifest.json"
FILES = (
    "README.txt",
    "protocol.json",
    "population.csv",
    "seed.json",
    "draw.json",
    "panel.json",
    "ratings.csv",
    "audit.jsonl",
    "receipts.json",
    "results.json",
)
RATING_COLUMNS = ("entry", "seat", "item", "version", "kind", "rating", "of_interest", "choice", "comment", "salt")
# These follow from the others and the draw. They are there for whoever opens the file in a spreadsheet.
CASE_COLUMNS = ("current", "code", "arm")
PAIR_COLUMNS = ("current", "left_code", "right_code", "flagged_side", "chosen_code", "chosen_arm")
# Every bundle has the columns above, so they never change. A further one is a key in `_derived_cells`.

# An audit entry and a receipt, as JSON.
Entry = dict[str, Any]
Receipt = dict[str, Any]


@dataclass(frozen=True)
class Version:
    """One version of an answer."""

    entry: int
    seat: str
    item: str
    version: int
    stored_answer: dict[str, Any]
    answer: Answer
    # The sealed comment's digest, or empty.
    comment: str
    salt: str

    def digest(self, study: str, round_number: int) -> str:
        return rating_digest(
            study,
            round_number=round_number,
            seat=self.seat,
            item=self.item,
            version=self.version,
            answer=self.stored_answer,
            comment=self.comment,
            salt=self.salt,
        )


class Latest:
    """What one reading of all the versions leaves."""

    def __init__(self, ratings: Iterable[Version]) -> None:
        self.saved = 0
        # By item and seat: the last version, and its answer unless the rater took it back.
        self.versions: dict[str, dict[str, int]] = defaultdict(dict)
        self.answers: dict[str, dict[str, Answer]] = {}
        parts: set[str] = set()
        for rating in ratings:
            self.saved += 1
            parts.update(rating.stored_answer)
            seat = sys.intern(rating.seat)
            self.versions[rating.item][seat] = rating.version
            given = self.answers.setdefault(rating.item, {})
            given[seat] = rating.answer
            if rating.answer.withdrawn:
                del given[seat]
        self.answers = {item: given for item, given in self.answers.items() if given}
        # The parts that answers gained after the format was fixed.
        self.later_parts = sorted(parts - set(RATING_COLUMNS))

    def is_current(self, rating: Version) -> bool:
        return self.versions[rating.item][rating.seat] == rating.version and not rating.answer.withdrawn


@dataclass(frozen=True, repr=False)
class Contents:
    """What a digest covers is held as it was stored. Today's classes are read from that, and never written back."""

    study: str
    round: int
    simulated: bool
    stored_protocol: dict[str, Any]
    population: Population
    secret: bytes
    phrase: str
    stored_draw: dict[str, Any]
    panel: list[Rater]
    # Reads them afresh, in the order of the audit trail. There may be millions.
    ratings: Callable[[], Iterable[Version]]
    # By "freeze" and "close".
    receipts: dict[str, Receipt]
    results: Json

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol.from_json(self.stored_protocol)

    @cached_property
    def draw(self) -> Draw:
        return Draw.from_json(self.stored_draw)

    @property
    def seed(self) -> bytes:
        return mix_seed(self.secret, self.phrase)

    @cached_property
    def latest(self) -> Latest:
        return Latest(self.ratings())

    @property
    def first_columns(self) -> list[str]:
        """The columns of ratings.csv that every bundle has."""
        return [*RATING_COLUMNS, *(PAIR_COLUMNS if self.protocol.rules.paired else CASE_COLUMNS)]

    @property
    def rating_columns(self) -> list[str]:
        first = next(iter(self.ratings()), None)
        return list(self.rating_row(first)) if first else self.first_columns

    def rating_row(self, rating: Version) -> dict[str, str]:
        """Its cells, by column. A part that answers gained later is JSON, or empty if it was not stored."""
        stored = vars(rating) | rating.stored_answer
        cells = {column: stored[column] for column in RATING_COLUMNS}
        for part in self.latest.later_parts:
            cells[part] = json.dumps(stored[part], sort_keys=True) if part in rating.stored_answer else None
        cells["current"] = self.latest.is_current(rating)
        cells |= self._derived_cells(rating.answer, self._items[rating.item])
        return {column: _cell(value) for column, value in cells.items()}

    def _derived_cells(self, answer: Answer, item: Item) -> dict[str, object]:
        codes = [self.draw.codes[case] for case in item.cases]
        if len(codes) == 1:
            return {"code": as_text(codes[0]), "arm": self._arms.get(codes[0])}
        chosen = {Choice.LEFT: codes[0], Choice.RIGHT: codes[1]}.get(answer.choice or Choice.TIE, "")
        return {
            "left_code": codes[0],
            "right_code": codes[1],
            "flagged_side": self.draw.flagged_side(item),
            "chosen_code": chosen,
            "chosen_arm": self._arms.get(chosen),
        }

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {item.label: item for item in self.draw.items}

    @cached_property
    def _arms(self) -> dict[str, str]:
        arms = {code: "flagged" for codes in self.draw.flagged.values() for code in codes}
        return arms | dict.fromkeys(self.draw.band, "band") | dict.fromkeys(self.draw.controls, "control")


def _cell(value: object) -> str:
    if value is None:
        return ""
    return str(int(value) if isinstance(value, bool) else value)


def as_text(name: str) -> str:
    """A name that a spreadsheet cannot take for a formula or a number. Unlike an export's, this can be undone."""
    return name if re.match("[A-Za-z]", name) else "'" + name


def from_text(cell: str) -> str:
    return cell.removeprefix("'")
