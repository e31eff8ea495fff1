"""An action whose work grows with the data. Raters go on meanwhile, and it takes effect all at once or not at all."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec

from blindpanel.models import Member, Study
from blindpanel.studies.access import Actor, require_current, require_unshredded
from blindpanel.studies.locking import alone, is_locked, no_stray_writes, tidying, turn
from blindpanel.studies.roles import Can
from deidentify.storage import store

P = ParamSpec("P")


class _Thread(threading.local):
    # What the work that is under way will do in its commit.
    steps: list[Callable[[], object]] | None = None


_thread = _Thread()


@contextmanager
def working(actor: Actor, right: Can) -> Iterator[Member]:
    """Like `acting`, but no transaction is open. Use the store as ever, and change rows through `at_commit`.

    Inside another `working`, or in the study's lock, it becomes part of that.
    """
    member = actor.require(right)
    with working_in(actor.study):
        require_current(member)
        require_unshredded(actor.study)
        yield member


@contextmanager
def working_in(study: Study) -> Iterator[None]:
    """`working`, for work that is nobody's action."""
    with alone(study):
        study.refresh_from_db()
        if is_locked() or _thread.steps is not None:
            yield
            return
        steps = _thread.steps = []
        try:
            with store.gathering(study) as changes, no_stray_writes():
                yield
        finally:
            _thread.steps = None
        if changes or steps:
            _commit(study, changes, steps)


def at_commit(step: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> None:
    """Call this in the short transaction that ends the work, which it can still refuse. In the study's lock, now."""
    if is_locked() or _thread.steps is None:
        step(*args, **kwargs)
    else:
        _thread.steps.append(partial(step, *args, **kwargs))


def _commit(study: Study, changes: store.Changes, steps: list[Callable[[], object]]) -> None:
    try:
        if changes:
            store.stage(study, changes)
        with turn(study):
            if changes:
                store.switch(study)
            for step in steps:
                step()
    finally:
        if changes:
            with tidying():
                store.sweep(study)
