"""The design of a pilot: the recommended round, frozen, drawn and prepared with one button."""

from dataclasses import replace
from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import alone
from blindpanel.web.pages import done, form_page
from deidentify.views.unlocking import key_for
from evaluation.pilot.stages import Stage, onward, pilot_view
from evaluation.views.freeze import power_of
from panel.cases import review
from panel.core.design import hours_each
from panel.core.draw import tied_at_cut
from panel.core.protocol import Protocol
from panel.core.protocol_choices import choices_of
from panel.core.protocol_words import describe
from panel.models import Round, State
from panel.rounds import actions, lifecycle
from panel.rounds.population import census, sees_census
from panel.studies import tools
from panel.studies.recommendation import panel_size, recommended_protocol
from panel.views import fingerprint, require_seen
from panel.views.forms import ToolForm
from panel.views.protocol_form import option_field

OF_THE_TOOL = ("indicators", "risk_metric")
OF_THE_PROTOCOL = ("selection", "organisation_size", "collection_start", "collection_end")


class DesignForm(forms.Form):
    """Only what has no sound default."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        of_tools = ToolForm().fields
        self.fields.update({name: of_tools[name] for name in OF_THE_TOOL})
        self.fields.update({name: option_field(name) for name in OF_THE_PROTOCOL})


@pilot_view(Stage.DESIGN)
def design(request: HttpRequest, actor: Actor) -> HttpResponse:
    study = actor.study
    if study.rounds.filter(state__in=lifecycle.UNDER_WAY).exists():
        return redirect(onward(study))
    protocol = replace(recommended_protocol(study), draw_ties=True)
    tool, raters = study.tools.get(name=protocol.tools[0].name), panel_size(study)
    unsaved = Round(study=study, protocol_json=protocol.as_json())
    counted = census(unsaved)
    counts = counted.counts if sees_census(actor, unsaved) else None
    seen = fingerprint([protocol, counts, raters])

    def submit(indicators: str, risk_metric: str, **stated: Any) -> HttpResponse:
        require_seen(request, seen)
        key = key_for(request, actor, to="prepare_cases")
        stated = {name: value.isoformat() if isinstance(value, date) else value for name, value in stated.items()}
        description = {"indicators": indicators, "risk_metric": risk_metric}
        with alone(study):
            if study.rounds.filter(state__in=lifecycle.UNDER_WAY).exists():
                raise WrongState("A round was started meanwhile. Find it on the study's overview.")
            tools.describe_tool(actor, name=tool.name, gives_probabilities=tool.gives_probabilities, **description)
            round = _freeze_and_draw(actor, replace(protocol, **stated))
        if round.state == State.FROZEN:
            return done(request, "The rules are locked. The draw waits for the study's auditor.", round)
        try:
            review.prepare_cases(actor, round, key)
        except (BadInput, WrongState) as problem:
            messages.error(request, f"The rules are locked and the people are drawn. {problem}")
            return redirect(round.url("prepare"))
        return done(request, "The rules are locked, the people are drawn, and their names are hidden.", onward(study))

    return form_page(
        request,
        DesignForm,
        submit,
        title="The design of your round",
        button="Lock the rules and draw the people",
        template="evaluation/pilot/design.html",
        initial=choices_of(protocol) | {name: getattr(tool, name) for name in OF_THE_TOOL},
        seen=seen,
        protocol=protocol,
        counts=counts,
        raters=raters,
        hours=hours_each(protocol.flagged + protocol.controls + (protocol.band_sample or 0), raters),
        tied=tied_at_cut(counted.population.scores[tool.name], protocol.flagged),
        power=power_of(protocol, raters),
        has_auditor=actions.awaits_witness(unsaved),
        terms=describe(protocol),
    )


def _freeze_and_draw(actor: Actor, protocol: Protocol) -> Round:
    """A study that has an auditor gets its witness."""
    protocol.check()
    # Asked first, so that a refusal leaves no draft behind.
    number = actor.study.rounds.count() + 1
    actions.census_to_freeze(Round(study=actor.study, number=number, protocol_json=protocol.as_json()))
    round = actions.start_round(actor, protocol)
    actions.freeze(actor, round)
    if not actions.awaits_witness(round):
        actions.make_draw(actor, round)
    return round
