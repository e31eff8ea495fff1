"""The life of a round: which state follows which, and the transaction in which a round changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from blindpanel import audit
from blindpanel.errors import NotFound, WrongState
from blindpanel.models import AuditEntry, Member
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.roles import Can
from deidentify.storage.work import working
from panel import visibility
from panel.models import Round, State

STAGES = [State.DRAFT, State.FROZEN, State.DRAWN, State.OPEN, State.CLOSED]
UNDER_WAY = STAGES[:-1]
# For each state, those that it can be reached from. There is no way back.
REACHED_FROM = {
    State.FROZEN: [State.DRAFT],
    State.DRAWN: [State.FROZEN],
    State.OPEN: [State.DRAWN],
    State.CLOSED: [State.OPEN],
    State.ABANDONED: UNDER_WAY,
}


def visible_rounds(actor: Actor) -> list[Round]:
    """A rater knows of the rounds that they sit in, and an analyst limited to a tool of those that include it."""
    rounds = actor.study.rounds.all()
    if not actor.can(Can.FOLLOW):
        return list(rounds.filter(seats__member=actor.require(Can.RATE), seats__released_at=None, seats__staged=False))
    return [round for round in rounds if visibility.sees_round(actor, round)]


def find_round(actor: Actor, number: int) -> Round:
    for round in visible_rounds(actor):
        if round.number == number:
            return round
    raise NotFound("There is no such round.")


def require_state(round: Round, *states: str) -> None:
    if round.state not in states:
        now, *needed = ("a draft" if state == State.DRAFT else state for state in (round.state, *states))
        raise WrongState(f"{round} is {now}. This is possible only while it is {' or '.join(needed)}.")


@contextmanager
def changing(actor: Actor, round: Round, right: Can, *states: str) -> Iterator[Member]:
    """Check the role, then the state, as they stand under the study's lock."""
    with acting(actor, right) as member:
        _check_again(actor, round, states)
        yield member


@contextmanager
def working_on(actor: Actor, round: Round, right: Can, *states: str) -> Iterator[Member]:
    """`changing`, for work that grows with the round. See `working`."""
    with working(actor, right) as member:
        _check_again(actor, round, states)
        yield member


def record(actor: Actor, round: Round, action: str, **data: audit.Datum) -> AuditEntry:
    return audit.record(actor, action, round=round.number, **data)


def _check_again(actor: Actor, round: Round, states: tuple[str, ...]) -> None:
    round.refresh_from_db()
    round.study = actor.study
    require_state(round, *states)
