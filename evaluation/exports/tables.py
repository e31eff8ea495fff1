"""The tables of ratings, cases and comments."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from blindpanel.studies.access import Actor
from evaluation.exports.columns import Tidy, tidy
from evaluation.findings import cases_of, comments_of, items_of
from evaluation.methods import EVALUATIONS
from evaluation.shapes.rounds import CaseRow
from panel import visibility
from panel.core.answers import Answer, Choice
from panel.core.draw import Item
from panel.models import Round
from panel.rounds import closed

Row = dict[str, object]


def ratings(actor: Actor, round: Round) -> Tidy:
    return tidy(round, EVALUATIONS[round.protocol.method].rating_columns, _rating_rows(actor, round))


def _rating_rows(actor: Actor, round: Round) -> Iterator[Row]:
    record, seen = closed.record_of(actor, round), cases_of(actor, round)
    by_label = {case.label: case for case in seen}
    raters = {rater.seat: vars(rater) for rater in record.raters}
    reasons = visibility.protocol(actor, record.protocol).reasons
    # By item and seat, whether the rater had been handed it.
    assigned: dict[str, dict[str, bool]] = defaultdict(dict)
    for own in round.seats.all():
        for label, position in own.assignments.values_list("case__label", "position"):
            assigned[label][own.label] = position is not None

    for item in items_of(round, seen):
        shown = [by_label[label] for label in item.cases]
        about = _about(item, shown)
        if not assigned[item.label]:
            yield about | {"status": "unassigned"}
        for seat, handed in assigned[item.label].items():
            answer = record.answers.get(item.label, {}).get(seat)
            given: Row = _given(answer, shown) if answer else {"status": "unanswered" if handed else "not_shown"}
            if answer and answer.reasons:
                given["reasons"] = "; ".join(reasons[place] for place in answer.reasons)
            yield about | raters[seat] | given


def _about(item: Item, shown: list[CaseRow]) -> Row:
    if len(shown) == 2:
        flagged = next(case for case in shown if case.ranks)
        return {"pair": item.label, **{f"{case.side}_code": case.code for case in shown}, "flagged_side": flagged.side}
    (case,) = shown
    # A 0 would pass someone from the band off as a control.
    on_a_list = None if case.band_rank else bool(case.ranks)
    about: Row = {"case": item.label, "code": case.code, "scenario": case.code, "flagged": on_a_list}
    return about | {"repeat_of": case.label if item.is_repeat else None}


def _given(answer: Answer, shown: list[CaseRow]) -> Row:
    given = {"status": answer.kind, **answer.as_json()}
    for case in shown:
        if case.side == answer.choice:
            return given | {"chosen_code": case.code, "chosen_arm": case.arm}
    return given | {"chosen_arm": "tie" * (answer.choice == Choice.TIE)}


def cases(actor: Actor, round: Round) -> Tidy:
    return tidy(round, EVALUATIONS[round.protocol.method].case_columns, _all_case_rows(actor, round))


def _all_case_rows(actor: Actor, round: Round) -> Iterator[Row]:
    # The draw reads every score as higher being riskier. The export gives back the tool's own.
    signs = {tool.name: -1 for tool in round.protocol.tools if not tool.higher_is_riskier}
    for case in cases_of(actor, round):
        yield from _case_rows(case, signs)


def _case_rows(case: CaseRow, signs: Mapping[str, int]) -> Iterator[Row]:
    shared = vars(case) | {"scenario": case.code, "case": case.label, "raters": case.judged, "chosen_share": case.share}
    if not case.scores:
        yield shared
    for tool, score in case.scores.items():
        yield shared | {
            "tool": tool,
            "arm": "other_list" if case.ranks and tool not in case.ranks else case.arm,
            "rank": case.ranks.get(tool, case.band_rank),
            # Adding zero turns -0.0 into 0.0.
            "score": signs.get(tool, 1) * score + 0.0 if math.isfinite(score) else None,
        }


def comments(actor: Actor, round: Round) -> Tidy:
    item = EVALUATIONS[round.protocol.method].item
    rows = ({item: label, "seat": seat, "comment": text} for label, seat, text in comments_of(actor, round))
    return tidy(round, f"{item} seat comment", rows)
