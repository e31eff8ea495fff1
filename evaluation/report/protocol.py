"""The frozen protocol in words, with the receipts that bind the round to it."""

from typing import Any, cast

from blindpanel import audit
from evaluation.presentation.blocks import Section
from evaluation.report.description import Facts, Part, day
from panel.core.protocol_words import describe
from panel.models import Round

DIGESTS = {"protocol": "Protocol", "population": "Population", "scores": "Scores", "seed": "Commitment to the seed"}
STEPS = {
    "round.frozen": "Frozen",
    "round.witnessed": "Witnessed by an auditor",
    "round.drawn": "Drawn",
    "round.opened": "Opened to raters",
    "round.closed": "Closed",
}
Receipt = dict[str, Any]


def protocol_part(round: Round) -> Part:
    lead = "All of this was fixed before the draw, so none of it could be chosen to suit the result."
    return Part(Section("The frozen protocol", lead), protocol_facts(round))


def protocol_facts(round: Round) -> list[Facts]:
    return [Facts("Design", describe(round.protocol)), _dates(round), _receipts(round)]


def _dates(round: Round) -> Facts:
    entries = audit.entries_of(round.study, STEPS).filter(data__round=round.number)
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
