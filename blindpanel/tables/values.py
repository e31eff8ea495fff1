"""Columns as numbers and as yes or no. What could mean two things is refused, not guessed."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from blindpanel.tables.cells import LEVELS, NO, PLACEHOLDERS, YES, Kind, kind_of
from blindpanel.tables.table import Table

_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")
_DRESSED = re.compile(r"'?(?P<sign>[-+]?)[$€£]? ?(?P<digits>[\d.,' ]*?)(?P<power>[eE][-+]?\d+)? ?(?P<unit>[%$€£]?)")
# The digits of a number, by its decimal mark. Groups are thousands, or India's lakhs and crores.
_SPELLINGS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})([{mark}]\d*)?")
    for mark, group in (".,", ",.")
}
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
# "87/100", "87 out of 100", "87 points", "87 (High)" and "3 - High".
_SCALED = re.compile(
    r"(?P<number>-?\d[\d.,]*) ?"
    r"(?:(?:/|out of|of|von|sur|de|su|van) ?(?P<most>[1-9]\d*)|pts?\.?|points?|\([^\W\d][\w ]*\)|[-–] [^\W\d][\w ]*)",
    re.I,
)
_LEVEL_FIRST = re.compile(rf"(?:very )?(?:{'|'.join(LEVELS)}) ?\((\d[\d.,]*)\)", re.I)


def bare_values(table: Table, column: str) -> Table:
    """The table with only values in this column: a placeholder such as n/a is emptied, and 87/100 is 87."""
    cells = table.column(column)
    if not _NOT_PLAIN.search("".join(cells)) and PLACEHOLDERS.isdisjoint(cells):
        return table
    words = {cell: " ".join(cell.casefold().replace("’", "'").split()) for cell in set(cells) if cell}
    bare = {cell: "" for cell, word in words.items() if word in PLACEHOLDERS or word.rstrip(".") in PLACEHOLDERS}
    if "+" in words or "++" in words:
        # A scale from -- to ++.
        bare = {cell: "" for cell in bare if cell not in ("-", "--", "–")}
    scaled = {cell: found for cell in words if (found := _SCALED.fullmatch(cell))}
    scales = {found["most"] for found in scaled.values()}
    if len(scales) > 1:
        first = next(scaled[cell]["most"] for cell in cells if cell in scaled)
        rows = [row for row, cell in enumerate(cells) if cell in scaled and scaled[cell]["most"] != first]
        raise table.refuse(column, rows, "is on another scale than the first row", "Write all of them in one way.")
    bare |= {cell: found["number"] for cell, found in scaled.items()}
    bare |= {cell: found[1] for cell in words if (found := _LEVEL_FIRST.fullmatch(cell))}
    # "None" is the lowest of several levels, but among numbers or answers it is Python's empty cell.
    others = [word for cell, word in words.items() if cell not in bare and word != "none"]
    if (others or scaled) and all(word in YES or word in NO or kind_of(word) == Kind.NUMBER for word in others):
        bare |= {cell: "" for cell, word in words.items() if word == "none"}
    return table.with_column(column, [bare.get(cell, cell) for cell in cells]) if bare else table


def numbers(table: Table, column: str) -> NDArray[np.float64]:
    """NaN where a cell is empty. 12% is 0.12. The column's other cells settle whether 1,250 is above a thousand."""
    cells = table.column(column)
    doubtful = table.point_may_group and any(map(_THOUSANDS_OR_DECIMALS.fullmatch, cells))
    if not doubtful and not _NOT_PLAIN.search("".join(cells)):
        with suppress(ValueError):
            filled = cells if all(cells) else [cell or "nan" for cell in cells]
            values = np.fromiter(map(float, filled), dtype=np.float64, count=len(cells))
            if not np.isinf(values).any():
                return values

    readings = {cell: _readings(cell) for cell in set(cells) if cell}
    marks = {mark for found in readings.values() if len(found) == 1 for mark in found}
    if not marks and not table.point_may_group and not any("," in cell for cell in readings):
        marks = {"."}
    # One typed 0,9 among a sheet's real numbers is too little to turn 1.125 into a thousand and more.
    groups = table.point_may_group or any("." in cell and set(found) == {","} for cell, found in readings.items())
    known = {
        cell: _settle(found, marks if groups or "." not in cell else marks - {","}) for cell, found in readings.items()
    }
    if unread := [row for row, cell in enumerate(cells) if cell and not readings[cell]]:
        raise table.refuse(column, unread, "is not a number", "Write a number, or leave the cell empty.")
    if unsure := [row for row, cell in enumerate(cells) if cell and math.isnan(known[cell])]:
        fault = "is ambiguous: the mark before its last three digits could set off thousands or decimals"
        raise table.refuse(column, unsure, fault, "Write it without a thousands separator, as 1250 or 1.25.")
    percent = {cell.endswith("%") for cell, value in known.items() if value}
    if len(percent) > 1:
        bare = [row for row, cell in enumerate(cells) if known.get(cell) and not cell.endswith("%")]
        raise table.refuse(column, bare, "has no % sign, as other cells do", "Write all of them in one way.")
    return look_up(cells, known)


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it could have been written with."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").replace("’", "'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    # Folding would turn a footnote mark or a power into one more digit.
    if len(text) > 100 or re.search("[²³¹⁰-⁹]", cell) or not (parts := _DRESSED.fullmatch(text)):
        return {}
    found = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(parts["digits"]) and re.search(r"\d", parts["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(mark, ".")
            power = int((parts["power"] or "e0")[1:]) - 2 * (parts["unit"] == "%")
            if math.isfinite(value := float(f"{parts['sign']}{digits}e{power}")):
                found[mark] = value
    return found


def _settle(found: dict[str, float], marks: set[str]) -> float:
    values = set(found.values())
    if len(values) > 1:
        values = {found[mark] for mark in marks}
    return values.pop() if len(values) == 1 else math.nan


def look_up(cells: list[str], known: Mapping[str, float]) -> NDArray[np.float64]:
    return np.array([known.get(cell, math.nan) for cell in cells], dtype=np.float64)


def flags(table: Table, column: str) -> NDArray[np.float64]:
    """1 for yes and 0 for no; NaN where a cell is empty."""
    cells = table.column(column)
    words = {cell: re.sub(r"[.,]0+$", "", cell.casefold()) for cell in set(cells)}
    known = {cell: float(word in YES) for cell, word in words.items() if word in YES or word in NO}
    if unread := [row for row, cell in enumerate(cells) if cell and cell not in known]:
        raise table.refuse(column, unread, "is not 0 or 1", "Write 1 or 0, yes or no, true or false.")
    return look_up(cells, known)
