"""A closed round's results page, and its charts."""

from collections.abc import Callable, Collection

from csp.decorators import csp_replace
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from evaluation.downloads.charts import chart_of
from evaluation.findings import Cases, comments_of, results_to_show
from evaluation.groups import wording as by_group
from evaluation.groups.stored import tables_for
from evaluation.methods import EVALUATIONS
from evaluation.openings import opening_of
from evaluation.presentation import rounds
from evaluation.presentation.blocks import Chart, Grid
from evaluation.views.illustrated import Illustrated, illustrated
from panel import visibility
from panel.models import Round
from panel.views import round_view

CASES_A_PAGE = 250
COMMENTS_A_PAGE = 100


def chart_address(round: Round) -> Callable[[Chart], str]:
    """Each chart is drawn in a request of its own, so that the page does not wait for it."""
    return lambda chart: round.url("result-chart", chart.slug)


@round_view(Can.SEE_RESULTS)
@require_safe
def results(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    result = results_to_show(actor, round)
    sections = illustrated(rounds.sections(result), chart_address(round))
    page = Paginator(Cases(actor, round), CASES_A_PAGE).get_page(request.GET.get("page"))
    comments = Paginator(comments_of(actor, round), COMMENTS_A_PAGE).get_page(request.GET.get("comments"))
    context = {
        "round": round,
        "opening": opening_of(actor, round),
        # The page leaves out a section's lead that only repeats this.
        "headline": rounds.headline(result),
        "folds": _folds(sections, [tool.name for tool in round.protocol.tools]),
        "page": page,
        "sees_people": visibility.sees_people(actor, round),
        "cases": EVALUATIONS[round.protocol.method].case_grid(list(page)),
        "comments": Grid("Released comments", ["Case or pair", "Seat", "Comment"], list(comments)),
        "comments_page": comments,
        "comments_waiting": round.comments_waiting if visibility.sees_whole_study(actor) else 0,
    }
    if tables := tables_for(actor, round):
        context["groups"] = by_group.answer(tables)
    return render(request, "evaluation/results.html", context)


def _folds(sections: list[Illustrated], tools: Collection[str]) -> list[tuple[str, list[Illustrated]]]:
    """What opens under each title: one section or, with several tools, all those about one of them."""
    folds: dict[str, list[Illustrated]] = {}
    for shown in sections:
        about = [tool for tool in tools if shown.section.title.startswith(f"{tool}: ")]
        title = f"{max(about, key=len)} in detail" if about else shown.section.title
        folds.setdefault(title, []).append(shown)
    return list(folds.items())


# Matplotlib colours an SVG through style attributes. Scripts stay forbidden.
@csp_replace({"style-src": ["'unsafe-inline'"]})
@round_view(Can.SEE_RESULTS)
@require_safe
def chart(request: HttpRequest, actor: Actor, round: Round, slug: str) -> HttpResponse:
    return HttpResponse(chart_of(actor, round, slug), content_type="image/svg+xml")
