"""Any statistic, from a file or typed counts. A file that raised a question waits in a parcel for the answer."""

import json
from base64 import b64encode
from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from blindpanel.errors import BadInput, NotFound, Question
from blindpanel.web import stash
from blindpanel.web.pages import signed_in
from evaluation.analysis.examples import EXAMPLES
from evaluation.analysis.kinds import KINDS, Kind
from evaluation.presentation.blocks import Grid
from evaluation.shapes.json import Json
from evaluation.views.analysis_form import AnalysisForm, question_form
from evaluation.views.illustrated import illustrated

WAITS = timedelta(minutes=30)


@require_safe
def kinds(request: HttpRequest) -> HttpResponse:
    return render(request, "evaluation/analyze.html", {"kinds": KINDS.values()})


@require_http_methods(["GET", "HEAD", "POST"])
def analysis(request: HttpRequest, name: str) -> HttpResponse:
    if name not in KINDS:
        raise NotFound("There is no such analysis.")
    kind = KINDS[name]
    if request.method != "POST":
        return _form_page(request, AnalysisForm(kind=kind))
    if "example" in request.POST and name in EXAMPLES:
        return _result_page(request, kind, kind.analyze(EXAMPLES[name].encode(), {}), example=True)

    form = AnalysisForm(_with_answer(request.POST), request.FILES, kind=kind)
    waiting = _Waiting(request)
    asked = None
    valid = form.is_valid()
    try:
        data = waiting.file(form) if kind.columns and "file" not in form.errors else None
        if valid:
            result = kind.analyze(data, form.typed(), most_rows=form.most_rows)
            waiting.discard()
            return _result_page(request, kind, result)
    except Question as question:
        asked = question_form(kind, question)
    except BadInput as problem:
        form.add_error(None, str(problem))
    return _form_page(request, form, question=asked, ticket=waiting.keep())


class _Waiting:
    """The user's file between requests: sealed, with the only key in their form."""

    def __init__(self, request: HttpRequest) -> None:
        self.ticket = request.POST.get("ticket", "")
        self.purpose = f"analysis/{signed_in(request).pk}"
        self.data: bytes | None = None
        try:
            self.data = stash.fetch(self.ticket, study=None, purpose=self.purpose)
        except BadInput:
            self.ticket = ""

    def file(self, form: AnalysisForm) -> bytes:
        """A newly chosen file takes the waiting one's place."""
        if chosen := form.cleaned_data["file"]:
            self.discard()
            self.data = chosen.read()
        if self.data is None:
            raise BadInput(
                "The file is no longer waiting. Choose it again." if form.data.get("ticket") else "Choose a file."
            )
        return self.data

    def keep(self) -> str:
        if self.data and not self.ticket:
            self.ticket = stash.put(self.data, study=None, purpose=self.purpose, lasting=WAITS)
        return self.ticket

    def discard(self) -> None:
        if self.ticket:
            stash.discard(self.ticket)
        self.ticket = ""


def _with_answer(posted: QueryDict) -> QueryDict:
    answered = posted.copy()
    if answers := posted.getlist("answer"):
        answered[posted.get("asked", "")] = "\n".join(answers)
    return answered


def _form_page(request: HttpRequest, form: AnalysisForm, **context: Any) -> HttpResponse:
    if form.kind.columns:
        header, *rows = (line.split(",") for line in EXAMPLES[form.kind.name].splitlines())
        context["example"] = Grid("An invented example", header, rows)
    context |= {"form": form, "kind": form.kind, "title": form.kind.title, "minutes": WAITS.seconds // 60}
    return render(request, "evaluation/analysis.html", context, status=BadInput.status if form.errors else 200)


def _result_page(request: HttpRequest, kind: Kind, result: Json, *, example: bool = False) -> HttpResponse:
    # The download travels in the page, since the server keeps nothing to answer a later request with.
    encoded = b64encode(json.dumps(result, indent=2, allow_nan=False).encode()).decode()
    context = {"kind": kind, "sections": illustrated(kind.sections(result)), "encoded": encoded, "example": example}
    return render(request, "evaluation/analysis_result.html", context)
