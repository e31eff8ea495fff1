"""Files for Excel, R and pandas. Users' text stays text, numbers stay numbers, and None or NaN is empty."""

import codecs
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from defusedcsv import csv

from blindpanel.errors import BadInput

Rows = Iterable[Sequence[object]]

_SHEET_NAME_LENGTH = 31
_COLUMN_WIDTH_PIXELS = 420
_SPACED_FORMULA = re.compile(r"\s+[-+=@]")


def write_csv(header: Sequence[str], rows: Rows) -> bytes:
    """UTF-8. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    file = io.BytesIO()
    text = io.TextIOWrapper(file, "utf-8", newline="")
    csv.writer(text).writerows(map(_csv_cell, row) for row in chain([header], rows))
    text.flush()
    written = file.getvalue()
    # Excel needs the byte-order mark to see UTF-8, and takes a file that opens with ID for another format.
    return written if written.isascii() and not written.startswith(b"ID") else codecs.BOM_UTF8 + written


def _csv_cell(value: object) -> object:
    cell = _plain(value)
    # Spreadsheets skip white space before a formula, and defusedcsv does not.
    return "'" + cell if isinstance(cell, str) and _SPACED_FORMULA.match(cell) else cell


def _plain(value: object) -> str | float | None:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bool):
        return int(value)
    return value if value is None or isinstance(value, int | float) else str(value)


def write_xlsx(sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, (header, rows) in zip(_sheet_names(sheets), sheets.values(), strict=True):
            sheet = workbook.add_worksheet(name)
            for line, row in enumerate(chain([header], rows)):
                for position, cell in enumerate(map(_plain, row)):
                    if cell is None or cell == "":
                        continue
                    if isinstance(cell, str) or math.isinf(cell):
                        fault = sheet.write_string(line, position, str(cell), None if line else bold)
                    else:
                        fault = sheet.write_number(line, position, cell)
                    if fault:
                        raise BadInput(f"Row {line + 1:,} is past what an Excel sheet or cell can hold. Use CSV.")
            sheet.freeze_panes(1, 0)
            sheet.autofit(_COLUMN_WIDTH_PIXELS)
    return file.getvalue()


def _sheet_names(wanted: Iterable[str]) -> list[str]:
    """Names that Excel accepts: short, unique in any case, and without its reserved characters."""
    names: dict[str, str] = {}
    for text in wanted:
        name = first = re.sub(r"[\[\]:*?/\\]", " ", text)[:_SHEET_NAME_LENGTH].strip("' ") or "Sheet"
        copy = 1
        while name.lower() in names:
            copy += 1
            name = f"{first[: _SHEET_NAME_LENGTH - 5]} {copy}"
        names[name.lower()] = name
    return list(names.values())
