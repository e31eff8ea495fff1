"""What confirmed cases say of a round's finding. The panel's opinion must not be read without them."""

from dataclasses import replace

from evaluation.outcomes.result import KnownOutcomes, PanelChoices, ToolOutcomes
from evaluation.presentation.numbers import counted
from evaluation.presentation.opening import Opening
from evaluation.shapes.findings import Conclusion

LOOK_INTO_IT = "Before you decide, find out why the confirmed cases tell another story."


def with_outcomes(opening: Opening, outcomes: KnownOutcomes) -> Opening:
    """Outcomes that disagree become a caveat. Others are mentioned beside how sure the finding is."""
    tool = outcomes.tools.get(opening.tool)
    if tool is None or not outcomes.positives:
        return opening
    held = f"holds {round(tool.decision.confusion.tp):,} of {counted(outcomes.positives, 'confirmed case')}"
    caveats = []
    if opening.conclusion == Conclusion.BETTER and (doubt := _doubt(tool, held)):
        caveats.append(f"Known outcomes disagree: {doubt}")
    elif opening.conclusion in (Conclusion.NOT_PROVEN, Conclusion.WORSE) and _list_beats_chance(tool):
        bias = "" if outcomes.found_independently else " They may have been found by looking into its picks."
        lead = "disagree" if opening.conclusion == Conclusion.WORSE else "show more than the panel could"
        caveats.append(f"Known outcomes {lead}: its list {held}, more than chance would.{bias}")
    else:
        opening = replace(opening, how_sure=f"{opening.how_sure} Its list {held}.")
    if _panel_is_no_guide(outcomes):
        caveats.append("Known outcomes disagree with the panel: it picked confirmed cases no more often than others.")
    if not caveats:
        return opening
    return replace(opening, caveats=[*opening.caveats, *caveats], next_step=LOOK_INTO_IT)


def with_outcomes_of_versions(opening: Opening, outcomes: KnownOutcomes) -> Opening:
    """The finding is of one version against the other, so that is what the outcomes are asked too."""
    if not outcomes.positives:
        return opening
    found = {name: round(tool.decision.confusion.tp) for name, tool in outcomes.tools.items()}
    new = found.pop(opening.tool)
    (old,) = found.values()
    held = f"the new list holds {new:,} of {counted(outcomes.positives, 'confirmed case')}, and the old one {old:,}."
    if {Conclusion.BETTER: new < old, Conclusion.WORSE: new > old}.get(opening.conclusion):
        return replace(opening, caveats=[*opening.caveats, f"Known outcomes disagree: {held}"], next_step=LOOK_INTO_IT)
    return replace(opening, how_sure=f"{opening.how_sure} {held.capitalize()}")


def _doubt(tool: ToolOutcomes, held: str) -> str:
    if tool.ranking.auc.numbers[0] <= 0.5:
        return f"its list {held}, and over everyone it ranks them no higher than other people."
    decision = tool.decision
    if not decision.confusion.tp or decision.hit_rate.numbers[0] <= decision.false_alarm_rate.numbers[0]:
        return f"its list {held}, no more than chance would."
    return ""


def _list_beats_chance(tool: ToolOutcomes) -> bool:
    """One confirmed person on a list can be luck, whatever the interval says."""
    decision = tool.decision
    return decision.confusion.tp > 1 and decision.hit_rate.numbers[1] > decision.false_alarm_rate.numbers[2]


def _panel_is_no_guide(outcomes: KnownOutcomes) -> bool:
    panel = outcomes.panel
    if isinstance(panel, PanelChoices):
        return panel.chose_confirmed.numbers[0] <= 0.5
    return panel is not None and panel.decision.hit_rate.numbers[0] <= panel.decision.false_alarm_rate.numbers[0]
