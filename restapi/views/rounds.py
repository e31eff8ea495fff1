"""A round from protocol to close."""

from typing import Any

from rest_framework.serializers import BooleanField, CharField, ChoiceField, DateTimeField, IntegerField, ListField

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from panel import visibility
from panel.core.protocol import Protocol
from panel.core.protocol_choices import choices_of, protocol_from
from panel.models import Round, State
from panel.rounds import actions, lifecycle
from panel.rounds.checklist import checklist
from panel.rounds.population import sees_census
from panel.studies import tools
from panel.studies.recommendation import panel_size
from panel.studies.steps import round_steps
from panel.views.forms import AbandonForm, DrawForm
from restapi.endpoint import endpoint
from restapi.protocol import Choices, NewProtocol
from restapi.serializers import Number, counts, fields_of, gives, identifier, like, takes
from restapi.views import tools as tool_views
from restapi.views.studies import Step


def _protocol(actor: Actor, choices: dict[str, Any]) -> Protocol:
    return protocol_from(choices, {tool.name: tool.entry for tool in tools.visible_tools(actor)})


Shown = gives(
    "Round",
    number=IntegerField(),
    state=ChoiceField(State.values),
    protocol=Choices(),
    tools=tool_views.ToolEntry(many=True, help_text="As they are described now, or were at freeze."),
    counts=counts(required=False, help_text="Whom the draw chooses from, once frozen."),
    witnessed=BooleanField(required=False),
    abandon_reason=CharField(required=False),
    created_at=DateTimeField(),
    ended_at=DateTimeField(allow_null=True),
)
Checklist = gives(
    "Checklist",
    missing=Step(many=True),
    counts=counts(
        allow_null=True,
        help_text="Whom the draw would choose from. Null for a custodian if it depends on others' scores.",
    ),
    caution=CharField(help_text="Such as that two versions differ little. Often empty."),
    short_collection=BooleanField(help_text="The data cover less than 12 months."),
    power=Number(allow_null=True, help_text="The chance of showing that a tool beats chance."),
)
Drawing = takes("Draw", unwitnessed_reason=like(DrawForm.base_fields["unwitnessed_reason"], default=""))
Opening = takes(
    "Opening",
    raters=ListField(child=identifier(), required=False, help_text="Member IDs. By default every rater."),
    adjudicator=identifier(required=False, allow_null=True, help_text="Needed if the protocol adjudicates ties."),
)


def _round(actor: Actor, round: Round) -> dict[str, Any]:
    protocol = actions.visible_protocol(actor, round)
    basics = {name: getattr(round, name) for name in ("number", "state", "created_at", "ended_at")}
    return basics | {"protocol": choices_of(protocol), "tools": protocol.tools} | visibility.facts(actor, round)


@endpoint(Can.FOLLOW, lists=Shown)
def list_rounds(actor: Actor) -> Any:
    """List the rounds.

    An analyst who is limited to one tool gets those that include it, without anything of its rivals.
    """
    return [_round(actor, round) for round in lifecycle.visible_rounds(actor)]


@endpoint(Can.MANAGE, takes=NewProtocol, gives=Shown, creates=True, once=True)
def start_round(actor: Actor, **choices: Any) -> Any:
    """Start a round, as a draft with this protocol."""
    return _round(actor, actions.start_round(actor, _protocol(actor, choices)))


@endpoint(Can.FOLLOW, gives=Shown)
def get_round(actor: Actor, round: Round) -> Any:
    """Get a round, with its protocol."""
    return _round(actor, round)


@endpoint(Can.MANAGE, State.DRAFT, takes=NewProtocol, gives=Shown)
def change_protocol(actor: Actor, round: Round, **choices: Any) -> Any:
    """Replace a draft's protocol.

    What you leave out takes its default, so start from the `protocol` of the round.
    """
    actions.change_protocol(actor, round, _protocol(actor, choices))
    return _round(actor, round)


@endpoint(Can.FOLLOW, lists=Step)
def list_round_steps(actor: Actor, round: Round) -> Any:
    """List what comes next in a round."""
    return round_steps(actor, round)


@endpoint(Can.MANAGE, State.DRAFT, gives=Checklist)
def get_checklist(actor: Actor, round: Round) -> Any:
    """See what is missing before freeze, and the protocol's power."""
    from evaluation.metrics.planning import power

    ready, protocol = checklist(round), actions.visible_protocol(actor, round)
    return {
        "missing": ready.missing,
        "counts": ready.census.counts if ready.census and sees_census(actor, round) else None,
        "caution": ready.caution,
        "short_collection": protocol.short_collection,
        "power": power(protocol, panel_size(round.study)),
    }


@endpoint(Can.MANAGE, State.DRAFT, gives=Shown)
def freeze(actor: Actor, round: Round) -> Any:
    """Fix the protocol, the population and the scores, and commit to a secret seed."""
    actions.freeze(actor, round)
    return _round(actor, round)


@endpoint(Can.MANAGE, State.FROZEN, takes=Drawing, gives=Shown)
def draw(actor: Actor, round: Round, unwitnessed_reason: str) -> Any:
    """Make the draw.

    If the study has an auditor, it needs their phrase, or your reason for going on without it.
    """
    actions.make_draw(actor, round, unwitnessed_reason=unwitnessed_reason)
    return _round(actor, round)


@endpoint(Can.MANAGE, State.DRAWN, takes=Opening, gives=Shown)
def open_round(actor: Actor, round: Round, **panel: Any) -> Any:
    """Fix the approved cases, and give each rater their queue."""
    actions.open_round(actor, round, **panel)
    return _round(actor, round)


@endpoint(Can.MANAGE, State.OPEN, gives=Shown)
def close_round(actor: Actor, round: Round) -> Any:
    """Lock the ratings for good, so that the results appear."""
    actions.close_round(actor, round)
    return _round(actor, round)


@endpoint(Can.MANAGE, *lifecycle.UNDER_WAY, takes=takes("Abandoning", **fields_of(AbandonForm)), gives=Shown)
def abandon_round(actor: Actor, round: Round, reason: str) -> Any:
    """Abandon a round.

    It never gets a result, and every later report lists it.
    """
    actions.abandon_round(actor, round, reason=reason)
    return _round(actor, round)
