"""Making a coded copy. Between the steps the file and its copy are stashed, and the page carries the tickets."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from blindpanel.errors import BadInput, Question, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.web import stash
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import download, form_page, study_view
from deidentify.coded_copies.copying import CodedCopy, make_coded_copy
from deidentify.coded_copies.treatments import Treatment
from deidentify.keys.identity import IdentityKey
from deidentify.views.forms import require_roster
from deidentify.views.unlocking import key_for
from panel.cases.words import change_words
from panel.uploads.forms import FileForm

TITLE = "Make a coded copy"
WAIT = timedelta(minutes=30)
LINES_SHOWN = 500
WORDS_SHOWN = 200
SINGLE = ["sheet", "id_column"]
SEVERAL = ["people_columns", "keep_columns", "drop_columns"]
FATES = {
    Treatment.DROP: "Left out",
    Treatment.PEOPLE: "People become their codes",
    Treatment.NUMBERS: "Numbers stay as they are",
    Treatment.TEXT: "Kept, with names and identifiers hidden",
}


@study_view(Can.HOLD_KEY)
def coded_copy(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_roster(actor)
    if "copy_ticket" in request.POST:
        return _download(request, actor)
    if "ticket" in request.POST:
        return _again(request, actor)

    def submit(file: Any) -> HttpResponse:
        return _make(request, actor, key_for(request, actor, to="coded_copy"), file.read(), {})

    lead = (
        "For the model team or a vendor: the same file with codes in place of people. "
        "An analyst can then load scores by code, and never sees an identity."
    )
    back = reverse("data", args=[actor.study.pk])
    return form_page(request, FileForm, submit, title=TITLE, lead=lead, button="Make the copy", back=back)


def _make(request: HttpRequest, actor: Actor, key: IdentityKey, data: bytes, options: dict[str, Any]) -> HttpResponse:
    if words := request.POST.getlist("restore"):
        change_words(actor, key, restore=words)
    try:
        context = _summary(actor, make_coded_copy(actor, key, data, **options))
    except Question as question:
        context = {"question": question, "several": question.option in SEVERAL}
        options = {name: value for name, value in options.items() if name != question.option}
    ticket = request.POST.get("ticket") or _hold(actor, "file", data)
    return _step(request, ConfirmForm(), options, ticket=ticket, **context)


def _again(request: HttpRequest, actor: Actor) -> HttpResponse:
    posted, form = request.POST, ConfirmForm(request.POST)
    key = key_for(request, actor, to="coded_copy")
    data = _fetch(actor, "file", posted["ticket"])
    if "old_ticket" in posted:
        with suppress(BadInput):
            _take(actor, "copy", posted["old_ticket"])
    options: dict[str, Any] = {name: posted[name] for name in SINGLE if name in posted}
    options |= {name: posted.getlist(name) for name in SEVERAL if name in posted}
    # The summary's menus: a column that was changed moves to that option.
    for option, _, column in (choice.partition(":") for choice in posted.getlist("change")):
        if option in SEVERAL:
            options |= {
                name: [other for other in options[name] if other != column] for name in SEVERAL if name in options
            }
            options.setdefault(option, []).append(column)
    try:
        return _make(request, actor, key, data, options)
    except (BadInput, WrongState) as problem:
        form.add_error(None, str(problem))
    return _step(request, form, options, ticket=posted["ticket"])


def _download(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The file with the names goes at once. The copy waits out its time, in case the download is asked for twice."""
    data = _fetch(actor, "copy", request.POST["copy_ticket"])
    with suppress(BadInput):
        _take(actor, "file", request.POST.get("ticket", ""))
    return download(data, "coded-copy.csv", "text/csv")


def _step(request: HttpRequest, form: forms.Form, options: dict[str, Any], **context: Any) -> HttpResponse:
    """Settled options travel in hidden fields. An empty value stands for a list that was settled as empty."""
    carried = [
        (name, each) for name, value in options.items() for each in ([value] if name in SINGLE else value or [""])
    ]
    context |= {"title": TITLE, "form": form, "carried": carried}
    return render(request, "panel/coded_copy.html", context, status=400 if form.errors else 200)


def _summary(actor: Actor, copy: CodedCopy) -> dict[str, Any]:
    return {
        "copy": copy,
        "copy_ticket": _hold(actor, "copy", copy.data),
        "fates": [(name, FATES[fate], copy.traits.get(name)) for name, fate in copy.treatments.items()],
        "suspects": copy.suspects[:WORDS_SHOWN],
        "lines": copy.left_out[:LINES_SHOWN],
        "more_lines": len(copy.left_out[LINES_SHOWN:]),
    }


def _hold(actor: Actor, what: str, data: bytes) -> str:
    return stash.put(data, study=actor.study, purpose=f"coded-copy/{what}/{actor.user.pk}", lasting=WAIT)


def _fetch(actor: Actor, what: str, ticket: str) -> bytes:
    return stash.fetch(ticket, study=actor.study, purpose=f"coded-copy/{what}/{actor.user.pk}")


def _take(actor: Actor, what: str, ticket: str) -> bytes:
    data = _fetch(actor, what, ticket)
    stash.discard(ticket)
    return data
