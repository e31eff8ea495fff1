"""The exports of a study's closed rounds."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from blindpanel.access import Actor, require_unshredded
from blindpanel.pages import download, study_view
from blindpanel.roles import Can
from evaluation.exports import EXPORTS, export
from panel.life import visible_rounds
from panel.models import Round, State
from panel.views import round_view


@study_view(Can.SEE_RESULTS)
@require_safe
def exports(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_unshredded(actor.study)
    rounds = [round for round in reversed(visible_rounds(actor)) if round.state == State.CLOSED]
    return render(request, "evaluation/exports.html", {"rounds": rounds, "offers": EXPORTS})


@round_view(Can.SEE_RESULTS)
@require_POST
def export_file(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    """A post, since it goes into the audit trail."""
    return download(*export(actor, round, request.POST.get("file", "")))
