"""Loading case material: send the file, whole or in pieces, see what was understood, confirm."""

import time
from collections.abc import Callable
from typing import IO, Any, cast

from django.core.cache import cache
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from blindpanel.errors import BadInput, Problem, Question, WrongState
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.locking import tidying
from blindpanel.studies.roles import Can
from blindpanel.tables import Table
from blindpanel.tables.sheets import WhichSheet
from blindpanel.tables.unpacking import MAX_LONG_BYTES
from blindpanel.web import stashed_file
from blindpanel.web.extensions import check_extension
from blindpanel.web.pages import done, form_page, study_view
from blindpanel.web.repeats import repeatable
from deidentify.keys.identity import IdentityKey
from deidentify.material import catalogue, naming, placing
from deidentify.views.forms import require_roster
from deidentify.views.unlocking import key_for
from panel.uploads.base import Option, Understood
from panel.uploads.forms import offered_options, options_form, posted_options
from panel.uploads.material import MaterialUpload
from panel.uploads.source_forms import MaterialFileForm, PieceForm, PlaceForm, posted_place
from panel.views import fingerprint
from panel.views.uploads import LINES_SHOWN, ROWS_SHOWN

# A larger file is counted as it is loaded, and not for each preview too.
COUNTED_BYTES = 16 * 2**20
READING = {name: option for name, option in MaterialUpload.options.items() if option.for_reader}


@study_view(Can.HOLD_KEY)
def load_material(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_unshredded(actor.study)
    require_roster(actor)

    def look(file: UploadedFile | None = None) -> HttpResponse:
        key = key_for(request, actor, to=MaterialUpload.key_use)
        if file is None:
            return _preview(request, actor, key, request.POST["ticket"], request.POST.get("file_name"))
        with file:
            ticket = f"{stashed_file.put_whole(actor, file)}.{file.size}"
        return _preview(request, actor, key, ticket, file.name or "")

    page: dict[str, Any] = {"title": MaterialUpload.title, "lead": MaterialUpload.lead}
    if source := _chosen_source(request, actor):
        page["title"] = f"Replace “{source}”" if request.GET.get("earlier") == "replace" else f"Add to “{source}”"
    page |= {"template": "panel/material_file.html", "back": reverse("data", args=[actor.study.pk])}
    return form_page(
        request,
        MaterialFileForm,
        look,
        button="Preview",
        piece=stashed_file.PIECE_BYTES,
        most=MAX_LONG_BYTES,
        samples=MaterialUpload.sample_files,
        **page,
    )


@repeatable
@require_POST
@study_view(Can.HOLD_KEY)
def take_piece(request: HttpRequest, actor: Actor) -> HttpResponse:
    """For the page's script, which sends a large file in pieces."""
    require_unshredded(actor.study)
    require_roster(actor)
    form = PieceForm(request.POST, request.FILES)
    try:
        if not form.is_valid():
            raise BadInput(stashed_file.INCOMPLETE)
        ticket = form.cleaned_data["ticket"] or stashed_file.new_ticket()
        with form.cleaned_data["file"] as file:
            stashed_file.put_piece(actor, ticket, form.cleaned_data["number"], file.read())
    except Problem as problem:
        return JsonResponse({"problem": str(problem)}, status=problem.status)
    return JsonResponse({"ticket": ticket})


@require_safe
@study_view(Can.HOLD_KEY)
def progress(request: HttpRequest, actor: Actor) -> HttpResponse:
    return JsonResponse({"done": cache.get(_progress_name(actor))})


def _progress_name(actor: Actor) -> str:
    return f"loading/{actor.study.pk}/{actor.user.pk}"


def _reporter(actor: Actor) -> Callable[[float], None]:
    """Through the database, since another process may answer the page's question."""
    last = time.monotonic()

    def report(share: float) -> None:
        nonlocal last
        if time.monotonic() - last > 1:
            cache.set(_progress_name(actor), round(share, 3), timeout=30)
            last = time.monotonic()

    return report


def _chosen_source(request: HttpRequest, actor: Actor) -> str | None:
    """The one whose "Add a file" or "Replace" led here."""
    names = {str(source.number): source.name for source in catalogue.listed(actor.study)}
    return names.get(request.GET.get("source", ""))


def _preview(request: HttpRequest, actor: Actor, key: IdentityKey, ticket: str, file_name: str | None) -> HttpResponse:
    """Only the first request about a file has its name."""
    upload = MaterialUpload(actor, _reporter(actor))
    secret, _, size = ticket.partition(".")
    file = stashed_file.StashedFile(actor, secret, int(size) if size.isdecimal() and len(size) < 19 else 0)
    context: dict[str, Any] = {"title": upload.title, "ticket": ticket, "lines_shown": LINES_SHOWN}
    # Only the everyday words of the file's name go on to the next request.
    context["name_words"] = name_words = naming.from_file_name(file_name or request.POST.get("name_words", ""))
    try:
        if file_name is not None:
            check_extension(file_name, cast(IO[bytes], file))
        table = upload.table(cast(IO[bytes], file), request.POST.get("sheet") or None)
    except WhichSheet as question:
        sheets = Option("Sheet", "choice", question.names)
        context |= {"question": question, "form": options_form({"sheet": sheets}, [], {})}
        return render(request, "panel/material.html", context)
    except BadInput:
        file.discard()
        raise

    people, chosen, asked = upload.people(key), posted_options(READING, request.POST), None
    place = posted_place(request.POST) if "source" in request.POST else _suggest_place(request, upload, table)
    try:
        reading = upload.parse_for_study(table, people, chosen | place)
        if not place["source"]:
            place["source"] = naming.unused(
                name_words or reading.kind.capitalize(), [each.name for each in upload.sources]
            )
        understood = upload.understand(reading, chosen | place)
        chosen = {name: understood.options[name] for name in READING}
        if whole := getattr(table, "size", 0) <= COUNTED_BYTES:
            understood = upload.counted(reading, understood)
        seen = fingerprint([understood.counts, understood.left_out, chosen | {"kind": None}])
        context |= {"understood": understood, "seen": seen, "whole": whole}
        answers = request.POST if "confirm" in request.POST else None
        context["place"] = PlaceForm(answers, chosen=place, sources=upload.sources, scores=reading.score_columns)
        if context["place"].is_valid():
            # What is stored is what was previewed: after a changed option, the user first sees the new counts.
            if request.POST.get("seen") == seen:
                loaded = upload.add(reading, people, understood, key)
                file.discard()
                return _loaded(request, actor, loaded, listed=whole)
            context["changed"] = True
    except Question as question:
        context["question"], asked = question, question.option
    except (BadInput, WrongState) as problem:
        context["problem"] = problem
    finally:
        with tidying():
            cache.delete(_progress_name(actor))

    offered = offered_options(READING, chosen, asked)
    sample = upload.sample(table, chosen, ROWS_SHOWN)
    if "place" not in context and place["source"]:
        context["place"] = PlaceForm(None, chosen=place, sources=upload.sources, scores=[])
    context |= {
        "table": table,
        "header": list(sample),
        "rows": list(zip(*sample.values(), strict=True)),
        "form": options_form(offered, table.header, chosen),
    }
    return render(request, "panel/material.html", context, status=BadInput.status if "problem" in context else 200)


def _suggest_place(request: HttpRequest, upload: MaterialUpload, table: Table) -> dict[str, Any]:
    if source := _chosen_source(request, upload.actor):
        return {"source": source, "earlier": "replace" if request.GET.get("earlier") == "replace" else "keep"}
    if known := placing.with_same_header(upload.sources, table.header):
        return {"source": known.name, "earlier": "keep"}
    return {"source": None}


def _loaded(request: HttpRequest, actor: Actor, loaded: Understood, *, listed: bool) -> HttpResponse:
    counts, name = loaded.counts, loaded.options["source"]
    message = f"The file is loaded into “{name}”: {counts['rows']:,} rows about {counts['people']:,} people."
    if already := counts.get("already_loaded"):
        message += f" {already:,} of the rows were there already, and were not added again."
    if loaded.options["from_tool"]:
        message += " It counts as a tool's own output, so it is kept from raters."
    if listed or not (loaded.left_out or counts.get("not_numbers")):
        return done(request, message, "data", actor.study.pk)
    context = {"title": "The file is loaded", "message": message, "understood": loaded, "lines_shown": LINES_SHOWN}
    return render(request, "panel/material_loaded.html", context)
