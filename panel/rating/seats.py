"""Running the panel: seating it, replacing a rater, referring ties, and following progress."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.db.models import Exists, F, Max, OuterRef
from django.utils import timezone

from blindpanel import sql
from blindpanel.errors import BadInput, NotFound, WrongState
from blindpanel.models import Member
from blindpanel.studies import batches
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import alone, tidying, turn
from blindpanel.studies.membership import current_members
from blindpanel.studies.roles import Can, Role
from deidentify.roster.raters import unchecked_raters
from deidentify.storage.work import at_commit
from panel.core.allocation import allocate, queue_order
from panel.core.verdicts import is_tied
from panel.models import Assignment, Rating, Round, Seat, State
from panel.rating import seating, stopping
from panel.rating.queue import has_work
from panel.rating.ratings import by_item, current_ratings
from panel.rounds import documents, lifecycle

NO_ADJUDICATION = "This round's protocol counts a tie as no, so it has no adjudicator."


@dataclass(frozen=True)
class Progress:
    """By rater, and never by arm or case."""

    seat: Seat
    answered: int
    assigned: int
    # Nothing waits for them, though a round that stops at the majority may have needed fewer answers than `assigned`.
    finished: bool


@dataclass(frozen=True)
class Handover:
    """What became of a released rater's unanswered cases."""

    unanswered: int
    # Second showings of cases that they had answered. These compare a rater with themselves, so nobody takes them over.
    lapsed_repeats: int


@dataclass(frozen=True)
class Panel:
    raters: list[Member]
    adjudicator: Member | None


def progress(actor: Actor, round: Round) -> list[Progress]:
    actor.require(Can.SEE_REPORT)
    found = []
    for seat in round.seats.select_related("member__user").order_by("number"):
        # Each count reads an index alone. One join for all seats would sort every assignment.
        assigned, waiting = seat.assignments.count(), seat.assignments.filter(answered_at=None).count()
        found.append(Progress(seat, assigned - waiting, assigned, not waiting or not has_work(seat)))
    return found


def seats_with_work(round: Round) -> list[Seat]:
    return [seat for seat in round.seats.filter(released_at=None).select_related("member__user") if has_work(seat)]


def reserves(round: Round) -> list[Member]:
    """The study's raters who have had no seat on this panel."""
    seated = set(round.seats.values_list("member", flat=True))
    accounts = set(round.seats.exclude(member__user=None).values_list("member__user", flat=True))
    raters = current_members(round.study, Role.RATER)
    return [rater for rater in raters if rater.pk not in seated and rater.user_id not in accounts]


def lacks_adjudicator(round: Round) -> bool:
    return round.protocol.adjudicate and not round.seats.filter(adjudicator=True, released_at=None).exists()


@contextmanager
def seating_in(actor: Actor, round: Round, *states: str) -> Iterator[None]:
    """`working_on` a round's seats. Before and after, whatever is left over is cleared away."""
    actor.require(Can.MANAGE)
    with alone(actor.study):
        try:
            with lifecycle.working_on(actor, round, Can.MANAGE, *states):
                seating.sweep(round)
                yield
        finally:
            with tidying():
                seating.sweep(round)


def choose_panel(round: Round, raters: Sequence[int] | None, adjudicator: int | None) -> Panel:
    protocol = round.protocol
    if raters is None:
        raters = [rater.pk for rater in current_members(round.study, Role.RATER).filter(reserve=False)]
    members = [_rater(round, member_id) for member_id in sorted(set(raters) - {adjudicator})]
    if len(members) < (needed := protocol.raters_per_case or 1):
        raise BadInput(f"The panel needs at least {needed} {'rater' if needed == 1 else 'raters'}.")
    if protocol.adjudicate and adjudicator is None:
        raise BadInput("Choose who settles ties: this round needs an adjudicator.")
    if adjudicator is not None and not protocol.adjudicate:
        raise BadInput(NO_ADJUDICATION)
    return Panel(members, None if adjudicator is None else _rater(round, adjudicator))


def seat_panel(actor: Actor, round: Round, panel: Panel) -> None:
    """Part of opening."""
    seats = [seating.stage_seat(round, member) for member in panel.raters]
    disciplines = {seat.label: seat.member.discipline for seat in seats}
    queues = allocate(round.protocol, documents.draw_of(round).items, disciplines, documents.seed_of(round))
    ids = seating.case_ids(round)
    for seat in seats:
        seating.stage_queue(seat, queues[seat.label], ids)
    if panel.adjudicator:
        seats.append(seating.stage_seat(round, panel.adjudicator, adjudicator=True))
    at_commit(seating.take_seats, actor, round, seats)


def find_seat(round: Round, number: int) -> Seat:
    seat = round.seats.filter(number=number, released_at=None).first()
    if seat is None:
        raise NotFound("There is no such rater on this panel.")
    return seat


def replace_rater(actor: Actor, round: Round, *, seat_number: int, member_id: int | None) -> Handover:
    """The answers already given stand. The new rater, if there is one, takes over the unanswered cases."""
    with seating_in(actor, round, State.OPEN):
        seat = find_seat(round, seat_number)
        latest, handover = _latest_rating(seat), _handover(seat)
        if member_id is None:
            at_commit(release, actor, seat)
            return handover
        successor = seating.stage_seat(round, _rater(round, member_id), adjudicator=seat.adjudicator)
        labels = set(seat.assignments.filter(version=0).values_list("case__label", flat=True))
        seating.stage_queue(successor, _in_own_order(successor, labels), seating.case_ids(round))
        at_commit(_require_no_rating_since, seat, latest)
        at_commit(release, actor, seat)
        at_commit(seating.take_seats, actor, round, [successor])
    return handover


def seat_adjudicator(actor: Actor, round: Round, *, member_id: int) -> None:
    """For a round whose adjudicator has left."""
    with seating_in(actor, round, State.OPEN):
        if not round.protocol.adjudicate:
            raise WrongState(NO_ADJUDICATION)
        if not lacks_adjudicator(round):
            raise WrongState("This round has an adjudicator. To change them, choose Replace beside their name.")
        seat = seating.stage_seat(round, _rater(round, member_id), adjudicator=True)
        at_commit(seating.take_seats, actor, round, [seat])


def release(actor: Actor, seat: Seat) -> None:
    """The caller holds the study's lock. Afterwards `seating.sweep` takes the unanswered cases away."""
    round, handover = seat.round, _handover(seat)
    # An answer that was taken back keeps its versions. Its withdrawal becomes the last word, so none is owed.
    withdrawn = seat.assignments.filter(version=0, withdrawn_version__gt=0)
    cases = [assignment.case for assignment in withdrawn.select_related("case")]
    withdrawn.update(version=F("withdrawn_version"))
    seat.released_at = timezone.now()
    seat.save(update_fields=["released_at"])
    lifecycle.record(actor, round, "round.seat_released", seat=seat.label, **vars(handover))
    round.refresh_from_db(fields=["blocks_counted"])
    stopping.reconsider(round, cases)


def refer_ties(actor: Actor, round: Round) -> int:
    """Send the adjudicator the cases whose votes are tied now, and return how many are new to them."""
    with seating_in(actor, round, State.OPEN):
        seat = round.seats.filter(adjudicator=True, released_at=None).first()
        if seat is None:
            raise WrongState("This round has no adjudicator. Choose who settles ties first.")
        answers = by_item(current_ratings(round, seat__adjudicator=False, case__repeat_of=None))
        referred = Assignment.objects.filter(seat__round=round, seat__adjudicator=True)
        referred = referred.exclude(seat__released_at__isnull=False, answered_at=None)
        tied = {label for label, by_seat in answers.items() if is_tied(by_seat.values())}
        new = tied - set(referred.values_list("case__label", flat=True))
        ids = seating.case_ids(round)
        cases = [ids[label] for label in seating.without_own_case(seat, _in_own_order(seat, new))]
        # Very many go as several referrals, each of them whole.
        for start in range(0, max(len(cases), 1), batches.MOST_ROWS):
            batch = cases[start : start + batches.MOST_ROWS]
            with turn(actor.study):
                if batch:
                    sql.insert(Assignment, list(seating.assignments(seat, batch, after=seat.assignments.count())))
                lifecycle.record(actor, round, "round.ties_referred", cases=len(batch))
    return len(cases)


def _rater(round: Round, member_id: int) -> Member:
    member = current_members(round.study, Role.RATER).filter(pk=member_id).first()
    if member is None:
        raise BadInput("Only a rater of this study can sit on its panel.")
    if member not in reserves(round):
        raise BadInput("That rater already has, or had, a seat on this panel.")
    if round.protocol.draws_people and member in unchecked_raters(round.study):
        raise WrongState("A custodian must first check whether the new raters are on the roster.")
    return member


def _handover(seat: Seat) -> Handover:
    unanswered = seat.assignments.filter(version=0)
    repeats = unanswered.filter(case__repeat_of__isnull=False)
    first_showing = unanswered.filter(case=OuterRef("case__repeat_of"))
    return Handover(unanswered.count(), repeats.exclude(Exists(first_showing)).count())


def _latest_rating(seat: Seat) -> int | None:
    return Rating.objects.filter(assignment__seat=seat).aggregate(entry=Max("entry"))["entry"]


def _require_no_rating_since(seat: Seat, latest: int | None) -> None:
    if _latest_rating(seat) != latest:
        raise WrongState("That rater has just saved an answer, so nothing was changed. Please try again.")


def _in_own_order(seat: Seat, labels: set[str]) -> list[str]:
    round = seat.round
    items = [item for item in documents.draw_of(round).items if item.label in labels]
    return queue_order(round.protocol, items, seat.label, documents.seed_of(round))
