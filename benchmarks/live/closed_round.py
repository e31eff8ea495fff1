"""A closed round of any size, with invented scores and answers.

From the draw to the close, its rows are written directly: the product's own actions would take ten times as long.
`verify` shows that they come to the same.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from django.db import connection
from django.utils import timezone

from benchmarks.live.studies import InventedStudy
from blindpanel import audit
from blindpanel.digests import canonical, entry_hash
from blindpanel.models import AuditEntry
from blindpanel.studies import batches
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import locked
from deidentify.keys.datakey import DataKey
from deidentify.roster.directory import population_codes
from panel.cases.preparation import Preparation, keep_preparation
from panel.core.answers import Answer, Choice
from panel.core.protocol import Method
from panel.core.receipts import rating_digest
from panel.models import Assignment, Case, Rating, Round, Seat, State
from panel.rating import seating
from panel.rounds import actions, documents, lifecycle
from panel.studies import tools

PEOPLE_FOR_EACH_FLAGGED = 20


def closed_round(invented: InventedStudy, method: Method, flagged: int, tool_count: int) -> Round:
    """Tools and raters each see a person's risk through noise. The tools' lists hardly overlap, which is costliest."""
    admin, chance = invented.admin, np.random.default_rng(flagged)
    invented.load_roster(PEOPLE_FOR_EACH_FLAGGED * flagged)
    codes = population_codes(invented.study).astype(str).tolist()
    risks, entries = chance.standard_normal(len(codes)), []
    for number in range(1, tool_count + 1):
        tool = tools.add_tool(admin, name=f"Tool {number}", indicators="None", risk_metric="A random number")
        tools.load_scores(admin, tool, codes, risks + 2 * chance.standard_normal(len(codes)))
        entries.append(tool.entry)
    round = invented.frozen(2 * flagged, method=method, tools=tuple(entries), named_review=True)
    actions.make_draw(admin, round)

    drawn, risk = documents.draw_of(round), dict(zip(codes, risks.tolist(), strict=True))
    of_item = {item.label: [risk[drawn.codes[case]] for case in item.cases] for item in drawn.items}
    seats = [seating.stage_seat(round, rater.members[0]) for rater in invented.raters]
    with locked(invented.study):
        keep_preparation(round, Preparation(fields=[], approved=True))
        Case.objects.bulk_create(Case(study=invented.study, round=round, label=label) for label in of_item)
        seating.take_seats(admin, round, seats)
        lifecycle.record(admin, round, "round.opened")
        round.state, round.opened_at = State.OPEN, timezone.now()
        round.save()
    for rater, seat in zip(invented.raters, seats, strict=True):
        with locked(invented.study):
            _answer_all(rater, seat, lambda label: _answer(of_item[label], chance))
    actions.close_round(admin, round)
    return round


def _answer_all(rater: Actor, seat: Seat, answer_to: Callable[[str], Answer]) -> None:
    study, round, now = rater.study, seat.round, timezone.now().replace(microsecond=0)
    stored_time, of_study = connection.ops.adapt_datetimefield_value(now), {"study_id": study.pk.hex}
    answered = {"seat_id": seat.pk, "version": 1, "withdrawn_version": 0, "answered_at": stored_time}
    cases = seating.case_ids(round)
    batches.insert(
        study, Assignment, [answered | {"case_id": pk, "order": pk, "position": pk} for pk in cases.values()]
    )

    key, (number, previous) = DataKey(study), audit.head(study)
    saved: dict[str, Any] = {"time": f"{now:%Y-%m-%dT%H:%M:%SZ}", "actor": rater.user.pk, "action": "rating.saved"}
    ratings, entries = [], []
    for assignment, label in seat.assignments.values_list("pk", "case__label"):
        number += 1
        answer = answer_to(label).as_json()
        rest: dict[str, Any] = {"comment": "", "salt": os.urandom(16).hex()}
        rating = key.seal_json(Rating(assignment_id=assignment, version=1), answer | rest)
        ratings.append(of_study | {"assignment_id": assignment, "version": 1, "entry": number, "sealed": rating.sealed})
        place: dict[str, Any] = {"round_number": round.number, "seat": seat.label, "item": label, "version": 1}
        data = {"round": round.number, "digest": rating_digest(study.pk, **place, answer=answer, **rest)}
        entry = {"number": number, "action": "rating.saved", "data": data, "previous": previous}
        previous = entry_hash(study.pk, saved | entry)
        stored = {"time": stored_time, "actor_id": rater.user.pk, "data": canonical(data).decode(), "hash": previous}
        entries.append(of_study | entry | stored)
    batches.insert(study, Rating, ratings)
    batches.insert(study, AuditEntry, entries)


def _answer(risks: list[float], chance: np.random.Generator) -> Answer:
    seen = risks[0] + chance.standard_normal() / 2
    if len(risks) == 2:
        return Answer(choice=Choice.LEFT if seen > risks[1] else Choice.RIGHT)
    rating = min(max(int(2.5 + 2 * seen), 0), 10)
    return Answer(rating=rating, of_interest=rating >= 6)
