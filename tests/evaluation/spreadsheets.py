"""Reads exports back, with other code than wrote them."""

import csv
import io

from python_calamine import CalamineWorkbook


def csv_rows(file):
    return list(csv.DictReader(io.StringIO(file.data.decode("utf-8-sig"), newline="")))


def sheets(file):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    }


def all_text(file):
    return str(sheets(file) if file.filename.endswith(".xlsx") else csv_rows(file))
