"""The first page of a pilot: the study, both roles and the key at once, then one sheet of codes."""

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from blindpanel.accounts import second_factor, spare_codes
from blindpanel.errors import Forbidden
from blindpanel.studies import membership
from blindpanel.web.pages import form_page, signed_in
from deidentify.keys import custody
from deidentify.views.forms import NewPassphraseForm
from deidentify.views.unlocking import stay_unlocked


class PilotForm(NewPassphraseForm):
    name = forms.CharField(
        label="Name of the study",
        max_length=120,
        help_text="Raters see it, so leave out any tool's or employee's name.",
    )
    field_order = ["name"]


def start(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not user.may_start_studies:
        raise Forbidden(membership.MAY_NOT_START)

    def submit(name: str, new_passphrase: str) -> HttpResponse:
        first = custody.FirstSecrets(user, new_passphrase)
        with transaction.atomic():
            actor = membership.start_study(user, name=name)
            membership.become_custodian(actor)
            recovery_code = custody.create_key_under(actor, first)
        request.actor = actor  # type: ignore[attr-defined]
        stay_unlocked(request, actor, new_passphrase)

        spares = second_factor.codes_for_sheet(request)
        sheet = [f"Recovery code of the study “{name}”: {recovery_code}"]
        if spares:
            sheet.append(f"Spare sign-in codes of {user.email}: {' '.join(spares)}")
        context = {
            "recovery_code": recovery_code,
            "spare_codes": spares,
            "codes_left": spare_codes.left(user),
            "sheet": "\r\n\r\n".join(sheet),
        }
        return render(request, "evaluation/pilot/codes.html", context)

    page = {"title": "Start a guided pilot", "button": "Start the pilot", "template": "evaluation/pilot/start.html"}
    return form_page(request, PilotForm, submit, back="/", initial={"name": "Pilot"}, **page)
