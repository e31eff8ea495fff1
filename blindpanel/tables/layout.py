"""From rows as a file has them to a table: titles, empty rows, repeated headers and totals are set aside."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

from blindpanel.errors import BadInput
from blindpanel.tables.cells import Kind, kind_of
from blindpanel.tables.header import SEARCH_ROWS, find_header, unique_names
from blindpanel.tables.limits import check_shape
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
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|(gesamt)?(summe|ergebnis)|gesamt|totaal|totale)\b(\W.{0,30})?", re.I
)
_SUMMARY = re.compile(r"(sum|average|mean|count):?", re.I)
_FOOTNOTE = re.compile(
    r"(#(\s|$)|```|\(?\d[\d,]* (rows?|records?)\b|(generated|exported|printed|end of)\s|(source|notes?):|page \d).*",
    re.I,
)


def build_table(
    batches: Iterable[Batch], expected: Sequence[str], *, sheet: str | None = None, point_may_group: bool = False
) -> Table:
    rest = iter(batches)
    lines, rows = _first_rows(rest)
    start, has_header = find_header(lines[: 2 * SEARCH_ROWS], rows[: 2 * SEARCH_ROWS], expected)
    header = rows[start] if has_header else [""] * max(map(len, rows[start:]))
    start += has_header
    lines, columns = _collect(chain([(lines[start:], rows[start:])], rest), len(header))
    if has_header:
        _remove(lines, columns, _repeated_headers(header, columns))
    left_out = _remove(lines, columns, _summary_rows(lines, columns))
    if not lines:
        raise BadInput("The file has a header and no rows below it. Export it again with its data.")
    used = [bool(name) or any(column) for name, column in zip(header, columns, strict=True)]
    return Table(
        unique_names(list(compress(header, used))),
        list(compress(columns, used)),
        lines,
        left_out=left_out,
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
            if any(cells := _clean(row)) and not _RULE.fullmatch("".join(cells)):
                lines.append(line)
                rows.append(cells)
        if len(rows) >= 2 * SEARCH_ROWS:
            break
    if not rows:
        raise BadInput(EMPTY)
    return lines, rows


def _clean(cells: Sequence[str]) -> list[str]:
    text = "".join(cells)
    if not text.isprintable() and (_INVISIBLE.search(text) or _OTHER_SPACE.search(text)):
        cells = [_OTHER_SPACE.sub(" ", _INVISIBLE.sub("", cell)) for cell in cells]
    if '="' in text:
        cells = [found[1] if (found := _TEXT_FORMULA.fullmatch(cell)) else cell for cell in cells]
    return list(map(str.strip, cells))


def _collect(batches: Iterable[Batch], width: int) -> tuple[list[int], list[list[str]]]:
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
    cleaned = list(map(_clean, columns))
    if any(map(all, cleaned)):
        return lines, cleaned
    filled = list(map(any, zip(*cleaned, strict=True)))
    return list(compress(lines, filled)), [list(compress(cells, filled)) for cells in cleaned]


def _fit(line: int, row: list[str], width: int) -> list[str]:
    if any(_clean(row[width:])):
        raise BadInput(
            f"There are {len(row)} cells in line {line}, and the table has {width} columns. "
            "Put quotes around any cell that holds the separator, such as a number with a comma."
        )
    return row[:width] + [""] * (width - len(row))


def _repeated_headers(header: list[str], columns: list[list[str]]) -> list[int]:
    """Exports that were joined, or printed in pages, repeat their header."""
    if header[0] not in columns[0]:
        return []
    rows = (row for row, cell in enumerate(columns[0]) if cell == header[0])
    return [row for row in rows if [column[row] for column in columns] == header]


def is_total(cell: str) -> bool:
    return _TOTAL.fullmatch(cell) is not None and kind_of(cell) == Kind.TEXT


def _summary_rows(lines: list[int], columns: list[list[str]]) -> list[int]:
    """Totals and footnotes at the foot of the table."""
    found: list[int] = []
    for row in range(len(lines) - 1, 0, -1):
        label, *others = (column[row] for column in columns if column[row])
        if others:
            labelled = is_total(label) or bool(_SUMMARY.fullmatch(label))
            summary = labelled and all(kind_of(cell) == Kind.NUMBER for cell in others)
        else:
            apart = lines[row] > lines[row - 1] + 1 and len(columns) > 1 and " " in label and " " not in columns[0][0]
            summary = label == columns[0][row] and (apart or is_total(label) or bool(_FOOTNOTE.fullmatch(label)))
        if not summary:
            break
        found.append(row)
    return found[::-1]


def _remove(lines: list[int], columns: list[list[str]], rows: list[int]) -> list[int]:
    """Takes rows out in place, and returns their lines."""
    removed = [lines[row] for row in rows]
    if rows:
        keep = [True] * len(lines)
        for row in rows:
            keep[row] = False
        lines[:] = compress(lines, keep)
        for column in columns:
            column[:] = compress(column, keep)
    return removed
