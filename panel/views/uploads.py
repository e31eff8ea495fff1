"""Loading a file: choose it, see what was understood, confirm. Between the steps it is stashed."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from blindpanel.errors import BadInput, Question, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import alone
from blindpanel.studies.roles import Can
from blindpanel.tables import Table
from blindpanel.tables.sheets import WhichSheet
from blindpanel.web.pages import done, form_page, study_view
from deidentify.keys.identity import IdentityKey
from deidentify.roster.directory import population_codes
from deidentify.views.forms import require_roster
from deidentify.views.unlocking import key_for
from panel.models import Round, State
from panel.studies import tools
from panel.uploads.base import Option, Options, Upload, by_code
from panel.uploads.forms import FileForm, offered_options, options_form, posted_options
from panel.uploads.groups import GroupsUpload
from panel.uploads.outcomes import OutcomesUpload
from panel.uploads.roster import RosterUpload
from panel.uploads.scenarios import ScenariosUpload
from panel.uploads.scores import ScoredRosterUpload, ScoresUpload
from panel.uploads.waiting import Glimpse, Preview, WaitingFile
from panel.views import fingerprint, round_view

ROWS_SHOWN = 5
LINES_SHOWN = 200


@study_view(Can.HOLD_KEY)
def roster(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _upload_page(request, RosterUpload(actor))


@study_view(Can.FOLLOW)
def scores(request: HttpRequest, actor: Actor, tool_id: int) -> HttpResponse:
    return _upload_page(request, ScoresUpload(actor, tools.find_tool(actor, tool_id)))


@study_view(Can.HOLD_KEY)
def scored_roster(request: HttpRequest, actor: Actor, tool_id: int) -> HttpResponse:
    return _upload_page(request, ScoredRosterUpload(actor, tools.find_tool(actor, tool_id)))


@study_view(Can.HOLD_KEY)
def outcomes(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _upload_page(request, OutcomesUpload(actor))


@study_view(Can.HOLD_KEY)
def groups(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _upload_page(request, GroupsUpload(actor))


@round_view(Can.MANAGE, State.DRAFT)
def scenarios(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    return _upload_page(request, ScenariosUpload(actor, round))


def _upload_page(request: HttpRequest, upload: Upload[Any]) -> HttpResponse:
    study, waiting = upload.actor.study, WaitingFile(upload, request.path, request.POST.get("ticket", ""))

    def first_look(file: UploadedFile) -> HttpResponse:
        key = _key_at("read", request, upload)
        with file:
            data = file.read()
        table = _table(upload, data)
        waiting.put(data)
        return _read(request, upload, waiting, table, key)

    if waiting.ticket:
        return _go_on(request, upload, waiting)
    if upload.key_step == "read":
        require_roster(upload.actor)
    elif isinstance(upload, ScoresUpload):
        population_codes(study)
    page: dict[str, Any] = {"title": upload.title, "lead": upload.lead, "back": reverse("data", args=[study.pk])}
    return form_page(request, FileForm, first_look, button="Preview", samples=upload.sample_files, **page)


def _go_on(request: HttpRequest, upload: Upload[Any], waiting: WaitingFile) -> HttpResponse:
    sheet = request.POST.get("sheet") or None

    def read_again(key: IdentityKey | None) -> HttpResponse:
        data = waiting.data()
        key = key or _key_at("read", request, upload)
        return _read(request, upload, waiting, _table(upload, data, sheet), key)

    if "confirm" not in request.POST:
        return read_again(None)
    key = _key_at("store", request, upload)
    # So the population stays as it was checked, and a file that two tabs confirm is loaded once.
    with alone(upload.actor.study):
        seen = _seen(upload.people_stamp(), sheet, posted_options(upload.options, request.POST))
        if request.POST.get("seen") == seen and (preview := waiting.kept(seen)):
            return _confirm(request, upload, waiting, preview, key)
        return read_again(key)


def _key_at(step: str, request: HttpRequest, upload: Upload[Any]) -> IdentityKey | None:
    return key_for(request, upload.actor, to=upload.key_use) if upload.key_step == step else None


def _table(upload: Upload[Any], data: bytes, sheet: str | None = None) -> Table | WhichSheet:
    """Or the question of which sheet to read."""
    try:
        return upload.table(data, sheet)
    except WhichSheet as question:
        return question


def _seen(people_stamp: object, sheet: str | None, options: Options) -> str:
    """What a preview of a file depends on: whom it was matched with, and then the choices."""
    choices = {name: options[name] for name in sorted(options) if options[name] is not None}
    return f"{fingerprint(people_stamp)}.{fingerprint([sheet, choices])}"


def _read(
    request: HttpRequest, upload: Upload[Any], waiting: WaitingFile, table: Table | WhichSheet, key: IdentityKey | None
) -> HttpResponse:
    if isinstance(table, WhichSheet):
        form = options_form({"sheet": Option("Sheet", "choice", table.names)}, [], {})
        context = {"title": upload.title, "ticket": waiting.ticket, "question": table, "form": form}
        return render(request, "panel/upload.html", context)

    # The stamp is taken first, so that a change in between counts as a change.
    stamp, people = upload.people_stamp(), upload.people(key)
    chosen = posted_options(upload.options, request.POST)
    try:
        reading, understood = upload.read(table, people, chosen)
    except Question as question:
        return _page(request, upload, waiting, _glimpse(upload, table, chosen), chosen, question=question)
    except (BadInput, WrongState) as problem:
        return _page(request, upload, waiting, _glimpse(upload, table, chosen), chosen, problem=problem)

    seen = _seen(stamp, table.sheet, understood.options)
    preview = Preview(seen, _glimpse(upload, table, understood.options), understood, reading, people.codes)
    waiting.keep(preview)
    if "confirm" not in request.POST:
        return _show(request, upload, waiting, preview)
    # What is stored is what was previewed: after any change, the user first sees the new counts.
    if request.POST.get("seen") == seen:
        return _confirm(request, upload, waiting, preview, key)
    same_people = request.POST.get("seen", "").startswith(fingerprint(stamp))
    return _show(request, upload, waiting, preview, changed="choices" if same_people else "people")


def _confirm(
    request: HttpRequest, upload: Upload[Any], waiting: WaitingFile, preview: Preview[Any], key: IdentityKey | None
) -> HttpResponse:
    try:
        losses = upload.losses(preview.reading, key)
        if losses and request.POST["confirm"] != fingerprint(losses):
            return _show(request, upload, waiting, preview, losses=losses, losses_seen=fingerprint(losses))
        upload.store(preview.reading, by_code(preview.codes), preview.understood.options, key)
    except (BadInput, WrongState) as problem:
        return _show(request, upload, waiting, preview, problem=problem)
    waiting.discard()
    return done(request, f"The file is loaded. {preview.understood.summary()}", upload.actor.study)


def _glimpse(upload: Upload[Any], table: Table, chosen: Options) -> Glimpse:
    return Glimpse(len(table), table.header, table.sheet, table.not_read(), upload.sample(table, chosen, ROWS_SHOWN))


def _show(
    request: HttpRequest, upload: Upload[Any], waiting: WaitingFile, preview: Preview[Any], **context: Any
) -> HttpResponse:
    context |= {"understood": preview.understood, "seen": preview.seen}
    return _page(request, upload, waiting, preview.glimpse, preview.understood.options, **context)


def _page(
    request: HttpRequest,
    upload: Upload[Any],
    waiting: WaitingFile,
    glimpse: Glimpse,
    chosen: dict[str, Any],
    **context: Any,
) -> HttpResponse:
    asked = context["question"].option if "question" in context else None
    context |= {
        "title": upload.title,
        "ticket": waiting.ticket,
        "table": glimpse,
        "header": list(glimpse.sample),
        "rows": list(zip(*glimpse.sample.values(), strict=True)),
        "form": options_form(offered_options(upload.options, chosen, asked), glimpse.header, chosen),
        "left_out_are": upload.left_out_are,
        "lines_shown": LINES_SHOWN,
    }
    return render(request, "panel/upload.html", context, status=BadInput.status if "problem" in context else 200)
