"""The reasons that raters ticked after a yes, counted for a tool's list, any band and the controls."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.presentation.blocks import Grid, Section
from evaluation.presentation.numbers import whole
from evaluation.results.sheet import Sheet
from evaluation.shapes.json import IfPresent
from panel.core.answers import Answer


@dataclass(frozen=True)
class ArmAnswers:
    # The people whom at least one rater judged.
    judged: int
    # The panel's answers of yes, and those of them with at least one reason.
    yes_answers: int
    with_reasons: int


@dataclass(frozen=True)
class Ticks:
    # The people for whom anyone ticked the reason, and how often it was ticked.
    people: int
    ticks: int


@dataclass(frozen=True)
class ReasonCount:
    reason_name: str
    flagged: Ticks
    controls: Ticks
    band: IfPresent[Ticks] = None


@dataclass(frozen=True)
class ReasonTally:
    flagged: ArmAnswers
    controls: ArmAnswers
    # In the protocol's order.
    by_reason: list[ReasonCount]
    band: IfPresent[ArmAnswers] = None


def tally_reasons(
    sheet: Sheet, flagged: Sequence[str], controls: Sequence[str], band: Sequence[str] = ()
) -> ReasonTally | None:
    """None if the protocol lists no reasons. Repeats and the adjudicator are left out, as from the votes."""
    names = sheet.record.protocol.reasons
    if not names:
        return None
    of_flagged = [sheet.answers(label) for label in flagged]
    of_controls = [sheet.answers(label) for label in controls]
    of_band = [sheet.answers(label) for label in band]
    by_reason = []
    for place, name in enumerate(names):
        in_band = _ticks(of_band, place) if band else None
        by_reason.append(ReasonCount(name, _ticks(of_flagged, place), _ticks(of_controls, place), in_band))
    return ReasonTally(_answers(of_flagged), _answers(of_controls), by_reason, _answers(of_band) if band else None)


def _answers(by_person: list[Sequence[Answer]]) -> ArmAnswers:
    judged = yes_answers = with_reasons = 0
    for answers in by_person:
        judged += any(answer.judged for answer in answers)
        yes_answers += sum(bool(answer.of_interest) for answer in answers)
        with_reasons += sum(bool(answer.reasons) for answer in answers)
    return ArmAnswers(judged, yes_answers, with_reasons)


def _ticks(by_person: list[Sequence[Answer]], place: int) -> Ticks:
    people = ticks = 0
    for answers in by_person:
        ticked = sum(place in answer.reasons for answer in answers)
        people += ticked > 0
        ticks += ticked
    return Ticks(people, ticks)


def reasons_section(tally: ReasonTally) -> Section:
    title, arms = "What the experts saw", [arm for arm in (tally.flagged, tally.band, tally.controls) if arm]
    given, possible = sum(arm.with_reasons for arm in arms), sum(arm.yes_answers for arm in arms)
    if not given:
        return Section(title, "After a yes, raters could tick their reasons. Nobody ticked any.")
    lead = f"After a yes, raters could tick their reasons. They did so for {given:,} of {possible:,} answers of yes."
    rows = []
    for count in sorted(tally.by_reason, key=lambda count: -count.flagged.people):
        row = [count.reason_name]
        counted = [ticks for ticks in (count.flagged, count.band, count.controls) if ticks]
        for ticked, arm in zip(counted, arms, strict=True):
            row += [f"{ticked.people:,} of {arm.judged:,}", whole(ticked.ticks)]
        rows.append(row)
    header = ["Reason", "People picked by the tool", "Ticks for them", "People picked at random", "Ticks for those"]
    if tally.band:
        header[3:3] = ["People from the next ranks", "Ticks there"]
    reading = (
        "A person counts if any rater ticked the reason for them, and can count under several. Among those picked "
        "at random, a reason points to what the tool may miss. Ticking was optional, so more may have been seen."
    )
    return Section(title, lead, grids=[Grid("Reasons for a yes", header, rows, reading)])
