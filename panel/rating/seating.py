"""Seats and their queues are written in batches while nobody sees them, and then taken in one small commit.

The caller is `alone`.
"""

from collections.abc import Iterator, Sequence

from django.db.models import Q

from blindpanel import audit, sql
from blindpanel.models import Member
from blindpanel.studies import batches
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import turn
from deidentify.roster.raters import late_raters, rater_number
from panel.core.randomness import RandomStream
from panel.models import Assignment, Case, Round, Seat, State
from panel.rating import stopping
from panel.rating.queue import hand_over
from panel.rounds import documents

# Where losing a rater can settle a case or a block, each one's answers must be opened.
_MOST_RECONSIDERED = 40


def stage_seat(round: Round, member: Member, *, adjudicator: bool = False) -> Seat:
    seats = Seat.with_staged.filter(round=round)
    with turn(round.study):
        return seats.create(round=round, member=member, number=seats.count() + 1, adjudicator=adjudicator, staged=True)


def take_seats(actor: Actor, round: Round, seats: Sequence[Seat]) -> None:
    """The caller holds the study's lock."""
    staged = Seat.with_staged.filter(pk__in=[seat.pk for seat in seats])
    staged.update(staged=False)
    entries = []
    # Read again, since a rater whose place was held may just have joined.
    for seat in staged.select_related("member"):
        member = seat.member
        about: dict[str, audit.Datum] = {"round": round.number, "seat": seat.label, "adjudicator": seat.adjudicator}
        about |= {"user": member.user_id, "discipline": member.discipline}
        if member.user_id is None:
            # The entry of their joining names this member, and so ties the seat to an account.
            about["member"] = member.pk
        entries.append(about)
    audit.append_all(actor.study, actor.user, "round.seated", entries)


def case_ids(round: Round) -> dict[str, int]:
    return dict(round.cases.values_list("label", "pk"))


def stage_queue(seat: Seat, queue: list[str], ids: dict[str, int]) -> None:
    """`queue` holds labels, and `ids` are the `case_ids`."""
    study = seat.round.study
    batches.insert(study, Assignment, assignments(seat, [ids[label] for label in without_own_case(seat, queue)]))
    if seat.round.protocol.stop_early:
        with turn(study):
            hand_over(seat)


def assignments(seat: Seat, cases: list[int], *, after: int = 0) -> Iterator[sql.Row]:
    """Handed over at once, unless the round can stop: a case may then be decided before its rater comes."""
    protocol = seat.round.protocol
    at_once = seat.adjudicator or not (protocol.stop_at_majority or protocol.stop_early)
    blank = {"seat_id": seat.pk, "version": 0, "withdrawn_version": 0}
    # By case, so that a batch touches few pages of the index of cases.
    for order, case in sorted(enumerate(cases, after + 1), key=lambda placed: placed[1]):
        yield blank | {"case_id": case, "order": order, "position": order if at_once else None}


def without_own_case(seat: Seat, queue: list[str]) -> list[str]:
    """A rater who joined after freeze may have been drawn, and must not judge themselves.

    On the panel they lose one case either way, so that the length of their queue does not say whether they were.
    """
    round = seat.round
    code = late_raters(round.study).get(rater_number(seat.member))
    if not (queue and code and code in documents.frozen_population(round).codes):
        return queue
    drawn = documents.draw_of(round)
    cases = {item.label: item.cases for item in drawn.items}
    own = [label for label in queue if code in (drawn.codes[case] for case in cases[label])]
    if not own and not seat.adjudicator:
        own = [queue[RandomStream(documents.seed_of(round), f"own-case/{seat.label}").below(len(queue))]]
    return [label for label in queue if not own or cases[label] != cases[own[0]]]


def sweep(round: Round) -> None:
    """Delete what was staged in vain, and what released raters left unanswered."""
    round = round.study.rounds.get(pk=round.pk)
    for seat in Seat.with_staged.filter(Q(staged=True) | Q(released_at__isnull=False), round=round):
        _take_away(round, seat)
        if seat.staged:
            batches.delete(round.study, Seat.with_staged.filter(pk=seat.pk))
    if round.opened_at is None:
        batches.delete(round.study, round.cases.all())


def _take_away(round: Round, seat: Seat) -> None:
    unanswered = seat.assignments.filter(version=0)
    if round.state != State.OPEN or not stopping.waits_for_seats(round):
        batches.delete(round.study, unanswered)
        return
    listed = list(unanswered.order_by("order").values_list("pk", "case"))
    for start in range(0, len(listed), _MOST_RECONSIDERED):
        batch = dict(listed[start : start + _MOST_RECONSIDERED])
        with turn(round.study):
            sql.delete(Assignment, list(batch))
            round.refresh_from_db(fields=["blocks_counted"])
            stopping.reconsider(round, Case.objects.filter(pk__in=batch.values()).defer("sealed"))
