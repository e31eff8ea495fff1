"""The page that freezes a round. It is here because it states the protocol's power."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done
from panel.core.design import miss_rate
from panel.core.protocol import Protocol
from panel.core.protocol_words import describe
from panel.models import Round, State
from panel.rounds import actions
from panel.rounds.checklist import checklist
from panel.rounds.population import draft_protocol, sees_census
from panel.studies.recommendation import panel_size
from panel.views import fingerprint, require_seen, round_view
from panel.views.rounds import step_page

USUAL_POWER = 0.8
LEAD = "Freezing locks the rules, the people and the scores, so that nobody can adjust them to suit the result."


@round_view(Can.MANAGE, State.DRAFT)
def freeze(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    def submit() -> HttpResponse:
        require_seen(request, fingerprint(protocol))
        actions.freeze(actor, round)
        return done(request, "The round is frozen, and its receipt is ready.", round)

    protocol = draft_protocol(round)
    context = {
        "protocol": protocol,
        "terms": describe(protocol),
        "seen": fingerprint(protocol),
        "sees_census": sees_census(actor, round),
        # A post needs these two only when it is refused.
        "ready": SimpleLazyObject(partial(checklist, round)),
        "power": SimpleLazyObject(partial(power_of, protocol, panel_size(round.study))),
    }
    template = "evaluation/freeze.html"
    return step_page(request, round, ConfirmForm, submit, "Freeze", lead=LEAD, template=template, **context)


def power_of(protocol: Protocol, raters: int) -> dict[str, object]:
    from evaluation.metrics.planning import power, raters_per_case
    from evaluation.presentation.numbers import counted, percent

    reached = power(protocol, raters)
    if reached is None:
        return {}
    if protocol.rules.paired:
        guess = f"raters choose the person whom it picked in {percent(protocol.win_rate)} of pairs"
    else:
        panel = counted(raters_per_case(protocol, raters), "rater")
        guess = (
            f"{percent(protocol.base_rate)} of people picked at random are of interest, and {protocol.ratio:g} times "
            f"that share of the tool's picks, with {panel} for each case, each of whom picks "
            f"{percent(protocol.error_rate)} of harmless people and overlooks "
            f"{percent(miss_rate(protocol.error_rate))} of the others"
        )
    return {"share": percent(reached), "guess": guess, "low": reached < USUAL_POWER}
