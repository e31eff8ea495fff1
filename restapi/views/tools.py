"""The tools under evaluation."""

from typing import Any

from rest_framework.serializers import BooleanField, CharField, ChoiceField, IntegerField, ListField

from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.roles import Can
from evaluation.history import histories
from panel.models import Unscored
from panel.studies import tools, versions
from panel.views.forms import ToolForm
from restapi.endpoint import endpoint
from restapi.serializers import Fields, fields_of, gives, takes

ENTRY: Fields = {
    "name": CharField(),
    "indicators": CharField(),
    "risk_metric": CharField(),
    "higher_is_riskier": BooleanField(),
    "gives_probabilities": BooleanField(),
    "unscored": ChoiceField(Unscored.choices, allow_blank=True),
}
ToolEntry = gives("ToolEntry", **ENTRY)
Tool = gives(
    "Tool",
    id=IntegerField(),
    **ENTRY,
    scored=IntegerField(help_text="How many people had a score when the scores were loaded."),
    first_version_id=IntegerField(allow_null=True, help_text="If this is a later version of a tool, the first one."),
)
Version = gives(
    "Version",
    tool=Tool(),
    rounds=ListField(child=IntegerField(), help_text="The numbers of the rounds that it is in."),
    conclusion=CharField(help_text="Against an older version, in its latest such round. Empty if there is none."),
    verdict=CharField(help_text="The same in a sentence."),
)
NewVersion = gives("NewVersion", tool=Tool(), round=IntegerField(help_text="The number of the drafted round."))


@endpoint(Can.FOLLOW, lists=Tool)
def list_tools(actor: Actor) -> Any:
    """List the tools.

    An analyst who is limited to one gets that one.
    """
    require_unshredded(actor.study)
    return tools.visible_tools(actor)


@endpoint(Can.MANAGE, takes=takes("Tool", **fields_of(ToolForm)), gives=Tool, creates=True, once=True)
def add_tool(actor: Actor, **description: Any) -> Any:
    """Add a tool."""
    return tools.add_tool(actor, **description)


@endpoint(Can.FOLLOW, gives=Tool)
def get_tool(actor: Actor, tool_id: int) -> Any:
    """Get a tool."""
    require_unshredded(actor.study)
    return tools.find_tool(actor, tool_id)


@endpoint(Can.MANAGE, takes=takes("Description", **fields_of(ToolForm, but=("name",))), gives=Tool)
def describe_tool(actor: Actor, tool_id: int, **description: Any) -> Any:
    """Change a tool's description.

    Frozen rounds keep the one that they froze.
    """
    return tools.describe_tool(actor, name=tools.find_tool(actor, tool_id).name, **description)


@endpoint(Can.FOLLOW, lists=Version)
def list_versions(actor: Actor, tool_id: int) -> Any:
    """List a tool's versions, oldest first, with what became of each."""
    require_unshredded(actor.study)
    tool = tools.find_tool(actor, tool_id)
    history = next(each for each in histories(actor) if any(version.tool == tool for version in each))
    return [vars(version) | {"rounds": [round.number for round in version.rounds]} for version in history]


@endpoint(Can.MANAGE, takes=takes("Version", **fields_of(ToolForm)), gives=NewVersion, creates=True, once=True)
def add_version(actor: Actor, tool_id: int, **description: Any) -> Any:
    """Test a new version of a tool.

    This adds the version, and drafts a round that compares it with this one. Load its scores next, like any tool's.
    """
    tool, round = versions.add_version(actor, tools.find_tool(actor, tool_id), **description)
    return {"tool": tool, "round": round.number}
