"""On a strict site, an upload's extension must say what it holds. Elsewhere its name does not matter."""

import io
import zipfile
from typing import IO

from django.conf import settings

from blindpanel.errors import BadInput
from blindpanel.tables import unpacking
from blindpanel.tables.reading import is_delimited
from blindpanel.tables.workbook import SIGNATURES, ZIP

TEXT, JSON, WORKBOOK, OLD_WORKBOOK = "CSV or other text", "JSON", "an XLSX or ODS workbook", "an XLS workbook"
PARQUET, GZIPPED, ZIPPED = "Parquet", "a gzip archive", "a zip archive"
HOLDS = {
    **dict.fromkeys(["csv", "tsv", "txt"], TEXT),
    **dict.fromkeys(["json", "jsonl", "ndjson"], JSON),
    **dict.fromkeys(["xlsx", "ods"], WORKBOOK),
    "xls": OLD_WORKBOOK,
    "parquet": PARQUET,
    "gz": GZIPPED,
    "zip": ZIPPED,
}
_START_BYTES = 2**16


def check_extension(name: str | None, file: IO[bytes]) -> None:
    """A message never repeats the name, which may be a person's."""
    if not settings.STRICT:
        return
    stem, _, extension = (name or "").lower().rpartition(".")
    content = _content(file)
    _compare(extension, content, called="file")
    if content in (GZIPPED, ZIPPED):
        start = next(unpacking.unpacked(file), b"")[:_START_BYTES]
        packed_name = stem if content == GZIPPED else unpacking.only_member(zipfile.ZipFile(file)).filename.lower()
        if start.startswith((*SIGNATURES, unpacking.GZIP, unpacking.PARQUET)):
            raise BadInput("On this site, a packed file must hold CSV, TSV or JSON. Send this one unpacked.")
        _compare(packed_name.rpartition(".")[2], _content(io.BytesIO(start)), called="packed file")
    file.seek(0)


def _compare(extension: str, content: str, *, called: str) -> None:
    if HOLDS.get(extension) != content:
        fitting = " or ".join(f".{each}" for each, holds in HOLDS.items() if holds == content)
        raise BadInput(
            f"On this site, a file's name must say what it holds. The {called} seems to hold {content}, "
            f"so its name must end in {fitting}."
        )


def _content(file: IO[bytes]) -> str:
    file.seek(0)
    start = file.read(_START_BYTES)
    if start.startswith(unpacking.GZIP):
        return GZIPPED
    if start.startswith(unpacking.PARQUET):
        return PARQUET
    if start.startswith(ZIP):
        return WORKBOOK if unpacking.is_workbook(file) else ZIPPED
    if start.startswith(SIGNATURES):
        return OLD_WORKBOOK
    return TEXT if is_delimited(start) else JSON
