"""A study's two locks.

`locked` is a transaction. Raters need it for every answer, and on SQLite the whole site shares it, so it must be
short. `alone` keeps out every change but the raters'. It blocks no row, so it may last minutes. Take it first.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import UUID

from django.db import DatabaseError, connection, transaction

from blindpanel import locks, sql
from blindpanel.errors import Problem
from blindpanel.models import Study

# Bulk writers stop for PAUSE after each TURN seconds. SQLite has no queue: a writer who waits asks every 0.1 s.
TURN, PAUSE = 0.15, 0.11
# After so long without a bulk write, no pause is owed. But whoever had to queue follows another process's writes.
IDLE, QUEUED = 2 * PAUSE, 0.01

log = logging.getLogger(__name__)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.transactions = 0
        self.at_work = False
        self.alone_in: set[UUID] = set()
        self.left_to_do: list[Callable[[], None]] = []


_thread = _Thread()
# For how long this process has written in bulk since its last pause, and when it last did.
_written = _last_written = 0.0


@contextmanager
def locked(study: Study) -> Iterator[None]:
    """A transaction in which nobody else changes the study. SQLite's one writer gives the same."""
    for_update = "FOR UPDATE" if connection.features.has_select_for_update else ""
    with transaction.atomic():
        [(fresh,)] = sql.instances((Study,), f"FROM blindpanel_study study WHERE id = %s {for_update}", study.pk.hex)
        for field in Study._meta.concrete_fields:
            setattr(study, field.attname, getattr(fresh, field.attname))
        _thread.transactions += 1
        try:
            yield
        finally:
            _thread.transactions -= 1


def is_locked() -> bool:
    return _thread.transactions > 0


@contextmanager
def turn(study: Study) -> Iterator[None]:
    """`locked`, for one batch of a bulk write."""
    with in_bulk(), locked(study):
        yield


@contextmanager
def in_bulk() -> Iterator[None]:
    """Around one large write. The site's bulk writers go one at a time, and leave gaps for raters."""
    global _written, _last_written
    if connection.in_atomic_block:
        yield
        return
    asked = time.monotonic()
    with locks.held("writing"):
        if asked > _last_written + IDLE and time.monotonic() < asked + QUEUED:
            _written = 0
        if _written >= TURN:
            _written = 0
            time.sleep(PAUSE)
        start = time.monotonic()
        yield
        _last_written = time.monotonic()
        _written += _last_written - start


@contextmanager
def alone(study: Study, *, wait: bool = True) -> Iterator[None]:
    """Meanwhile only raters change the study. Others can still add to its audit trail, and upload."""
    if study.pk in _thread.alone_in:
        yield
        return
    with locks.held(f"study-{study.pk}", wait=wait):
        _thread.alone_in.add(study.pk)
        try:
            yield
        finally:
            _thread.alone_in.remove(study.pk)
            left_to_do, _thread.left_to_do = _thread.left_to_do, []
    for step in left_to_do:
        _when_not_alone(step)


@contextmanager
def no_stray_writes() -> Iterator[None]:
    """Inside long work, a lone write or a short action would take effect apart from the work's commit."""
    _thread.at_work = True
    try:
        with connection.execute_wrapper(_refuse_stray_write):
            yield
    finally:
        _thread.at_work = False


def require_no_long_work() -> None:
    if _thread.at_work:
        raise RuntimeError("Inside `working`, use `working` in place of `acting`.")


def afterwards(step: Callable[[], None]) -> None:
    """Once this transaction has been committed, and the study is free for others again."""
    transaction.on_commit(partial(_when_not_alone, step))


@contextmanager
def tidying() -> Iterator[None]:
    """For what follows a commit. If it fails, the change still stands, and the site's chores finish the job."""
    try:
        yield
    except (DatabaseError, OSError, Problem):
        log.exception("could not tidy up")


def _refuse_stray_write(execute: Callable[..., Any], statement: str, *rest: Any) -> Any:
    if statement.startswith(("INSERT", "UPDATE", "DELETE")) and not is_locked():
        raise RuntimeError("Inside `working`, change rows through `at_commit`.")
    return execute(statement, *rest)


def _when_not_alone(step: Callable[[], None]) -> None:
    if _thread.alone_in:
        _thread.left_to_do.append(step)
    else:
        with tidying():
            step()
