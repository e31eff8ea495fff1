"""One chart of a closed round, as far as the actor may see it."""

from blindpanel.errors import NotFound
from blindpanel.studies.access import Actor
from evaluation.findings import results_to_show
from evaluation.outcomes import wording as against_outcomes
from evaluation.outcomes.stored import known_outcomes
from evaluation.presentation import rounds
from evaluation.presentation.svg import svg
from panel.models import Round


def chart_of(actor: Actor, round: Round, slug: str) -> str:
    """As SVG."""
    if slug.startswith(against_outcomes.CHART_PREFIX):
        sections = against_outcomes.sections(known_outcomes(actor, round))
    else:
        sections = rounds.sections(results_to_show(actor, round))
    for section in sections:
        for chart in section.charts:
            if chart.slug == slug:
                return svg(chart)
    raise NotFound("There is no such chart.")
