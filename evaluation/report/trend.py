"""A study's closed rounds side by side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from evaluation.presentation.blocks import Chart, Grid, Result, Section
from evaluation.presentation.charts import COLOURS, DASHES, GREY, MARKERS
from evaluation.presentation.numbers import coefficient, in_cell, percent
from evaluation.presentation.rounds.curves import OFF_THE_CHART
from evaluation.presentation.rounds.tool import lower_limits_lead, quoted
from evaluation.report.description import Part, day
from panel.models import Round

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RATIO, WIN_RATE, FIT = "Enrichment Ratio", "Win rate", "R²"
SLUGS = {RATIO: "trend-ratio", WIN_RATE: "trend-win-rate", FIT: "trend-fit"}


@dataclass(frozen=True)
class Point:
    round: Round
    tool: str
    measure: str
    estimate: Result
    written: str
    # With no control of interest, only the lower limit is worth showing.
    at_least: bool = False


def trend_parts(history: Sequence[tuple[Round, Result]]) -> list[Part]:
    """One part, or none where there is nothing to set side by side."""
    points = [point for round, result in history for point in _points(round, result)]
    if len({point.round for point in points}) < 2:
        return []
    rows = [[str(one.round), day(one.round.ended_at), one.tool, one.measure, one.written] for one in points]
    lead = (
        "Rounds can differ in their people, period, length of list and panel, so a change need not come from the "
        "tool. They often share people too, so they are not independent, and are not pooled."
    )
    grid = Grid(
        "The study's closed rounds", ["Round", "Closed", "Tool or model", "Measure", "Result (95% interval)"], rows
    )
    charts = []
    for measure, slug in SLUGS.items():
        shown = [point for point in points if point.measure == measure and point.estimate["value"] is not None]
        if len({point.round for point in shown}) > 1:
            alt = "; ".join(f"{point.round}, {point.tool}: {point.written}" for point in shown)
            charts.append(Chart(slug, f"{measure} by round", f"{measure} by round. {alt}.", partial(_draw, shown)))
    return [Part(Section("The trend across rounds", lead, grids=[grid], charts=charts))]


def _points(round: Round, result: Result) -> Iterator[Point]:
    if result["method"] == "list":
        for tool in result.get("tools", {"": result}).values():
            written = quoted(tool, "enrichment_ratio")
            yield Point(round, tool["tool"], RATIO, tool["enrichment_ratio"], written, lower_limits_lead(tool))
    elif result["method"] == "pairs":
        rate = result["win_rate"]
        one_sided = result["stop_early"] and rate["value"] is not None
        written = f"{percent(rate['value'])} (at least {percent(rate['low'])})" if one_sided else in_cell(rate, percent)
        yield Point(round, result["tool"], WIN_RATE, rate, written)
    else:
        for name, model in result["models"].items():
            yield Point(
                round, name, FIT, model["r_squared_interval"], in_cell(model["r_squared_interval"], coefficient)
            )


def _draw(points: Sequence[Point], axes: "Axes") -> None:
    numbers = sorted({point.round.number for point in points})
    tools = list(dict.fromkeys(point.tool for point in points))
    measure = points[0].measure
    floor = 0.1 if measure == RATIO else 0
    for index, tool in enumerate(tools):
        own, style = [point for point in points if point.tool == tool], index % len(COLOURS)
        aside = 0.4 * (index - (len(tools) - 1) / 2) / len(tools)
        across = [numbers.index(point.round.number) + aside for point in own]
        heights = [max(float(point.estimate["low" if point.at_least else "value"]), floor) for point in own]
        # Matplotlib hides a label that begins with an underscore.
        label = tool.lstrip("_")
        # A line down to a lower limit would read as a decline.
        joined = [math.nan if point.at_least else height for point, height in zip(own, heights, strict=True)]
        axes.plot(across, joined, color=COLOURS[style], linestyle=DASHES[style], linewidth=1)
        axes.plot([], [], color=COLOURS[style], linestyle=DASHES[style], marker=MARKERS[style], label=label)
        for x, height, point in zip(across, heights, own, strict=True):
            face = "white" if point.at_least else COLOURS[style]
            if point.estimate["low"] is not None:
                limits = [min(max(float(point.estimate[end]), floor), OFF_THE_CHART) for end in ("low", "high")]
                axes.plot([x, x], limits, color=COLOURS[style])
            axes.plot(x, height, MARKERS[style], color=COLOURS[style], markerfacecolor=face)
    _scale(points, axes, floor)
    axes.set_xticks(range(len(numbers)), map(str, numbers))
    axes.set(xlim=(-0.5, len(numbers) - 0.5), xlabel="Round")
    axes.grid(axis="x", visible=False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3)


def _scale(points: Sequence[Point], axes: "Axes", floor: float) -> None:
    measure = points[0].measure
    hollow = "\n(hollow: lower limit only)" * any(point.at_least for point in points)
    axes.set_ylabel(f"{measure}, with 95% interval{hollow}")
    if measure == RATIO:
        limits = [float(point.estimate[end]) for point in points for end in ("low", "high")]
        axes.set_ylim(0.8 * floor, 2 * max([10, *(limit for limit in limits if limit < OFF_THE_CHART)]))
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.minorticks_off()
    else:
        axes.set_ylim(-0.02, 1.02)
    if measure == WIN_RATE:
        axes.yaxis.set_major_formatter("{x:.0%}")
    if measure != FIT:
        axes.axhline(1 if measure == RATIO else 0.5, color=GREY, linestyle=":", linewidth=1.2, label="Chance")
