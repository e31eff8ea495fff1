"""The frozen protocol in words, with the receipts that bind the round to it."""

from datetime import date
from typing import Any, cast

from evaluation.presentation.blocks import Section
from evaluation.presentation.numbers import decimal, percent, whole
from evaluation.report.description import Facts, Part, counted, day
from panel.models import Round
from panel.protocol import Method, Protocol, Rule, ToolEntry

METHODS = {
    Method.LIST: "List (Method 1): each case is rated alone, the flagged and the controls mixed in random order",
    Method.PAIRS: "Pairs (Method 2): the rater chooses between one flagged person and one control",
    Method.SCENARIOS: "Scenarios: experts rate written scenarios, and models' outputs are compared with their ratings",
}
RULES = {
    Rule.MAJORITY: "Of interest if more than half of those who judged the case said yes",
    Rule.ANY: "Of interest if any rater said yes",
    Rule.ALL: "Of interest if all who judged the case said yes",
    Rule.MEAN: "Of interest if the mean rating is {cut_off:g} or more",
}
UNSCORED = {"lowest": "They rank lowest", "exclude": "They were not analysed, and are left out"}
DIGESTS = {"protocol": "Protocol", "population": "Population", "scores": "Scores", "seed": "Commitment to the seed"}
STEPS = {
    "round.frozen": "Frozen",
    "round.witnessed": "Witnessed by an auditor",
    "round.drawn": "Drawn",
    "round.opened": "Opened to raters",
    "round.closed": "Closed",
}
Rows = list[tuple[str, str]]
Receipt = dict[str, Any]


def protocol_part(round: Round) -> Part:
    lead = "All of this was fixed before the draw, so none of it could be chosen to suit the result."
    return Part(Section("The frozen protocol", lead), protocol_facts(round))


def protocol_facts(round: Round) -> list[Facts]:
    protocol = round.protocol
    groups = [
        Facts("Design", _stated([("Method", METHODS[protocol.method]), *_sample(protocol), *_assumed(protocol)])),
        Facts("Judging", _stated(_judging(protocol))),
        *(Facts(f"Tool: {tool.name}", _stated(_tool(tool))) for tool in protocol.tools),
    ]
    return [*groups, _dates(round), _receipts(round)]


def period(protocol: Protocol) -> str:
    ends = (protocol.collection_start, protocol.collection_end)
    return " to ".join(day(date.fromisoformat(end)) for end in ends) if all(ends) else ""


def _stated(rows: Rows) -> Rows:
    return [(name, text) for name, text in rows if text]


def _sample(protocol: Protocol) -> Rows:
    if not protocol.draws_people:
        return []
    each = " by each tool" * (len(protocol.tools) > 1)
    return [
        ("Size of the organisation", whole(protocol.organisation_size)),
        ("How people were chosen", protocol.selection),
        ("Collection period", period(protocol)),
        ("Flagged", f"The {protocol.flagged:,} ranked highest{each}"),
        ("Controls", f"{protocol.controls:,}, drawn at random from the rest"),
        ("Ties at the cut", "Drawn by lot" * protocol.draw_ties),
    ]


def _assumed(protocol: Protocol) -> Rows:
    if protocol.method == Method.LIST:
        return [
            ("Planned for", f"A ratio of {decimal(protocol.ratio)} at a base rate of {percent(protocol.base_rate)}"),
            ("Savings assume", f"{decimal(protocol.staff)} staff, at {whole(protocol.cost)} each"),
        ]
    return [("Planned for", f"A win rate of {percent(protocol.win_rate)}")] if protocol.draws_people else []


def _judging(protocol: Protocol) -> Rows:
    scale = f"From 0 ({protocol.scale_low}) to 10 ({protocol.scale_high})"
    review = "Named: raters looked people up in their own systems" if protocol.named_review else "Redacted cases"
    per_case = protocol.raters_per_case
    return [
        ("Instructions to raters", protocol.instructions),
        ("Review", review * protocol.draws_people),
        ("Rating scale", scale * (protocol.method != Method.PAIRS)),
        ("Verdict", RULES[protocol.verdict_rule].format(cut_off=protocol.cut_off) * (protocol.method == Method.LIST)),
        ("Raters for each case", whole(per_case) if per_case else "The whole panel"),
        ("Stop at the majority", "A case goes to further raters only while undecided" * protocol.stop_at_majority),
        ("Stop early", "The round may close once an anytime-valid rule finds enough evidence" * protocol.stop_early),
        ("Tied votes", "An adjudicator settles them, blind to arm" * protocol.adjudicate),
        ("Repeats", f"{counted(protocol.repeats, 'case')} shown twice" if protocol.repeats else ""),
    ]


def _tool(tool: ToolEntry) -> Rows:
    direction = "Higher is riskier" if tool.higher_is_riskier else "Lower is riskier"
    return [
        ("Indicators", tool.indicators),
        ("Risk metric", tool.risk_metric),
        ("Scores", direction + ", and they are probabilities" * tool.gives_probabilities),
        ("People without a score", UNSCORED.get(tool.unscored, "")),
    ]


def _dates(round: Round) -> Facts:
    entries = round.study.audit_trail.filter(action__in=STEPS, data__round=round.number)
    rows = [
        (STEPS[one.action], f"{day(one.time)}, {one.time:%H:%M} UTC (audit entry {one.number:,})") for one in entries
    ]
    return Facts("Steps", rows)


def _receipts(round: Round) -> Facts:
    frozen, closed = cast(Receipt, round.freeze_receipt), cast(Receipt, round.close_receipt)
    rows = [
        ("Study", frozen["study"]),
        *((name, frozen["digests"][key]) for key, name in DIGESTS.items()),
        ("Audit chain at freeze", frozen["chain"]["hash"]),
        ("Audit chain at close", closed["chain"]["hash"]),
    ]
    reading = (
        "These SHA-256 digests must match the receipts that the auditor kept. With the round's bundle, "
        "“blindpanel verify” recomputes them, the draw and every figure, offline."
    )
    return Facts("Receipts", rows, reading, digests=True)
