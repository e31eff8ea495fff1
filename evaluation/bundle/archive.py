"""The zip itself. One from outside is read within limits, in memory, and never unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from blindpanel.errors import BadInput
from blindpanel.tables.limits import MEGABYTE

MAX_ZIP = 256 * MEGABYTE
MAX_RECEIPT = MEGABYTE
MAX_FILES = 100
# These grow with the study. Every other file is small.
MAX_UNPACKED = {"population.csv": 320 * MEGABYTE, "ratings.csv": 128 * MEGABYTE, "audit.jsonl": 256 * MEGABYTE}
MAX_OTHER = 32 * MEGABYTE
# Codes and digests are random, so a real file shrinks far less than this.
MAX_EXPANSION = 100

DAMAGED = "This is not a zip file, or it is damaged or cut short. Get a fresh copy of the bundle."
_DIRECTORY_ENTRY = b"PK\x01\x02"


def pack(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def read_within(path: str, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            # A pipe has no size beforehand.
            if Path(path).stat().st_size <= limit and len(data := file.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    raise BadInput(f"{Path(path).name} is larger than the limit of {limit // MEGABYTE} MB.")


def unpack(data: bytes) -> dict[str, bytes]:
    # Opening a zip reads its whole directory, so this comes first.
    if data.count(_DIRECTORY_ENTRY) > MAX_FILES:
        raise BadInput(f"The zip holds more than {MAX_FILES} files, so it is not a bundle.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _check(members, len(data))
            # No more than the declared size is unpacked. A file that is longer then fails its checksum.
            return {member.filename: archive.open(member).read(member.file_size + 1) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError):
        raise BadInput(DAMAGED) from None


def _check(members: list[zipfile.ZipInfo], size: int) -> None:
    if len({member.filename for member in members}) < len(members):
        raise BadInput("The zip holds two files of the same name, so what it says is in doubt.")
    if sum(member.file_size for member in members) > max(MAX_EXPANSION * size, 16 * MEGABYTE):
        raise BadInput(f"The zip expands more than {MAX_EXPANSION} times, which no bundle does. It was not unpacked.")
    for member in members:
        limit = MAX_UNPACKED.get(member.filename, MAX_OTHER)
        if member.file_size > limit:
            raise BadInput(f"A file in the zip is larger than its limit of {limit // MEGABYTE} MB once unpacked.")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("The zip is encrypted, or compressed with another method than deflate, unlike a bundle.")
