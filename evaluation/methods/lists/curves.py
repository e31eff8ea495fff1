"""Lists as the threshold moves: the two ROC curves, and the ratio and recall at each length."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evaluation.methods.lists.one_tool import lower_limits_lead, quoted_ratio, quoted_recall, threshold_grid
from evaluation.methods.lists.result import (
    ToolResult,
)
from evaluation.metrics.estimate import Estimate
from evaluation.presentation.blocks import Chart, Section
from evaluation.presentation.charts import COLOURS, DASHES, GREY, OFF_THE_CHART
from evaluation.presentation.numbers import coefficient, figure, in_cell, mid_sentence, percent, rough
from evaluation.presentation.roc import describe_curve, draw_roc
from evaluation.shapes.lists import Threshold

if TYPE_CHECKING:
    from matplotlib.axes import Axes


Measure = Callable[[Threshold], Estimate]


def roc_section(tools: Sequence[ToolResult]) -> Section:
    lead = (
        "The panel's curve sets a tool's scores against the verdicts on its list and the controls. Flagged people are "
        "far commoner there than in the organisation, so it does not say what the tool would do in use. The "
        "organisation's curve does: it weights the controls up. It stops at the end of the list, beyond which too "
        "few people were rated, and so it has no AUC."
    )
    reading = "How often a case of interest outscores one that is not: 0.5 is chance and 1 is perfect."
    if "band" in tools[0].flow:
        reading += " The band's sample is among the cases."
    if tools[0].shared_round:
        reading += " Other tools took likely people out of the controls' pool, which flatters it."
    figures = [
        figure(f"The panel's AUC for {mid_sentence(tool.tool)}", tool.panel_roc.auc, reading, coefficient)
        for tool in tools
    ]
    curves = [(tool.tool, tool.panel_roc.auc, tool.panel_roc.curve) for tool in tools if tool.panel_roc.curve]
    charts = []
    if curves:
        named = {f"{name}, AUC {coefficient(auc.value)}": curve for name, auc, curve in curves}
        alt = "; ".join(f"{name} {describe_curve(curve)}" for name, _, curve in curves)
        charts.append(Chart("panel-roc", "The panel's ROC", f"Among the rated cases, {alt}.", partial(draw_roc, named)))
    if drawn := [tool for tool in tools if _points(tool, _recall, _alarms)]:
        ends = "; ".join(
            f"the hit rate of {mid_sentence(tool.tool)} is {quoted_recall(tool)} and its false-alarm rate "
            + in_cell(tool.enrichment.organisation.false_alarm_rate, percent)
            for tool in drawn
        )
        alt = f"Hit rate against false-alarm rate in the organisation, as the list grows. At its full length {ends}."
        charts.append(Chart("organisation-roc", "The organisation's ROC", alt, partial(_draw_organisation, drawn)))
    return Section("ROC curves", lead, figures, charts=charts)


def threshold_section(tools: Sequence[ToolResult]) -> Section:
    lead = (
        "A shorter list is usually richer, but holds fewer of the people of interest. Each interval holds for a length "
        "chosen beforehand: the best-looking length here will look better than it is."
    )
    charts = []
    if drawn := [tool for tool in tools if _points(tool, _recall)]:
        charts = [
            Chart(
                "ratio-by-length",
                "Enrichment Ratio by length of list",
                _alt("The Enrichment Ratio", drawn, _ratio, partial(quoted_ratio, write=rough)),
                partial(_draw_ratio, drawn),
            ),
            Chart(
                "recall-by-length",
                "Recall by length of list",
                _alt("Recall", drawn, _recall, quoted_recall),
                partial(_draw_recall, drawn),
            ),
        ]
    return Section("A shorter list", lead, grids=[threshold_grid(tool) for tool in tools], charts=charts)


def _ratio(row: Threshold) -> Estimate:
    return row.enrichment_ratio


def _recall(row: Threshold) -> Estimate:
    return row.recall


def _alarms(row: Threshold) -> Estimate:
    return row.false_alarm_rate


def _points(tool: ToolResult, *measures: Measure) -> list[Threshold]:
    """The lengths at which all of these are defined."""
    return [row for row in tool.thresholds if all(measure(row).value is not None for measure in measures)]


def _alt(
    name: str, tools: Sequence[ToolResult], measure: Measure, quote: Callable[[ToolResult, Threshold], str]
) -> str:
    sentences = [f"{name} as the list grows, with 95% bands."]
    for tool in tools:
        rows = _points(tool, measure)
        first, last = (f"{quote(tool, row)} for the top {row.top:,}" for row in (rows[0], rows[-1]))
        sentences.append(f"{tool.tool}: {first}, and {last}.")
    return " ".join(sentences)


def _draw_bands(axes: "Axes", tools: Sequence[ToolResult], up: Measure, across: Measure | None = None) -> float:
    """Each tool's line and band, by default against the list's length. Returns the lines' highest point."""
    highest = 0.0
    for place, tool in enumerate(tools):
        rows = _points(tool, up, across or up)
        x = [across(row).numbers[0] if across else row.top for row in rows]
        value, low, high = np.minimum([up(row).numbers for row in rows], OFF_THE_CHART).reshape(-1, 3).T
        line, note = (low, ", lower limit") if lower_limits_lead(tool) else (value, "")
        # Matplotlib hides a label that begins with an underscore.
        label = tool.tool.lstrip("_") + note
        axes.plot(x, line, color=COLOURS[place], linestyle=DASHES[place], marker="o", markevery=[-1], label=label)
        axes.fill_between(x, low, high, color=COLOURS[place], alpha=0.16 / len(tools) ** 0.5, linewidth=0)
        highest = max(highest, *line)
    return highest


def _legend(axes: "Axes") -> None:
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3)


def _by_length(axes: "Axes") -> None:
    axes.set(xlabel="Length of the list", xlim=(0, None))
    axes.locator_params(axis="x", integer=True)
    _legend(axes)


def _draw_ratio(tools: Sequence[ToolResult], axes: "Axes") -> None:
    highest = _draw_bands(axes, tools, _ratio)
    axes.axhline(1, color=GREY, linestyle=":", linewidth=1.2, label="Chance")
    axes.set_ylim(0.2, max(10 * highest, 20))
    axes.set(yscale="log", ylabel="Enrichment Ratio, with 95% band")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    _by_length(axes)


def _draw_recall(tools: Sequence[ToolResult], axes: "Axes") -> None:
    _draw_bands(axes, tools, _recall)
    axes.set(ylabel="Recall, with 95% band", ylim=(0, min(axes.get_ylim()[1], 1.02)))
    _per_cent(axes, "y")
    _by_length(axes)


def _draw_organisation(tools: Sequence[ToolResult], axes: "Axes") -> None:
    _draw_bands(axes, tools, _recall, across=_alarms)
    for place, tool in enumerate(tools):
        last = _points(tool, _recall, _alarms)[-1]
        recall, least, _ = last.recall.numbers
        height = least if lower_limits_lead(tool) else recall
        axes.plot(last.false_alarm_rate.numbers[1:], [height] * 2, color=COLOURS[place], marker="|", linewidth=1)
    right = max(axes.get_xlim()[1], 0.001)
    axes.plot([0, right], [0, right], color=GREY, linestyle=":", linewidth=1.2, label="Chance")
    axes.set(xlim=(-0.015 * right, right), ylim=(0, min(axes.get_ylim()[1], 1.02)))
    axes.set(xlabel="False-alarm rate in the organisation", ylabel="Hit rate (recall), with 95% band")
    _per_cent(axes, "x")
    _per_cent(axes, "y")
    _legend(axes)


def _per_cent(axes: "Axes", which: str) -> None:
    getattr(axes, f"{which}axis").set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")
