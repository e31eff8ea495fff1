"""XLSX, XLS and ODS. A tiny workbook can ask for all memory, so a child process parses it, over a pipe."""

import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from blindpanel.errors import BadInput
from blindpanel.tables import limits
from blindpanel.tables.layout import BATCH_ROWS, build_table
from blindpanel.tables.sheets import choose_sheet
from blindpanel.tables.table import Table

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")

_UNREADABLE = "The file is damaged, or is not an XLSX, XLS or ODS workbook. Unpack it, or save it again as XLSX or CSV."
_TOO_LARGE = (
    "The workbook expands past the limit on memory. Delete any stray cells far from the table, or save it as CSV."
)
_FAULTS = {
    b"unreadable": _UNREADABLE,
    b"password": "The workbook is protected by a password. Save a copy without one.",
}
# Real sheets pack 5 to 30 times.
_MAX_PACKING = 200


def read_workbook(data: bytes, sheet: str | None, expected: Sequence[str]) -> Table:
    if data.startswith(ZIP):
        _check_unpacked_size(data)
    readers: dict[str, Callable[[], Table]] = {}
    batches: list[bytes] = []
    for message in _parse_in_child(data).splitlines():
        if message.startswith(b"{"):
            about, batches = json.loads(message), []
            readers[about["name"]] = partial(_sheet_table, about, batches, expected)
        else:
            batches.append(message)
    return choose_sheet(readers, sheet, expected)


def _sheet_table(about: dict[str, Any], batches: list[bytes], expected: Sequence[str]) -> Table:
    from xlsxwriter.utility import xl_col_to_name

    lines, letters = about["hidden_rows"], [xl_col_to_name(column - 1) for column in about["hidden_columns"]]
    try:
        table = build_table(map(json.loads, batches), expected, sheet=about["name"])
    except BadInput:
        # What is hidden may be the cause, such as every row.
        Table([], [], [], hidden_rows=lines, hidden_columns=letters).refuse_hidden()
        raise
    return replace(table, left_out=sorted(table.left_out + lines), hidden_rows=lines, hidden_columns=letters)


def _check_unpacked_size(data: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise BadInput(_UNREADABLE) from None
    if size > min(limits.MAX_UNPACKED_BYTES, 32 * limits.MEGABYTE + _MAX_PACKING * len(data)):
        raise BadInput(_TOO_LARGE)


def _parse_in_child(data: bytes) -> bytes:
    script = str(Path(__file__).with_name("workbook_child.py"))
    cells = min(limits.MAX_CELLS, limits.SHEET_CELLS + limits.SHEET_CELLS_PER_BYTE * len(data))
    settings = {
        # With little memory for a small file, a far-off cell fails at once.
        "memory": min(limits.WORKBOOK_MEMORY, 300 * limits.MEGABYTE + 100 * cells),
        "max_cells": cells,
        "max_bytes": limits.MAX_BYTES,
        "batch_rows": BATCH_ROWS,
    }
    try:
        child = subprocess.run(
            [sys.executable, "-P", script, json.dumps(settings)],
            input=data,
            capture_output=True,
            timeout=limits.WORKBOOK_SECONDS,
            check=False,
            # Ctrl+C in the server's terminal lets an import finish.
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise BadInput(f"The workbook took over {limits.WORKBOOK_SECONDS} seconds to read. Save it as CSV.") from None
    if child.returncode:
        # A child that ran out of memory is aborted, and has no last word.
        raise BadInput(_FAULTS.get(child.stderr.strip().rpartition(b"\n")[2], _TOO_LARGE))
    return child.stdout
