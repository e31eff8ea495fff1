"""A file's bytes a piece at a time, out of gzip, zip or Parquet. Nothing is unpacked to disk."""

import gzip
import io
import subprocess
import sys
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from blindpanel.errors import BadInput
from blindpanel.tables.limits import MAX_BYTES, MEGABYTE
from blindpanel.tables.workbook import ZIP

MAX_LONG_BYTES = 8192 * MEGABYTE
TOO_LONG = f"The file is larger than the limit of {MAX_LONG_BYTES // 2**30} GB. Export one month at a time."
PIECE_BYTES = 8 * MEGABYTE
PARQUET_MEMORY = 2048 * MEGABYTE
# The longest wait for the next piece.
PARQUET_SECONDS = 120
# How such a file starts.
GZIP, PARQUET = b"\x1f\x8b", b"PAR1\x15"

# Real logs pack 5 to 40 times.
_MAX_PACKING = 200
_ALWAYS_ALLOWED = 32 * MEGABYTE
_BOMB = f"The file unpacks to over {_MAX_PACKING} times its size, which no real export does. Load it unpacked."
_DAMAGED = "The packed file is damaged or cut short. Export it again."
_BAD_PARQUET = "The Parquet file is damaged, or needs too much memory. Export it again, or as CSV."
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype", "content.xml", "xl/workbook.xml"}


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)


def unpacked(file: IO[bytes]) -> Iterator[bytes]:
    """From the start of the file, whatever its position. Parquet comes out as CSV."""
    size, total = size_of(file), 0
    if size > MAX_LONG_BYTES:
        raise BadInput(TOO_LONG)
    try:
        for piece in _pieces(file, size):
            total += len(piece)
            if total > _ALWAYS_ALLOWED + _MAX_PACKING * size:
                raise BadInput(_BOMB)
            if total > MAX_LONG_BYTES:
                raise BadInput(TOO_LONG)
            yield piece
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise BadInput(_DAMAGED) from None


def _pieces(file: IO[bytes], size: int) -> Iterator[bytes]:
    file.seek(0)
    opening = file.read(8)
    file.seek(0)
    if opening.startswith(GZIP):
        yield from _read(gzip.GzipFile(fileobj=file, mode="rb"))
    elif opening.startswith(PARQUET):
        yield from _parquet_as_csv(file, size)
    elif opening.startswith(ZIP) and not is_workbook(file):
        yield from _read(_open_member(zipfile.ZipFile(file), size))
    else:
        file.seek(0)
        yield from _read(file)


def _read(file: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    while piece := file.read(PIECE_BYTES):
        yield piece


def is_workbook(zipped: IO[bytes]) -> bool:
    """A workbook is a zip too."""
    try:
        return not _WORKBOOK_MEMBERS.isdisjoint(zipfile.ZipFile(zipped).namelist())
    except (zipfile.BadZipFile, NotImplementedError):
        raise BadInput(_DAMAGED) from None


def only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = []
    for member in archive.infolist():
        # macOS adds hidden files of its own.
        if not member.is_dir() and not member.filename.rpartition("/")[2].startswith("."):
            members.append(member)
    if len(members) != 1:
        raise BadInput(f"The zip holds {len(members):,} files. Pack and load one file at a time.")
    return members[0]


def _open_member(archive: zipfile.ZipFile, size: int) -> IO[bytes]:
    member = only_member(archive)
    if member.flag_bits & 1:
        raise BadInput("The zip is protected by a password. Pack the file without one.")
    # The other methods unpack all that they are given at once, however large it turns out.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput("The zip uses an unusual kind of compression. Pack the file with gzip, or load it unpacked.")
    if member.file_size > _ALWAYS_ALLOWED + _MAX_PACKING * size:
        raise BadInput(_BOMB)
    return archive.open(member)


def _parquet_as_csv(file: IO[bytes], size: int) -> Iterator[bytes]:
    """A few bytes of Parquet can ask for all memory, so a child process reads it, over a pipe."""
    if size > MAX_BYTES:
        raise BadInput(f"A Parquet file can be up to {MAX_BYTES // MEGABYTE} MB. Export one month at a time.")
    command = [sys.executable, "-P", str(Path(__file__).with_name("parquet_child.py")), str(PARQUET_MEMORY)]
    # In a session of its own, since Ctrl+C in the server's terminal lets an import finish.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as child:
        assert child.stdin is not None
        assert child.stdout is not None
        try:
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.writelines(_read(file))
            while piece := _next_piece(child, child.stdout):
                yield piece
            if child.wait():
                raise BadInput(_BAD_PARQUET)
        finally:
            child.kill()


def _next_piece(child: subprocess.Popen[bytes], pipe: IO[bytes]) -> bytes:
    patience = threading.Timer(PARQUET_SECONDS, child.kill)
    patience.start()
    try:
        return pipe.read(PIECE_BYTES)
    finally:
        patience.cancel()
