"""A rater's own queue. What these functions return is all that a rater can learn of a round."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import Any

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from blindpanel.errors import NotFound, WrongState
from blindpanel.studies.access import Actor, acting, require_current, require_unshredded
from blindpanel.studies.roles import Can
from deidentify.keys.datakey import DataKey
from panel.cases.events import EventsPage, Wanted, published_events
from panel.cases.summary.shapes import Shown, completed
from panel.core.answers import Answer
from panel.core.design import MINUTES
from panel.core.evidence import BLOCK
from panel.models import Assignment, Round, Seat, State
from panel.rating import lookups
from panel.rating.ratings import own_rating
from panel.rounds import lifecycle

# Until a rater has a pace of their own.
USUAL_SECONDS = 60 * MINUTES
UNDERTAKING = (
    "I will keep what I read here confidential. I will not copy it, use it for anything else, or try to find out more "
    "about anyone than this review asks of me. I will judge alone, and discuss no case with another rater."
)
NO_SUCH_CASE = "There is no such case in your queue."


class Released(NotFound):
    title = "You are no longer on this panel"


@dataclass(frozen=True)
class Standing:
    """How far a rater is. It depends on their own answers alone, so it says nothing about anyone else's."""

    answered: int
    total: int
    # Whether the round may well need fewer answers than `total`.
    at_most: bool
    minutes_left: int


@dataclass(frozen=True)
class Card:
    """One case or pair, with the rater's own answer to it."""

    label: str
    position: int
    cases: list[Shown]
    answer: Answer | None = None
    has_comment: bool = False
    locked: bool = False
    # A page sends this back, so that it never replaces an answer that it did not show.
    version: int = 0


def own_seat(actor: Actor, round_number: int) -> Seat:
    seat = lookups.current_seat(actor.require(Can.RATE).pk, round_number)
    if seat is None and round_number in released_rounds(actor):
        raise Released(
            f"The admin has taken you off the panel of round {round_number}, so no answer can be saved or changed. "
            "The answers that you gave still count. Thank you for your time."
        )
    if seat is None:
        raise NotFound("You are not on the panel of such a round.")
    seat.round.study = actor.study
    _require_open(seat.round)
    return seat


def open_rounds(actor: Actor) -> list[int]:
    """The numbers of those in which the rater has a seat."""
    seats = Seat.objects.filter(member=actor.require(Can.RATE), round__state=State.OPEN, released_at=None)
    return list(seats.order_by("round__number").values_list("round__number", flat=True))


def released_rounds(actor: Actor) -> list[int]:
    """The numbers of those whose panel the rater was taken off."""
    seats = Seat.objects.filter(member=actor.require(Can.RATE)).exclude(released_at=None)
    return list(seats.order_by("round__number").values_list("round__number", flat=True))


def undertake(actor: Actor, round_number: int) -> Seat:
    """Record, once, that the rater undertakes to keep the cases confidential."""
    with acting(actor, Can.RATE):
        seat = own_seat(actor, round_number)
        if not seat.undertaken_at:
            seat.undertaken_at = timezone.now()
            seat.save(update_fields=["undertaken_at"])
            lifecycle.record(actor, seat.round, "round.undertaken", seat=seat.label)
    return seat


def briefing(round: Round) -> dict[str, Any]:
    """The part of a round that raters are meant to know: not its tools, nor the sizes of its arms."""
    return {
        "number": round.number,
        "deadline": round.deadline,
        "reminded_at": round.reminded_at,
        **round.protocol.for_raters(),
        "takes_comments": takes_comments(round),
        "undertaking": UNDERTAKING,
    }


def takes_comments(round: Round) -> bool:
    """Comments are sealed to the identity key, which a scenario round does without."""
    return round.protocol.draws_people and not round.study.identities_destroyed_at


def standing(seat: Seat) -> Standing:
    answered, total, recent = lookups.progress(seat.pk)
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(recent)]
    seconds = min(max(median(gaps), 5), 600) if len(gaps) >= 3 else USUAL_SECONDS
    protocol = seat.round.protocol
    return Standing(
        answered=answered,
        total=total,
        at_most=(protocol.stop_at_majority or protocol.stop_early) and not seat.adjudicator,
        minutes_left=int(-(-seconds * (total - answered) // 60)),
    )


def has_work(seat: Seat) -> bool:
    """Whether resuming would bring a case."""
    return _unanswered(seat).filter(version=0, position__gt=0).exists() or _due(seat).exists()


def overview(seat: Seat) -> list[tuple[int, str, bool]]:
    """The position and label of each case handed over so far, and whether it has an answer."""
    handed = (
        seat.assignments.filter(position__gt=0).order_by("position").values_list("position", "case__label", "version")
    )
    return [(position or 0, label, version > 0) for position, label, version in handed]


def card(seat: Seat, label: str) -> Card:
    found = lookups.handed_assignments(seat.member_id, seat.round.number, [label])
    if not found:
        raise NotFound(NO_SUCH_CASE)
    found[0].seat = seat
    return _card(found[0])


def seat_and_card(actor: Actor, round_number: int, label: str) -> tuple[Seat, Card]:
    """`own_seat` and `card` in one query."""
    (assignment,) = own_assignments(actor, round_number, [label])
    return assignment.seat, _card(assignment)


def events(actor: Actor, round_number: int, label: str, wanted: Wanted) -> EventsPage:
    (assignment,) = own_assignments(actor, round_number, [label])
    return published_events(assignment.seat.round, label, wanted)


def _card(assignment: Assignment) -> Card:
    key = DataKey(assignment.seat.round.study)
    saved = own_rating(key, assignment)
    return Card(
        label=assignment.case.label,
        position=assignment.position or 0,
        cases=[completed(case) for case in key.open_json(assignment.case)],
        answer=saved.answer if saved and not saved.answer.withdrawn else None,
        has_comment=bool(saved and saved.sealed_comment),
        locked=is_locked(assignment),
        version=assignment.latest_version,
    )


def label_at(seat: Seat, position: int) -> str | None:
    return lookups.label_at(seat.pk, position)


def next_label(actor: Actor, seat: Seat, *, after: int = 0) -> str | None:
    """The first unanswered case after that position, else a new one, else one that was skipped; None when done."""
    if label := lookups.first_unanswered(seat.pk, after):
        return label
    with acting(actor, Can.RATE):
        # By now the round may have ended, or another tab may have fetched the next one.
        current = lookups.current_seat(seat.member_id, seat.round.number)
        if current and current.round.state == State.OPEN and not lookups.first_unanswered(seat.pk, after):
            hand_over(seat)
    return lookups.first_unanswered(seat.pk, after) or lookups.first_unanswered(seat.pk, 0)


def following_label(actor: Actor, seat: Seat, position: int) -> str | None:
    """One step forward, whether or not that case has an answer."""
    return label_at(seat, position + 1) or next_label(actor, seat, after=position)


def resume_label(actor: Actor, seat: Seat) -> str | None:
    """Where the rater stopped: the case after their latest answer."""
    latest = seat.assignments.filter(version__gt=0).aggregate(position=Max("position"))["position"]
    return next_label(actor, seat, after=latest or 0)


def hand_over(seat: Seat, *, undecided: int = 1) -> None:
    """Give the rater what is due next. The caller holds the study's lock."""
    handed = lookups.last_position(seat.pk)
    due = enumerate(_due(seat, undecided).values_list("order", flat=True), handed + 1)
    # Cases that follow each other in the dealt order all move by the same amount, and so take one statement.
    for shift, run in groupby(due, key=lambda placed: placed[0] - placed[1]):
        orders = [order for _, order in run]
        _unanswered(seat).filter(order__range=(orders[0], orders[-1])).update(position=F("order") + shift)


def _unanswered(seat: Seat) -> QuerySet[Assignment]:
    return Assignment.objects.filter(seat=seat.pk, answered_at=None).order_by("order")


def _due(seat: Seat, undecided: int = 1) -> QuerySet[Assignment]:
    """The whole queue, unless the round can stop: then so many undecided cases, or one block of pairs."""
    protocol = seat.round.protocol
    # Asked for `position=None`, SQLite would take the index of positions, and sort the whole queue each time.
    due = _unanswered(seat).alias(place=Coalesce("position", 0)).filter(place=0)
    if protocol.stop_early:
        return due.filter(case__block=_unanswered(seat).values("case__block")[:1])[:BLOCK]
    if protocol.stop_at_majority and not seat.adjudicator:
        first_showing = seat.assignments.filter(case=OuterRef("case__repeat_of"), version__gt=0)
        return due.filter(Q(case__repeat_of=None) | Exists(first_showing), case__decided=False)[:undecided]
    return due


def _require_open(round: Round) -> None:
    require_unshredded(round.study)
    if round.state != State.OPEN:
        raise WrongState(f"{round} has ended, so no answer can be saved or changed. Thank you for your time.")


def own_assignments(actor: Actor, round_number: int, labels: list[str]) -> list[Assignment]:
    """Each with its case, seat and round. The one query also checks the role, as it stands now."""
    member = actor.require(Can.RATE)
    by_label = {each.case.label: each for each in lookups.handed_assignments(member.pk, round_number, labels)}
    if not labels or len(by_label) < len(labels):
        # These say what else may be wrong.
        require_current(member)
        require_unshredded(actor.study)
        own_seat(actor, round_number)
        if labels:
            raise NotFound(NO_SUCH_CASE)
        return []
    seat = by_label[labels[0]].seat
    seat.round.study = actor.study
    _require_open(seat.round)
    for assignment in by_label.values():
        assignment.seat = seat
    return [by_label[label] for label in labels]


def is_locked(assignment: Assignment) -> bool:
    return assignment.case.block is not None and assignment.case.block <= assignment.seat.round.blocks_counted
