"""The actions that take a round from draft to closed."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from blindpanel import audit
from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.membership import current_members
from blindpanel.studies.roles import Can, Role
from deidentify.roster.raters import forget_late_raters, watch_for_late_raters
from deidentify.storage.work import at_commit
from panel import visibility
from panel.cases import publishing
from panel.cases.prepared import drop_cases
from panel.core.draw import draw
from panel.core.protocol import Protocol
from panel.core.receipts import draw_digest, freeze_digests, phrase_digest
from panel.core.versions import latest_version
from panel.models import Round, State
from panel.rating import seating, seats
from panel.rating.tally import Tally
from panel.rounds import documents, lifecycle
from panel.rounds.checklist import checklist
from panel.rounds.lifecycle import REACHED_FROM
from panel.rounds.population import Census, draft_protocol, tools_of

RECEIPT_FORMAT = 1


def start_round(actor: Actor, protocol: Protocol) -> Round:
    with acting(actor, Can.MANAGE):
        _check(actor, protocol)
        round = actor.study.rounds.create(number=actor.study.rounds.count() + 1, protocol_json=protocol.as_json())
        lifecycle.record(actor, round, "round.created")
    return round


def change_protocol(actor: Actor, round: Round, protocol: Protocol) -> None:
    with lifecycle.changing(actor, round, Can.MANAGE, State.DRAFT):
        _check(actor, protocol)
        round.protocol_json = protocol.as_json()
        round.save()
        lifecycle.record(actor, round, "round.protocol_changed")


def visible_protocol(actor: Actor, round: Round) -> Protocol:
    actor.require(Can.FOLLOW)
    return visibility.protocol(actor, draft_protocol(round) if round.state == State.DRAFT else round.protocol)


def freeze(actor: Actor, round: Round, *, secret: bytes | None = None) -> None:
    """Fix the protocol, the population and the scores. Only a rehearsal, which must replay, passes its own `secret`."""
    secret = secret or os.urandom(32)
    with lifecycle.working_on(actor, round, Can.MANAGE, *REACHED_FROM[State.FROZEN]):
        census = census_to_freeze(round)
        protocol = replace(draft_protocol(round), method_version=latest_version().number).as_json()
        documents.keep_frozen(round, protocol, census.population, secret)
        digests = freeze_digests(actor.study.pk, protocol, census.population, secret)
        round.protocol_json, round.counts = protocol, census.counts
        round.custodian_loaded_scores = any(
            tool.scores_loaded_by and tool.scores_loaded_by.role == Role.CUSTODIAN for tool in tools_of(round)
        )
        counts = {f"{name}_count": count for name, count in round.counts.items()}
        at_commit(lifecycle.record, actor, round, "round.frozen", **digests, **counts)
        at_commit(_take_freeze_receipt, round, digests)
        at_commit(_enter, round, State.FROZEN)


def census_to_freeze(round: Round) -> Census:
    ready = checklist(round)
    if ready.missing or ready.census is None:
        raise WrongState("The round cannot be frozen yet. " + " ".join(step.text for step in ready.missing))
    return ready.census


def witness(actor: Actor, round: Round, *, phrase: str) -> None:
    """The auditor, having kept the receipt, adds a phrase that nobody else could have foreseen."""
    with lifecycle.changing(actor, round, Can.WITNESS, State.FROZEN):
        require_unwitnessed(round)
        if not phrase.strip():
            raise BadInput("Type a phrase.")
        round.phrase = phrase
        round.save()
        lifecycle.record(actor, round, "round.witnessed", phrase=phrase_digest(actor.study.pk, phrase))


def require_unwitnessed(round: Round) -> None:
    if round.phrase:
        raise WrongState("An auditor has already added a phrase to this draw.")


def awaits_witness(round: Round) -> bool:
    return not round.phrase and current_members(round.study, Role.AUDITOR).exists()


def make_draw(actor: Actor, round: Round, *, unwitnessed_reason: str = "") -> None:
    with lifecycle.working_on(actor, round, Can.MANAGE, *REACHED_FROM[State.DRAWN]):
        if awaits_witness(round) and not unwitnessed_reason.strip():
            raise WrongState("The auditor has not added their phrase yet. Wait for it, or say why you draw without it.")
        population, seed = documents.frozen_population(round), documents.seed_of(round)
        drawn = draw(round.protocol, population, seed)
        if not drawn.items:
            raise WrongState("The lots gave both versions one list, so there is nothing to judge. Abandon the round.")
        documents.keep_draw(round, drawn, population)
        if not round.protocol.draws_people:
            publishing.prepare_scenarios(round, drawn)
        round.unwitnessed_reason = "" if round.phrase else unwitnessed_reason
        digest = draw_digest(actor.study.pk, documents.stored_draw(round), seed)
        at_commit(
            lifecycle.record,
            actor,
            round,
            "round.drawn",
            draw=digest,
            cases=len(drawn.codes),
            witnessed=bool(round.phrase),
        )
        at_commit(_enter, round, State.DRAWN)


def open_round(
    actor: Actor, round: Round, *, raters: Sequence[int] | None = None, adjudicator: int | None = None
) -> None:
    """`raters` and `adjudicator` are member IDs. By default every rater but the adjudicator sits on the panel."""
    with seats.seating_in(actor, round, *REACHED_FROM[State.OPEN]):
        publishing.require_ready(round)
        panel = seats.choose_panel(round, raters, adjudicator)
        material = publishing.publish(round)
        seats.seat_panel(actor, round, panel)
        at_commit(lifecycle.record, actor, round, "round.opened", material=material)
        round.opened_at = timezone.now()
        at_commit(_enter, round, State.OPEN)


def close_round(actor: Actor, round: Round) -> None:
    """Ratings lock for good, and results appear."""
    with lifecycle.working_on(actor, round, Can.MANAGE, *REACHED_FROM[State.CLOSED]):
        seating.sweep(round)
        tally = Tally(round)
        tally.catch_up()
        at_commit(_close, actor, round, tally)


def abandon_round(actor: Actor, round: Round, *, reason: str) -> None:
    """The round never gets a result, and stays listed in every later report."""
    with lifecycle.working_on(actor, round, Can.MANAGE, *REACHED_FROM[State.ABANDONED]):
        if not reason.strip():
            raise BadInput("Say why the round is abandoned.")
        at_commit(lifecycle.record, actor, round, "round.abandoned", state=round.state)
        seating.sweep(round)
        round.abandon_reason, round.ended_at = reason, timezone.now()
        if round.protocol.draws_people:
            # They may hold a name that a custodian had corrected.
            drop_cases(round)
        at_commit(_enter, round, State.ABANDONED)


def _check(actor: Actor, protocol: Protocol) -> None:
    protocol.check()
    if {tool.name for tool in protocol.tools} - set(actor.study.tools.values_list("name", flat=True)):
        raise BadInput("The protocol names a tool that this study does not have.")
    if protocol.rules.compares_versions:
        old, new = (actor.study.tools.get(name=tool.name) for tool in protocol.tools)
        if new not in old.versions():
            raise BadInput("These are two different tools. Compare them in a list, or choose “Test a new version”.")
        if new.pk < old.pk:
            raise BadInput("Give the old version first, and then the new one.")


def _enter(round: Round, state: State) -> None:
    # These may have changed while the work went on.
    round.refresh_from_db(fields=["blocks_counted", "enough_evidence", "reminded_at"])
    round.state = state
    round.save()
    if round.study.rounds.filter(state__in=[State.FROZEN, State.DRAWN, State.OPEN]).exists():
        watch_for_late_raters(round.study)
    else:
        forget_late_raters(round.study)


def _take_freeze_receipt(round: Round, digests: dict[str, str]) -> None:
    round.freeze_receipt = _receipt(round, "freeze", digests)


def _close(actor: Actor, round: Round, tally: Tally) -> None:
    tally.catch_up()
    lifecycle.record(actor, round, "round.closed", answers=len(tally.answered))
    round.comments_waiting = len(tally.commented)
    round.close_receipt = _receipt(round, "close", (round.freeze_receipt or {})["digests"])
    round.ended_at = timezone.now()
    _enter(round, State.CLOSED)


def _receipt(round: Round, taken_at: str, digests: dict[str, str]) -> dict[str, Any]:
    """The operator could rewrite a chain, so a receipt carries its head for the auditor to keep."""
    number, entry_hash = audit.head(round.study)
    return {
        "format": RECEIPT_FORMAT,
        "study": str(round.study_id),
        "round": round.number,
        "taken_at": taken_at,
        "digests": digests,
        "chain": {"number": number, "hash": entry_hash},
    }
