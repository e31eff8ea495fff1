"""Actions on the tools under evaluation, and their scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blindpanel import audit
from blindpanel.errors import BadInput, NotFound, Question
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.roles import Can
from deidentify.storage.columns import put_column
from deidentify.storage.work import at_commit, working
from panel import visibility
from panel.models import Tool, Unscored


def visible_tools(actor: Actor) -> list[Tool]:
    actor.require(Can.FOLLOW)
    return visibility.tools(actor)


def find_tool(actor: Actor, tool_id: int) -> Tool:
    for tool in visible_tools(actor):
        if tool.pk == tool_id:
            return tool
    raise NotFound("There is no such tool.")


def add_tool(actor: Actor, *, name: str, **description: Any) -> Tool:
    with acting(actor, Can.MANAGE):
        if actor.study.tools.filter(name=name).exists():
            raise BadInput("This study already has a tool with that name.")
        return describe_tool(actor, name=name, **description)


def describe_tool(
    actor: Actor,
    *,
    name: str,
    indicators: str = "",
    risk_metric: str = "",
    gives_probabilities: bool = False,
    unscored: str | None = None,
    version_of: str = "",
) -> Tool:
    """Add the tool, or change the one with that name. Frozen rounds keep the description that they froze.

    `version_of` names the tool that a new one is a version of.
    """
    with acting(actor, Can.MANAGE):
        tool = actor.study.tools.filter(name=name).first() or Tool(study=actor.study, name=name)
        if version_of and tool.pk is None:
            tool.first_version = actor.study.tools.get(name=version_of).versions()[0]
        tool.indicators, tool.risk_metric, tool.gives_probabilities = indicators, risk_metric, gives_probabilities
        tool.unscored = unscored or tool.unscored
        tool.save()
        audit.record(actor, "tool.described", tool=tool.pk)
    return tool


def scores_right(actor: Actor) -> Can:
    """A custodian loads scores by personal ID, and an analyst by code."""
    return Can.HOLD_KEY if actor.can(Can.HOLD_KEY) else Can.LOAD_CODED_SCORES


def check_unscored(count: int, unscored: str | None) -> None:
    if count and not unscored:
        message = f"{count:,} on the roster {'has' if count == 1 else 'have'} no score. "
        raise Question(
            message + "Do they rank lowest, or were they not analysed?", option="unscored", choices=Unscored.values
        )


def load_scores(
    actor: Actor,
    tool: Tool,
    codes: Sequence[str],
    values: NDArray[np.float64],
    *,
    unscored: str | None = None,
    negated: bool = False,
) -> None:
    """Replace the tool's scores. Higher is riskier, if need be because they were `negated`; NaN is no score."""
    with working(actor, scores_right(actor)) as member:
        tool = find_tool(actor, tool.pk)
        check_unscored(int(np.isnan(values).sum()), unscored)
        tool.scored = put_column(actor.study, tool.scores_name, codes, values)
        tool.unscored, tool.higher_is_riskier, tool.scores_loaded_by = unscored or "", not negated, member
        # Not the description, which may be masked for this actor.
        at_commit(tool.save, update_fields=["scored", "unscored", "higher_is_riskier", "scores_loaded_by"])
        at_commit(audit.record, actor, "tool.scores_loaded", tool=tool.pk, scored=tool.scored, role=member.role)
