"""Every way in which a round, or its study, departed from the ideal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Count

from blindpanel import audit
from blindpanel.audit.words import WORDS
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.decoding import requests_of
from evaluation.findings import results_to_show
from evaluation.methods import EVALUATIONS, read_result
from evaluation.presentation.blocks import Grid, Section
from evaluation.presentation.numbers import counted, people
from evaluation.presentation.unsettled import describe_unsettled
from evaluation.report.description import Part, day
from evaluation.shapes.rounds import RoundResult
from panel.cases.preparation import Preparation, preparation_of
from panel.core.protocol_words import period
from panel.models import Round, State
from panel.rounds import closed, documents


@dataclass(frozen=True)
class Departure:
    name: str
    # What happened, a line for each occurrence; empty if it did not.
    what: str
    why_it_matters: str


def departures_of(actor: Actor, round: Round) -> list[Departure]:
    """All that was looked for, found or not. Those of the study are as they stand today."""
    closed.require_closed(actor, round, Can.SEE_REPORT)
    _, result = read_result(results_to_show(actor, round))
    of_people = _of_people(round, result) if round.protocol.draws_people else []
    return [*_of_the_draw(round), *of_people, *_of_the_panel(round, result), *_of_the_study(round)]


def departures_part(departures: Sequence[Departure]) -> Part:
    rows = [[one.name, one.what, one.why_it_matters] for one in departures if one.what]
    absent = "; ".join(one.name.lower() for one in departures if not one.what)
    checked = f"Looked for and not found: {absent}." if absent else ""
    lead = "The software compiles this list from the study's records. No member can edit it."
    if not rows:
        return Part(Section("Departures", f"{lead} {checked}"))
    grid = Grid("Departures from the ideal study", ["Departure", "What happened", "Why it matters"], rows, checked)
    return Part(Section("Departures", lead, grids=[grid]))


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(lines)


def _of_the_draw(round: Round) -> list[Departure]:
    study = round.study
    stages = {entry.data["round"]: entry.data["state"] for entry in study.audit_trail.filter(action="round.abandoned")}
    abandoned = (
        f"{other}, at the {stages[other.number]} stage, on {day(other.ended_at)}: “{other.abandon_reason}”"
        for other in study.rounds.filter(state=State.ABANDONED)
    )
    unfinished = study.rounds.filter(state__in=[State.DRAWN, State.OPEN])
    reason = round.unwitnessed_reason.strip()
    unwitnessed = f"The admin's reason: “{reason}”" if reason else "The study had no auditor at the draw."
    return [
        Departure("Abandoned rounds", _lines(abandoned), "Drawing until the answer pleases would flatter a tool."),
        Departure(
            "Other rounds drawn but not closed",
            _lines(f"{other} is {other.state}." for other in unfinished),
            "A round left unfinished could hide a result, as an abandoned one could.",
        ),
        Departure(
            "Unwitnessed draw",
            "" if round.phrase else unwitnessed,
            "Nobody independent added to the seed, so the draw rests on trust in the site's operator.",
        ),
    ]


def _of_people(round: Round, result: RoundResult) -> list[Departure]:
    protocol, prepared = round.protocol, preparation_of(round)
    recusals = sum(group.recognised for group in result.flow.values())
    return [
        Departure(
            "Collection period under 12 months",
            f"{period(protocol)}." if protocol.short_collection else "",
            "A short period can miss slow or seasonal behaviour.",
        ),
        Departure(
            "A custodian loaded the scores",
            "The scores came by personal ID, through a custodian." if round.custodian_loaded_scores else "",
            "A custodian prepares the cases, and one who has seen the scores can infer the arms.",
        ),
        Departure(
            "Custodians' edits",
            f"{counted(prepared.edits, 'edit')} to case material." if prepared.edits else "",
            "An edit can make a case look more or less concerning.",
        ),
        *_of_the_fields(prepared),
        Departure(
            "Named review",
            "Raters knew whom they were judging." if protocol.named_review else "",
            "What they knew of a person, or saw in their own systems, could reveal the arm or sway them.",
        ),
        Departure(
            "People also seen in an earlier round",
            _seen_before(round),
            "Tools tend to flag the same people, so a rater who remembers a case can guess its arm.",
        ),
        Departure(
            "Recusals",
            f"{counted(recusals, 'answer')} of “I recognise this person”." if recusals else "",
            "Those answers do not count. They show that redaction did not hide everyone.",
        ),
    ]


def _of_the_fields(prepared: Preparation) -> list[Departure]:
    withheld = [f"“{field}”, by a custodian." for field in prepared.withheld]
    kept, traits = [], []
    for leak in prepared.findings:
        field, wording = leak.field, leak.wording
        if field not in prepared.kept:
            withheld.append(f"“{field}”, by the blinding check. {wording}")
            continue
        # A finding about the material as a whole has no field.
        name = f"“{field}”. " if field else ""
        line = f"{name}{wording} The admin's reason: “{prepared.kept[field]}”"
        if field in prepared.leaks:
            kept.append(line)
        if field in prepared.traits:
            traits.append(line)
    return [
        Departure("Fields withheld", _lines(withheld), "The panel judged without them."),
        Departure(
            "Shown despite the blinding check",
            _lines(kept),
            "Raters may have been able to tell the arms apart, which would flatter the tool.",
        ),
        Departure("Protected traits shown", _lines(traits), "They could have swayed the raters unfairly."),
    ]


def _seen_before(round: Round) -> str:
    """Totals only: the other round may still be open, or abandoned, and its arms are nobody's to see."""
    earlier = round.study.rounds.filter(opened_at__lt=round.ended_at).exclude(pk=round.pk)
    if not earlier:
        return ""
    drawn = set(documents.draw_of(round).codes.values())
    shared = {other: len(drawn.intersection(documents.draw_of(other).codes.values())) for other in earlier}
    return _lines(f"{count:,} of the {people(len(drawn))} also in {other}." for other, count in shared.items() if count)


def _of_the_panel(round: Round, result: RoundResult) -> list[Departure]:
    entries = round.study.audit_trail.filter(action="round.seat_released", data__round=round.number)
    released = []
    for entry in entries:
        line = f"{entry.data['seat']} was released on {day(entry.time)}, with {entry.data['unanswered']:,} unanswered."
        if lapsed := entry.data.get("lapsed_repeats"):
            line += f" Nobody took over {counted(lapsed, 'repeated case')}, whose first showing they had answered."
        released.append(line)
    groups = result.flow.values()
    drawn = counted(sum(group.drawn for group in groups), EVALUATIONS[round.protocol.method].item)
    unjudged = sum(group.no_verdict for group in groups) - result.not_reached
    adjudicated, tied = sum(group.adjudicated for group in groups), sum(group.tied for group in groups)
    return [
        Departure(
            "Replaced raters", _lines(released), "Their answers stand, but the panel is not the one first seated."
        ),
        Departure(
            "Adjudications",
            f"An adjudicator settled {adjudicated:,} of {counted(tied, 'tied case')}." if adjudicated else "",
            "Each of those verdicts turns on one person.",
        ),
        Departure(
            "Unsettled cases",
            describe_unsettled(result.finding, EVALUATIONS[round.protocol.method].item),
            "The finding counts each one both for the tool and against it, which makes it less exact.",
        ),
        Departure(
            "Cases that nobody judged",
            f"{unjudged:,} of the {drawn}." if unjudged else "",
            "They may differ from the rest.",
        ),
    ]


def _of_the_study(round: Round) -> list[Departure]:
    study = round.study
    combined = study.members.order_by().values("user").annotate(roles=Count("role", distinct=True)).filter(roles__gt=1)
    both = combined.count()
    return [
        Departure(
            "Combined roles",
            f"{people(both)} {'is or was' if both == 1 else 'are or were'} both admin and custodian." if both else "",
            "One person could both run the round and learn who is in it.",
        ),
        Departure("Account resets", _resets(round), "Whoever resets a sign-in could act as that member."),
        Departure("Decodes", _decodes(round), "A decode links a named person to the panel's opinion of them."),
    ]


def _decodes(round: Round) -> str:
    steps = defaultdict(list)
    for entry in audit.entries_of(round.study, [action for action in WORDS if action.startswith("decode.")]):
        steps[entry.data["request"]].append(f"{entry.action.removeprefix('decode.')} {day(entry.time)}")
    lines = []
    for request in requests_of(round.study):
        # Lapsing is nobody's act, so the audit trail has no entry for it.
        lapsed = ["expired unused"] if request.standing == request.State.EXPIRED else []
        lines.append(f"{request}, for {people(request.people)}: {', '.join([*steps[request.number], *lapsed])}.")
    return _lines(lines)


def _resets(round: Round) -> str:
    lines = []
    for entry in round.study.audit_trail.filter(action="account.reset"):
        roles = sorted(set(round.study.members.filter(user=entry.data["user"]).values_list("role", flat=True)))
        lines.append(f"{day(entry.time)}: a member's sign-in ({' and '.join(roles)}).")
    return _lines(lines)
