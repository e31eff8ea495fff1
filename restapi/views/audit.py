"""The audit trail, receipts and witnessing."""

from typing import Any

from rest_framework.serializers import CharField, ChoiceField, DateField, DateTimeField, DictField, IntegerField

from blindpanel.audit.words import WORDS
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.web.pages import download
from evaluation.bundle.auditing import BUT_ANSWERS, audit_entries, chain_state, receipt_of, whole_trail
from evaluation.views.auditor import WitnessForm
from panel.models import Round, State
from panel.rounds import actions
from restapi.endpoint import PAGING, endpoint
from restapi.serializers import fields_of, gives, identifier, takes

Filters = takes(
    "Filters",
    **PAGING,
    action=ChoiceField([(BUT_ANSWERS, "Any but saved answers"), *WORDS.items()], required=False),
    round=identifier(required=False),
    person=identifier(required=False, help_text="A member's `user`."),
    since=DateField(required=False),
    until=DateField(required=False),
)
AuditEntry = gives(
    "AuditEntry",
    number=IntegerField(),
    time=DateTimeField(),
    actor=IntegerField(source="actor_id", allow_null=True, help_text="A `user`, or null for a command on the host."),
    action=CharField(),
    data=DictField(),
    previous=CharField(),
    hash=CharField(),
)
Extent = takes(
    "Extent", latest=IntegerField(min_value=1, required=False, help_text="Check only so many of the latest entries.")
)
Chain = gives(
    "Chain",
    entries=IntegerField(),
    head=CharField(),
    fault=CharField(help_text="The first thing that was found wrong with it; empty if nothing was."),
    checked=IntegerField(help_text="How many entries were checked. Only all of them show that it is whole."),
)
Receipt = gives(
    "Receipt",
    format=IntegerField(),
    study=CharField(),
    round=IntegerField(),
    taken_at=CharField(),
    digests=DictField(child=CharField()),
    chain=gives("ChainHead", number=IntegerField(), hash=CharField())(),
)


@endpoint(Can.SEE_AUDIT, filters=Filters, lists=AuditEntry)
def list_audit_entries(actor: Actor, **filters: Any) -> Any:
    """List the audit trail, oldest first, each entry as it is hashed."""
    return audit_entries(actor, **filters)


@endpoint(Can.SEE_AUDIT, filters=Extent, gives=Chain)
def check_chain(actor: Actor, latest: int | None = None) -> Any:
    """Recompute the audit trail's chain of hashes."""
    return chain_state(actor, latest=latest)


@endpoint(Can.SEE_AUDIT, files=["application/jsonl"])
def download_chain(actor: Actor) -> Any:
    """Download the whole audit trail."""
    return download(whole_trail(actor), f"audit-{actor.study.pk}.jsonl", "application/jsonl")


@endpoint(Can.FOLLOW, gives=Receipt)
def get_receipt(actor: Actor, round: Round, taken_at: str) -> Any:
    """Get the receipt taken at `freeze` or at `close`.

    Save it as it is, for `verify --receipt`.
    """
    return receipt_of(actor, round, taken_at)


@endpoint(Can.WITNESS, State.FROZEN, takes=takes("Phrase", **fields_of(WitnessForm, but=("kept",))))
def witness(actor: Actor, round: Round, phrase: str) -> None:
    """Add your phrase to the draw.

    Keep the receipt first, outside this site.
    """
    actions.witness(actor, round, phrase=phrase)
