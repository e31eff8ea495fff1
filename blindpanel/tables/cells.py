"""What a cell looks like. Headers, stray quotes and columns' roles are told by this."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum

YES = frozenset({"1", "yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "sí", "verdadero"})
NO = frozenset({"0", "no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso"})
LEVELS = {"none": 0, "low": 1, "medium": 2, "moderate": 2, "high": 3, "critical": 4}
MISSING = frozenset({"na", "n/a", "#n/a", "null", "nan", "-", "--", "—", "?", "\\n"})
# Single letters also head columns.
_ANSWERS = {word for word in YES | NO if len(word) > 1} | set(LEVELS) | MISSING


class Kind(Enum):
    DATE = re.compile(r"(\d{1,4}[-/.]\w{1,9}[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d\d?)([ T,].*)?")
    NUMBER = re.compile(r"[-+−(]?[$€£]? ?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£)]?")
    ADDRESS = re.compile(r"[^\s@]+@[^\s@]+|[\w.-]+\\[^\s\\]+")
    # One word with a digit in it, as most IDs are.
    CODE = re.compile(r"[^\s\d]*\d\S*")
    ANSWER = "yes, no, a level or a mark for a missing value"
    TEXT = "anything else"


def kind_of(cell: str) -> Kind:
    for kind in (Kind.DATE, Kind.NUMBER, Kind.ADDRESS, Kind.CODE):
        if kind.value.fullmatch(cell):
            return kind
    return Kind.ANSWER if cell.casefold() in _ANSWERS else Kind.TEXT


def usual_kind(cells: Iterable[str]) -> Kind | None:
    """The commonest kind among the cells that are not empty."""
    kinds = Counter(kind_of(cell) for cell in cells if cell)
    return max(kinds, key=kinds.__getitem__, default=None)
