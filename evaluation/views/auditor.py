"""The auditor's pages: the audit trail, receipts, witnessing a draw, and the bundle."""

from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from blindpanel import audit
from blindpanel.audit.words import WORDS
from blindpanel.errors import BadInput
from blindpanel.models import AuditEntry, User
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.tables import write_csv
from blindpanel.web.forms import ConfirmForm, DateField
from blindpanel.web.pages import done, download, form_page, study_view
from evaluation.bundle import build_bundle, bundle_name
from evaluation.bundle.auditing import BUT_ANSWERS, audit_entries, chain_state, receipt_of, whole_trail
from evaluation.bundle.writing import json_file
from panel.models import Round, State
from panel.rounds import actions
from panel.views import round_view

PAGE_SIZE = 50
# A view checks this many of the latest entries, and those that it shows. The rest are checked on request.
CHECKED_AT_EACH_VIEW = 2000
DIGEST_LENGTH = 64
# For an entry without an account behind it.
HOST = "A command on the host"


class FilterForm(forms.Form):
    action = forms.ChoiceField(required=False)
    round = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    person = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    since = DateField(required=False, label="From")
    until = DateField(required=False, label="To")

    def __init__(self, request: HttpRequest, actor: Actor) -> None:
        super().__init__(request.GET)
        # Whoever saved an answer had joined before, so those entries need not be read.
        others = audit.entries_of(actor.study, WORDS.keys() - {"rating.saved"})
        people = User.objects.filter(pk__in=others.values("actor")).order_by("name")
        actions = sorted(WORDS.items(), key=lambda action: action[1])
        choices: dict[str, Iterable[tuple[object, str]]] = {
            "action": [(BUT_ANSWERS, "Any but saved answers"), *actions],
            "round": [(round.number, str(round)) for round in actor.study.rounds.all()],
            "person": people.values_list("pk", "name"),
        }
        for name, offered in choices.items():
            cast(forms.ChoiceField, self.fields[name]).choices = [("", "Any"), *offered]


class WitnessForm(forms.Form):
    kept = forms.BooleanField(label="I have kept the receipt, outside this site")
    phrase = forms.CharField(
        max_length=200,
        widget=forms.TextInput(attrs={"autocomplete": "off"}),
        help_text="A few words that nobody could foresee. Note them down. Others will see them, so name nobody.",
    )


@study_view(Can.SEE_AUDIT)
@require_safe
def trail(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = FilterForm(request, actor)
    entries = audit_entries(actor, **form.cleaned_data) if form.is_valid() else AuditEntry.objects.none()
    page = Paginator(entries.select_related("actor").reverse(), PAGE_SIZE).get_page(request.GET.get("page"))
    names = {member.user_id: member.name for member in actor.study.members.select_related("user") if member.user_id}
    latest = None if request.GET.get("check") == "all" else CHECKED_AT_EACH_VIEW
    chain = chain_state(actor, latest=latest, also=[entry.number for entry in page])
    context = {"form": form, "page": page, "rows": [_row(entry, names) for entry in page], "chain": chain}
    return render(request, "evaluation/audit.html", context, status=BadInput.status if form.errors else 200)


@study_view(Can.SEE_AUDIT)
@require_safe
def trail_table(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = FilterForm(request, actor)
    if not form.is_valid():
        raise BadInput("One of the filters is not valid. Choose it again on the audit trail's page.")
    rows = (
        [
            entry.number,
            audit.as_json(entry)["time"],
            entry.actor or HOST,
            entry.action,
            WORDS.get(entry.action, ""),
            entry.data.get("round"),
            "; ".join(f"{name}={value}" for name, value in entry.data.items() if name != "round"),
            entry.hash,
        ]
        for entry in audit_entries(actor, **form.cleaned_data).select_related("actor").iterator()
    )
    header = ["number", "time", "person", "action", "wording", "round", "details", "hash"]
    return download(write_csv(header, rows), "audit-trail.csv", "text/csv; charset=utf-8")


@study_view(Can.SEE_AUDIT)
@require_safe
def trail_chain(request: HttpRequest, actor: Actor) -> HttpResponse:
    return download(whole_trail(actor), f"audit-{actor.study.pk}.jsonl", "application/jsonl")


@round_view(Can.FOLLOW)
@require_safe
def receipt(request: HttpRequest, actor: Actor, round: Round, taken_at: str) -> HttpResponse:
    return render(request, "evaluation/receipt.html", {"round": round, "receipt": receipt_of(actor, round, taken_at)})


@round_view(Can.FOLLOW)
@require_safe
def receipt_file(request: HttpRequest, actor: Actor, round: Round, taken_at: str) -> HttpResponse:
    kept = json_file(receipt_of(actor, round, taken_at))
    return download(kept, f"round-{round.number}-{taken_at}-receipt.json", "application/json")


@round_view(Can.WITNESS, State.FROZEN)
def witness(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    def submit(kept: bool, phrase: str) -> HttpResponse:
        actions.witness(actor, round, phrase=phrase)
        return done(request, "Your phrase is in. The admin can now make the draw.", round)

    actions.require_unwitnessed(round)
    return form_page(
        request,
        WitnessForm,
        submit,
        title=f"Witness the draw of {round}",
        lead="The round is locked, and the phrase that you type now is mixed into its draw. So nobody can "
        "choose who is drawn: neither the people who run the study, nor you.",
        button="Add my phrase",
        template="evaluation/witness.html",
        back=round.get_absolute_url(),
        round=round,
        receipt=receipt_of(actor, round, "freeze"),
    )


@round_view(Can.SEE_REPORT, State.CLOSED)
def bundle(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    """The download is a post, since it goes into the audit trail."""
    return form_page(
        request,
        ConfirmForm,
        lambda: download(build_bundle(actor, round), bundle_name(round), "application/zip"),
        title=f"The bundle of {round}",
        lead="One zip of plain files, from which anyone can replay the draw, the audit trail and every figure "
        "without this site.",
        button="Download the bundle",
        template="evaluation/bundle.html",
        back=round.get_absolute_url(),
        round=round,
        file_name=bundle_name(round),
    )


def _row(entry: AuditEntry, names: dict[int, str]) -> dict[str, Any]:
    details = [
        f"{name.replace('_', ' ')}: {names.get(value, value) if name == 'user' else _shown(value)}"
        for name, value in entry.data.items()
        if name != "round" and value != ""
    ]
    wording = WORDS.get(entry.action, entry.action)
    return {"entry": entry, "person": entry.actor or HOST, "wording": wording, "details": details}


def _shown(value: audit.Datum) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and len(value) == DIGEST_LENGTH:
        return value[:8] + "…"
    return "none" if value is None else str(value)
