"""All that an analyst who is limited to one tool may see. Everyone else passes through unchanged.

Such an analyst may be a vendor, so nothing may tell them a rival's name, its results, or how far the lists overlap.
Every version of their tool is their own.
Results, cases and outcomes are copied key by key, so a key that is not named here stays hidden. Charts, exports and
comments are made from those copies. Importing this module needs no database.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from blindpanel.errors import Forbidden, NotFound
from panel.core.option_kinds import Lines, Text
from panel.core.protocol import OPTIONS, Protocol

if TYPE_CHECKING:
    from blindpanel.studies.access import Actor
    from panel.models import Round, Tool

Json = dict[str, Any]

# What becomes of a key: it is passed on with all that it holds, or as null, or with just the keys that a mapping names.
WHOLE, BLANK = "whole", "blank"
Shown = Mapping[str, "str | Shown"]


def _whole(names: str) -> Shown:
    return dict.fromkeys(names.split(), WHOLE)


def _each(names: str, shown: Shown) -> Shown:
    return dict.fromkeys(names.split(), shown)


# An estimate from the tool's own list and the controls, and one that counts the other lists too. The sample size of the
# second would tell how far the lists overlap.
OWN = _whole("value low high n method reason")
POOLED: Shown = {**OWN, "n": BLANK}
FLOW = _whole("drawn with_verdict no_verdict tied adjudicated judgments cannot_judge recognised")
RECOUNT: Shown = {**_whole("rule rater flagged flagged_hits controls control_hits"), "enrichment_ratio": POOLED}

HEADING = _whole("method method_version simulated")
LIST_RULES = _whole("verdict_rule cut_off stop_at_majority")
# One tool's part of a list.
TOOL: Shown = {
    **_whole("tool fisher_p better_than_chance support lift shared_round tied_at_cut panel_roc rank_correlation"),
    **_each("precision control_rate support_interval lift_interval", OWN),
    **_each("enrichment_ratio population_lift recall missed unflagged_rate", POOLED),
    **_each("savings population_savings", {**_whole("staff cost"), **_each("staff_needed money", POOLED)}),
    "counts": _whole("population flagged controls flagged_hits control_hits"),
    "panel": _each("hit_rate false_alarm_rate", OWN),
    "organisation": _each("hit_rate false_alarm_rate", POOLED),
    "flow": _each("flagged controls", FLOW),
    "thresholds": {**_whole("top hits"), "precision": OWN, **_each("enrichment_ratio recall false_alarm_rate", POOLED)},
    "sensitivity": {**_each("rules without_rater", RECOUNT), "unrated": _each("worst best", RECOUNT)},
    # Counted on the tool's own list and the controls.
    "reasons": {
        **_each("flagged controls", _whole("judged yes_answers with_reasons")),
        "by_reason": {"reason_name": WHOLE, **_each("flagged controls", _whole("people ticks"))},
    },
    # From its own ranks alone. Only a round with one tool can have a band, so no band is ever a rival's.
    "lengths": {
        **_whole("review_capacity most_reviews_per_find higher_is_riskier supported"),
        "rows": {
            **_whole("top score tied within_capacity last_from conclusion"),
            **_each("finds reviews_per_find last_reviews_per_find", OWN),
            "last": _whole("size drawn judged hits at_least at_most"),
        },
    },
    "risk_profile": _each("decisiveness accuracy robustness brier curve", POOLED),
}
TOOL_FINDING: Shown = {
    **_whole("tool conclusion panel flagged controls p_at_worst p_at_best range_only money"),
    **_each("precision reviews_per_find", OWN),
    **_each("enrichment_ratio recall missed_share reviews_per_find_at_random reviews_saved", POOLED),
}
# In a round with one tool, no figure counts a rival.
ONLY_TOOL: Shown = {
    **HEADING,
    **LIST_RULES,
    **dict.fromkeys(TOOL, WHOLE),
    **_whole("cases agreement consistency finding shares"),
    # Pairs.
    **_whole(
        "win_rate p votes majorities unanswered by_rater side_bias stop_early enough_after log_e_values not_reached"
    ),
}
# Both versions are the analyst's own. How many people earlier rounds judged would tell how far those lists overlapped.
VERSIONS: Shown = {
    **HEADING,
    **_whole("old new better cases after_earlier_rounds fisher_p added_precision dropped_precision stop_at_majority"),
    **_whole("head_start by_majority tied_at_cut flow reasons agreement consistency finding"),
    "counts": {
        **dict.fromkeys(["population", "already_judged"], BLANK),
        **_whole("flagged on_both added added_hits dropped dropped_hits"),
    },
}
SCENARIOS: Shown = {**HEADING, **_whole("baseline cases flow agreement")}
# These are computed from the tools of `tool_names` and the rows of `cases` alone.
OUTCOMES = _whole("method simulated population positives negatives unknown tools comparisons panel found_independently")
CASE = _whole("code label arm answered judged mean_rating yes_votes verdict pair side share unsettled band_rank")


def sees_whole_study(actor: "Actor") -> bool:
    """For what is withheld outright: the next steps, the count of waiting comments, and the tools beside each round."""
    return not actor.only_tool


def sees_round(actor: "Actor", round: "Round") -> bool:
    return not actor.only_tool or bool(tool_names(actor, round))


def tool_names(actor: "Actor", round: "Round") -> list[str]:
    return _names_shown(actor, round.protocol)


def sees_people(actor: "Actor", round: "Round") -> bool:
    """Who is missing from a test of versions was judged before, perhaps because a rival had picked them."""
    if not (actor.only_tool and round.counts.get("already_judged")):
        return True
    own = set(own_tools(actor))
    earlier = actor.study.rounds.filter(state="closed", ended_at__lt=round.ended_at)
    return all(own.issuperset(tool.name for tool in other.protocol.tools) for other in earlier)


def own_tools(actor: "Actor") -> list[str]:
    """The names of a limited analyst's tool and its other versions, oldest first."""
    named = actor.study.tools.filter(name=actor.only_tool).first()
    return [tool.name for tool in named.versions()] if named else [actor.only_tool]


def require_receipts(actor: "Actor") -> None:
    if actor.only_tool:
        raise Forbidden("A receipt covers every tool, and your role is limited to one.")


def facts(actor: "Actor", round: "Round") -> Json:
    """The counts depend on the rivals, and a reason may name one."""
    if actor.only_tool:
        return {}
    return {"counts": round.counts, "witnessed": bool(round.phrase), "abandon_reason": round.abandon_reason}


def tools(actor: "Actor") -> list["Tool"]:
    """For showing only: saving one would store its masked description."""
    found = list(actor.study.tools.all())
    if actor.only_tool:
        own = own_tools(actor)
        found = [tool for tool in found if tool.name in own]
        mask = _masker(actor)
        for tool in found:
            tool.indicators, tool.risk_metric = mask(tool.indicators), mask(tool.risk_metric)
    return found


def protocol(actor: "Actor", whole: Protocol) -> Protocol:
    """Without the rivals, and with their names masked in every option that holds free text."""
    if not actor.only_tool:
        return whole
    mask = _masker(actor)
    masked: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        if isinstance(option.kind, Text):
            masked[name] = mask(getattr(whole, name))
        elif isinstance(option.kind, Lines):
            masked[name] = tuple(map(mask, getattr(whole, name)))
    shown = _names_shown(actor, whole)
    own = tuple(
        replace(tool, indicators=mask(tool.indicators), risk_metric=mask(tool.risk_metric))
        for tool in whole.tools
        if tool.name in shown
    )
    return replace(whole, tools=own, **masked)


def results(actor: "Actor", result: Json) -> Json:
    if not actor.only_tool:
        return result
    named = {result.get("tool"), result.get("new"), *result.get("tools", {})}
    newest = [name for name in own_tools(actor) if name in named][-1:]
    own = for_tool(result, newest[0] if newest else actor.only_tool)
    if own.get("reasons"):
        mask = _masker(actor)
        masked = [row | {"reason_name": mask(row["reason_name"])} for row in own["reasons"]["by_reason"]]
        own["reasons"] = own["reasons"] | {"by_reason": masked}
    return own


def for_tool(result: Json, tool_name: str) -> Json:
    """The result in the shape of a round with that tool alone, without any rival's name, overlap or count."""
    if result.get("tool") == tool_name:
        return _copy(result, ONLY_TOOL)
    if tool_name in (result.get("old"), result.get("new")):
        return _copy(result, VERSIONS)
    if tool_name in result.get("models", {}):
        finding = _copy(result["finding"], {**_whole("added_later panel"), "models": {tool_name: WHOLE}})
        finding["conclusion"] = finding["models"][tool_name]["conclusion"]
        return {**_copy(result, {**SCENARIOS, **_each("models gains", {tool_name: WHOLE})}), "finding": finding}
    if tool_name not in result.get("tools", {}):
        raise NotFound("That tool was not in this round.")
    own = _copy(result["tools"][tool_name], TOOL)
    judged = own["counts"]["flagged"] + own["counts"]["controls"]
    finding = _copy(result["finding"], {"added_later": WHOLE, "tools": {tool_name: TOOL_FINDING}})
    finding |= _copy(finding["tools"][tool_name], _whole("conclusion panel"))
    return {**_copy(result, {**HEADING, **LIST_RULES}), **own, "cases": judged, "finding": finding}


def case_places(actor: "Actor", round: "Round", flagged_by: list[list[str]]) -> Sequence[int]:
    """Which of the rows `cases` passes on, given the tools that flagged each."""
    if not actor.only_tool:
        return range(len(flagged_by))
    if not sees_people(actor, round):
        return []
    names = tool_names(actor, round)
    return [place for place, tools in enumerate(flagged_by) if _shows_case(tools, names)]


def cases(actor: "Actor", round: "Round", rows: list[Json]) -> list[Json]:
    if not actor.only_tool:
        return rows
    return cases_for_tools(rows, tool_names(actor, round)) if sees_people(actor, round) else []


def cases_for_tools(rows: list[Json], names: list[str]) -> list[Json]:
    """These tools' own lists, any band and the controls: even a case's presence would tell that a rival flagged it."""
    shown = {**CASE, **_each("ranks scores", dict.fromkeys(names, WHOLE))}
    return [_copy(row, shown) for row in rows if _shows_case(row["ranks"], names)]


def _shows_case(flagged_by: Collection[str], names: list[str]) -> bool:
    return not flagged_by or any(name in flagged_by for name in names)


def outcomes(actor: "Actor", result: Json) -> Json:
    return _copy(result, OUTCOMES) if actor.only_tool else result


def _names_shown(actor: "Actor", protocol: Protocol) -> list[str]:
    """A limited analyst gets a list in the shape of one tool, so of several versions in it they see the newest."""
    names = [tool.name for tool in protocol.tools]
    if not actor.only_tool:
        return names
    own = [name for name in own_tools(actor) if name in names]
    return own if protocol.rules.compares_versions else own[-1:]


def _copy(part: Any, shown: Shown) -> Any:
    """With only the keys that `shown` names. In a list, that goes for each item."""
    if isinstance(part, list):
        return [_copy(item, shown) for item in part]
    if not isinstance(part, dict):
        return part
    copied = {}
    for key, item in part.items():
        rule = shown.get(key)
        if rule == WHOLE:
            copied[key] = item
        elif rule == BLANK:
            copied[key] = None
        elif isinstance(rule, Mapping):
            copied[key] = _copy(item, rule)
    return copied


def _masker(actor: "Actor") -> Callable[[str], str]:
    """Puts "[tool]" in place of each rival's name."""
    # Longest first, and with their own tool among them, since one name may be part of another.
    names = sorted({actor.only_tool, *actor.study.tools.values_list("name", flat=True)}, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)

    own = {name.lower() for name in own_tools(actor)}

    def masked(found: re.Match[str]) -> str:
        return found[0] if found[0].lower() in own else "[tool]"

    return lambda text: pattern.sub(masked, text)
