"""Named locks between all of a site's threads and processes. They lock no row, and end with their process."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from django.db import DatabaseError, connection

from blindpanel import sql
from blindpanel.errors import WrongState

WAIT_SECONDS = 900


class Busy(WrongState):
    def __init__(self) -> None:
        super().__init__("Another step is still under way in this study. Please try again in a moment.")


def held(name: str, *, wait: bool = True) -> AbstractContextManager[None]:
    """Inside a transaction it never waits, since the holder may be waiting for that transaction."""
    wait = wait and not connection.in_atomic_block
    return _advisory(name, wait) if connection.vendor == "postgresql" else _file(name, wait)


@contextmanager
def _advisory(name: str, wait: bool) -> Iterator[None]:
    number = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
    until_commit = connection.in_atomic_block
    if wait:
        sql.rows("SELECT set_config('lock_timeout', %s, true), pg_advisory_lock(%s)", f"{WAIT_SECONDS}s", number)
    elif not sql.value(f"SELECT pg_try_advisory_{'xact_lock' if until_commit else 'lock'}(%s)", number):
        raise Busy
    try:
        yield
    finally:
        if not until_commit:
            try:
                sql.rows("SELECT pg_advisory_unlock(%s)", number)
            except DatabaseError:
                connection.close()


@contextmanager
def _file(name: str, wait: bool) -> Iterator[None]:
    """SQLite's own locking of an empty file works alike on every system."""
    folder = Path(f"{connection.settings_dict['NAME']}-locks")
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        # Whoever waits holds the door, so that the last holder cannot slip in again ahead of them.
        with _exclusive(folder / f"{name}.door", wait):
            stack.enter_context(_exclusive(folder / name, wait))
        yield


@contextmanager
def _exclusive(path: Path, wait: bool) -> Iterator[None]:
    with closing(sqlite3.connect(path, timeout=WAIT_SECONDS if wait else 0, isolation_level=None)) as file:
        try:
            file.execute("PRAGMA journal_mode=OFF")
            file.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise Busy from None
        yield
