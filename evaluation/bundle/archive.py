"""The zip itself. It is written and read a piece at a time, within limits, and never unpacked to disk."""

import hashlib
import io
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from blindpanel.errors import BadInput
from blindpanel.tables.limits import MEGABYTE

# An answer takes about 135 bytes of it.
MAX_ZIP = 4096 * MEGABYTE
MAX_RECEIPT = MEGABYTE
MAX_FILES = 100
# No protocol bounds these, since raters may change answers and a study may go on. They are read a line at a time.
BY_LINE = ("ratings.csv", "audit.jsonl")
MAX_LINE = 4 * MEGABYTE
# A test holds these to the largest round that a protocol allows. Every other file is small.
MAX_UNPACKED = {"population.csv": 320 * MEGABYTE, "results.json": 192 * MEGABYTE, "draw.json": 128 * MEGABYTE}
MAX_OTHER = 32 * MEGABYTE
# Codes and digests are random, so a real zip shrinks less than this.
MAX_EXPANSION = 100

DAMAGED = "This is not a zip file, or it is damaged or cut short. Get a fresh copy of the bundle."
_DIRECTORY_ENTRY = b"PK\x01\x02"

# A file's name, and its content in pieces.
Pieces = tuple[str, Iterable[bytes]]


def pack(files: Iterable[Pieces]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, pieces in files:
            member = zipfile.ZipInfo(name)
            member.compress_type = zipfile.ZIP_DEFLATED
            # Without ZIP64, a file of unknown size must stay below 2 GB.
            with archive.open(member, "w", force_zip64=name.endswith((*BY_LINE, ".zip"))) as file:
                file.writelines(pieces)
    return packed.getvalue()


def read_within(path: str, limit: int) -> bytes:
    data = io.BytesIO()
    try:
        with Path(path).open("rb") as file:
            # A pipe has no size beforehand.
            size = Path(path).stat().st_size
            while size <= limit and data.write(file.read(MEGABYTE)):
                size = data.tell()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    if size > limit:
        raise BadInput(f"{Path(path).name} is larger than the limit of {limit // MEGABYTE:,} MB.")
    return data.getvalue()


class Zip:
    """One from outside. Opening it checks its limits, and that every file is undamaged."""

    def __init__(self, data: bytes) -> None:
        # Opening a zip reads its whole directory, so this comes first.
        if data.count(_DIRECTORY_ENTRY) > MAX_FILES:
            raise BadInput(f"The zip holds more than {MAX_FILES} files, so it is not a bundle.")
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            _check(self._archive.infolist(), len(data))
            # Each file's SHA-256, by name.
            self.digests = {name: self._digest(name) for name in self._archive.namelist()}
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError):
            raise BadInput(DAMAGED) from None

    def _digest(self, name: str) -> str:
        # No more than the declared size is unpacked. A file that is longer then fails its checksum.
        digest = hashlib.sha256()
        with self._archive.open(name) as file:
            while piece := file.read(MEGABYTE):
                digest.update(piece)
        return digest.hexdigest()

    def read(self, name: str) -> bytes:
        data = io.BytesIO()
        with self._archive.open(name) as file:
            shutil.copyfileobj(file, data)
        return data.getvalue()

    def lines(self, name: str) -> Iterator[bytes]:
        with io.BufferedReader(self._archive.open(name), MEGABYTE) as file:  # type: ignore[type-var]
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise BadInput(f"A line of it is longer than {MAX_LINE // MEGABYTE} MB.")
                yield line


def _check(members: list[zipfile.ZipInfo], size: int) -> None:
    if len({member.filename for member in members}) < len(members):
        raise BadInput("The zip holds two files of the same name, so what it says is in doubt.")
    if sum(member.file_size for member in members) > max(MAX_EXPANSION * size, 16 * MEGABYTE):
        raise BadInput(f"The zip expands more than {MAX_EXPANSION} times, which no bundle does. It was not unpacked.")
    for member in members:
        limit = MAX_UNPACKED.get(member.filename, MAX_OTHER)
        if member.file_size > limit and member.filename not in BY_LINE:
            raise BadInput(f"A file in the zip is larger than its limit of {limit // MEGABYTE} MB once unpacked.")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("The zip is encrypted, or compressed with another method than deflate, unlike a bundle.")
