"""What an auditor reads: the audit trail, the state of its chain, and a round's receipts."""

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain as concatenated

from django.db.models import QuerySet

from blindpanel import audit
from blindpanel.errors import NotFound, WrongState
from blindpanel.models import AuditEntry, Study
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from evaluation.bundle.contents import Receipt
from evaluation.bundle.trail import breaks
from evaluation.bundle.writing import chain_file
from panel import visibility
from panel.models import Round

# A filter that leaves out the entries which outnumber all others.
BUT_ANSWERS = "but-answers"


@dataclass(frozen=True)
class ChainState:
    entries: int
    head: str
    # The first thing that was found wrong with it, if any.
    fault: str
    # It is known to be whole only if there is no fault, and this is all the entries.
    checked: int


def audit_entries(
    actor: Actor,
    *,
    action: str = "",
    round: int | None = None,
    person: int | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEntry]:
    """Oldest first. No entry holds an arm, a score or an answer, so every state of a round shows the same."""
    actor.require(Can.SEE_AUDIT)
    entries = actor.study.audit_trail.all()
    if action == BUT_ANSWERS:
        entries, action = entries.exclude(action="rating.saved"), ""
    wanted = {
        "action": action,
        "data__round": round,
        "actor": person,
        "time__date__gte": since,
        "time__date__lte": until,
    }
    return entries.filter(**{lookup: value for lookup, value in wanted.items() if value})


def whole_trail(actor: Actor) -> bytes:
    """As audit.jsonl."""
    file = io.BytesIO()
    file.writelines(chain_file(audit.each_as_json(audit_entries(actor))))
    return file.getvalue()


def chain_state(actor: Actor, *, latest: int | None = None, also: Collection[int] = ()) -> ChainState:
    """Recomputes every hash, or only those of so many `latest` entries and those numbered in `also`.

    Either way it looks for each receipt's entry, and for gaps.
    """
    study, (last, head) = actor.study, audit.head(actor.study)
    entries = audit_entries(actor).filter(number__lte=last)
    lost = (
        f"Entry {receipt['chain']['number']:,} is not the one on the {receipt['taken_at']} receipt of {round}."
        for round in study.rounds.all()
        for receipt in (round.freeze_receipt, round.close_receipt)
        if receipt and not study.audit_trail.filter(**receipt["chain"]).exists()
    )
    if latest is None or latest >= last:
        checked, faults = last, breaks(study.pk, audit.each_as_json(entries))
    else:
        earlier = {number for number in also if number <= last - latest}
        checked, faults = latest + len(earlier), _breaks_among(study, entries, last, latest, earlier)
    return ChainState(last, head, next(concatenated(faults, lost), ""), checked)


def _breaks_among(
    study: Study, entries: QuerySet[AuditEntry], last: int, latest: int, earlier: set[int]
) -> Iterator[str]:
    if missing := last - entries.count():
        yield f"Of the {last:,} entries, {missing:,} {'is' if missing == 1 else 'are'} missing."
        return
    with_those_before = earlier | {number - 1 for number in earlier}
    some = {entry["number"]: entry for entry in audit.each_as_json(entries.filter(number__in=with_those_before))}
    for number in sorted(earlier & some.keys()):
        yield from breaks(study.pk, [some[number]], after=some.get(number - 1))
    recent = audit.each_as_json(entries.filter(number__gte=last - latest))
    yield from breaks(study.pk, recent, after=next(recent))


def receipt_of(actor: Actor, round: Round, taken_at: str) -> Receipt:
    actor.require(Can.FOLLOW)
    visibility.require_receipts(actor)
    receipts = {"freeze": round.freeze_receipt, "close": round.close_receipt}
    if taken_at not in receipts:
        raise NotFound("A receipt is taken at freeze or at close.")
    if not (receipt := receipts[taken_at]):
        raise WrongState(f"{round} has no receipt from its {taken_at}, because it has not come that far.")
    return receipt
