"""From rows as a file has them to a table: titles, empty rows, repeated headers and totals are set aside."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

from blindpanel.errors import BadInput
from blindpanel.tables import margins
from blindpanel.tables.header import SEARCH_ROWS, find_header, unique_names
from blindpanel.tables.limits import MAX_CELL_CHARACTERS, cell_too_long, check_shape
from blindpanel.tables.paging import check_margins
from blindpanel.tables.table import Table

# Some rows with their lines. Work on whole batches stays in C, and small ones keep the garbage collector idle.
Batch = tuple[Sequence[int], list[list[str]]]
BATCH_ROWS = 256
EMPTY = "The file is empty. Export it again with its data."

_INVISIBLE = re.compile(r"[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\x00\x1a]|\x1b\[[\d;]*m")
_OTHER_SPACE = re.compile(r"[\u00a0\u2007\u2009\u202f]")
# How exports keep Excel from dropping zeros.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
# The line that SQL tools draw under a header.
_RULE = re.compile(r"[-=:+ ]{6,}")


def build_table(
    batches: Iterable[Batch],
    expected: Sequence[str],
    *,
    sheet: str | None = None,
    point_may_group: bool = False,
    whole: bool = True,
) -> Table:
    rest = iter(batches)
    lines, rows = _first_rows(rest)
    start, has_header = find_header(lines[: 2 * SEARCH_ROWS], rows[: 2 * SEARCH_ROWS], expected)
    header = rows[start] if has_header else [""] * max(map(len, rows[start:]))
    title_lines, titles, header_line = lines[:start], rows[:start], lines[start]
    start += has_header
    lines, columns = collect(chain([(lines[start:], rows[start:])], rest), len(header))
    repeated = _remove(lines, columns, margins.repeated_headers(header, lines, columns)) if has_header else {}
    foot = _remove(lines, columns, margins.foot_rows(lines, columns))
    if has_header:
        margins.check_titles(title_lines, titles, header_line, columns)
    if whole:
        check_margins(dict(zip(title_lines, map(" ".join, titles), strict=True)) | foot, columns[0], len(lines))
    if not lines:
        raise BadInput("The file has a header and no rows below it. Export it again with its data.")
    used = [bool(name) or any(column) for name, column in zip(header, columns, strict=True)]
    return Table(
        unique_names(list(compress(header, used))),
        list(compress(columns, used)),
        lines,
        left_out=list(foot),
        headings=[*title_lines, *repeated],
        has_header=has_header,
        sheet=sheet,
        point_may_group=point_may_group,
    )


def _first_rows(batches: Iterator[Batch]) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    rows: list[list[str]] = []
    for batch in batches:
        for line, row in zip(*batch, strict=True):
            check_shape(1, len(row))
            _check_lengths([line] * len(row), row)
            if any(cells := _clean(row)) and not _RULE.fullmatch("".join(cells)):
                lines.append(line)
                rows.append(cells)
        if len(rows) >= 2 * SEARCH_ROWS:
            break
    if not rows:
        raise BadInput(EMPTY)
    return lines, rows


def _check_lengths(lines: Sequence[int], cells: Sequence[str]) -> None:
    if len("".join(cells)) > MAX_CELL_CHARACTERS:
        for line, cell in zip(lines, cells, strict=True):
            if len(cell) > MAX_CELL_CHARACTERS:
                raise cell_too_long(line)


def _clean(cells: Sequence[str]) -> list[str]:
    text = "".join(cells)
    if _may_hide_characters(text) and (_INVISIBLE.search(text) or _OTHER_SPACE.search(text)):
        cells = [_OTHER_SPACE.sub(" ", _INVISIBLE.sub("", cell)) for cell in cells]
    if not text.isascii() and not unicodedata.is_normalized("NFC", text):
        # A Mac stores an accent apart from its letter.
        cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    if '="' in text:
        cells = [found[1] if (found := _TEXT_FORMULA.fullmatch(cell)) else cell for cell in cells]
    # Copied, so that a column's cells lie side by side in memory: that speeds up every later pass over it.
    copies = "\0".join(cells).split("\0") if cells else []
    return list(map(str.strip, copies))


def _may_hide_characters(text: str) -> bool:
    """Far quicker than the patterns."""
    if text.isascii():
        return "\x00" in text or "\x1a" in text or "\x1b" in text
    return not text.isprintable()


def collect(batches: Iterable[Batch], width: int) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in range(width)]
    for batch_lines, rows in batches:
        if set(map(len, rows)) != {width}:
            rows = [_fit(line, row, width) for line, row in zip(batch_lines, rows, strict=True)]
        batch_lines, parts = tidy(batch_lines, zip(*rows, strict=True))
        lines += batch_lines
        for column, part in zip(columns, parts, strict=False):
            column += part
        check_shape(len(lines), width)
    return lines, columns


def tidy(lines: Sequence[int], columns: Iterable[Sequence[str]]) -> tuple[Sequence[int], list[list[str]]]:
    """The lines and cleaned columns of the rows that are not empty."""
    cleaned = []
    for cells in columns:
        _check_lengths(lines, cells)
        cleaned.append(_clean(cells))
    if any(map(all, cleaned)):
        return lines, cleaned
    filled = list(map(any, zip(*cleaned, strict=True)))
    return list(compress(lines, filled)), [list(compress(cells, filled)) for cells in cleaned]


def _fit(line: int, row: list[str], width: int) -> list[str]:
    if any(_clean(row[width:])):
        if " " in row[0] and margins.is_footnote(row[0]) and not re.search(r"\d", "".join(row[1:])):
            # Small print is seldom quoted.
            return [", ".join(row)] + [""] * (width - 1)
        raise BadInput(
            f"There are {len(row)} cells in line {line}, and the table has {width} columns. "
            "Put quotes around any cell that holds the separator, such as a number with a comma."
        )
    return row[:width] + [""] * (width - len(row))


def _remove(lines: list[int], columns: list[list[str]], rows: list[int]) -> dict[int, str]:
    """Takes rows out in place, and returns their text by line."""
    removed = {lines[row]: " ".join(column[row] for column in columns) for row in rows}
    if rows:
        keep = [True] * len(lines)
        for row in rows:
            keep[row] = False
        lines[:] = compress(lines, keep)
        for column in columns:
            column[:] = compress(column, keep)
    return removed
