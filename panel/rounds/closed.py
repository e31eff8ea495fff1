"""The one door to a round's arms, scores and ratings. It opens only after close."""

from dataclasses import replace

from blindpanel.errors import WrongState
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.roles import Can
from panel.core.draw import Population
from panel.models import Round, State
from panel.rating.ratings import by_item, each_current
from panel.rating.unsettled import first_panel
from panel.record import Rater, Record
from panel.rounds import documents


def require_closed(actor: Actor, round: Round, right: Can = Can.SEE_RESULTS) -> None:
    actor.require(right)
    require_unshredded(actor.study)
    if round.state == State.ABANDONED:
        raise WrongState(f"{round} was abandoned, so it has no results.")
    if round.state != State.CLOSED:
        raise WrongState(f"Nobody sees a result before close, and {round} is not closed.")


def population_of(actor: Actor, round: Round) -> Population:
    """Everyone's frozen score by every tool: for computing totals, never for showing."""
    require_closed(actor, round)
    return documents.frozen_population(round)


def record_of(actor: Actor, round: Round) -> Record:
    """The record covers every tool. For an analyst limited to one, the caller narrows what it shows."""
    require_closed(actor, round)
    return _with_answers(round, _record(actor, round))


def record_without_answers(actor: Actor, round: Round) -> Record:
    """For what needs only the protocol, the panel and the draw."""
    require_closed(actor, round)
    return _record(actor, round)


def record_for_totals(actor: Actor, round: Round) -> Record:
    """For totals that take the identity key. The custodian is shown nothing of the record, or of the totals."""
    require_closed(actor, round, Can.HOLD_KEY)
    return _with_answers(round, _record(actor, round))


def panel_of(round: Round) -> list[Rater]:
    return [
        Rater(seat.label, seat.member.discipline, seat.adjudicator) for seat in round.seats.select_related("member")
    ]


def _with_answers(round: Round, record: Record) -> Record:
    return replace(record, answers=by_item(each_current(round)))


def _record(actor: Actor, round: Round) -> Record:
    return Record(
        protocol=round.protocol,
        seed=documents.seed_of(round),
        simulated=actor.study.simulated,
        population=round.counts["population"],
        draw=documents.draw_of(round),
        scores=documents.drawn_scores(round),
        raters=panel_of(round),
        answers={},
        first_panel=first_panel(round),
        band_scores=documents.frozen_population(round).band_scores(round.protocol) if round.protocol.band_end else [],
    )
