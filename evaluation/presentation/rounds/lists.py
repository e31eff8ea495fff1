"""A list's result, for one tool or several."""

from collections.abc import Iterable
from dataclasses import replace

from evaluation.presentation.blocks import Grid, Result, Section
from evaluation.presentation.fit import rank_figures
from evaluation.presentation.rounds import comparison, curves, panel
from evaluation.presentation.rounds import tool as one_tool
from evaluation.presentation.rounds.risk import risk_section


def _tools(result: Result) -> list[Result]:
    if "tools" not in result:
        return [result]
    return [result["tools"][place["tool"]] for place in result["comparison"]["ranking"]]


def headline(result: Result) -> str:
    return comparison.headline(result) if "tools" in result else one_tool.headline(result)


def sections(result: Result) -> list[Section]:
    tools = _tools(result)
    # An analyst who is limited to one tool of several gets nothing that was measured over all the lists.
    sees_panel = "agreement" in result
    return [
        *(comparison.sections(result) if len(tools) > 1 else []),
        *_by_tool(tools, map(one_tool.paper_sections, tools)),
        *([panel.agreement_section(result)] if sees_panel else []),
        curves.roc_section(tools),
        curves.threshold_section(tools),
        *_by_tool(tools, (_checks(tool, result) for tool in tools)),
        *(panel.detail_sections(result) if sees_panel else []),
        panel.flow_section(result),
    ]


def _checks(tool: Result, result: Result) -> list[Section]:
    lead = "On this list and the controls. Mixing the two arms makes the correlation higher than within either."
    return [
        one_tool.sensitivity_section(tool, result),
        Section("The tool's order against the panel's", lead, rank_figures(tool["rank_correlation"])),
        *([risk_section(tool["risk_profile"])] if tool["risk_profile"] else []),
    ]


def _by_tool(tools: list[Result], each: Iterable[list[Section]]) -> list[Section]:
    """With several tools, each title names its tool and each chart's slug numbers it."""
    if len(tools) == 1:
        return next(iter(each))
    return [
        replace(
            section,
            title=f"{tool['tool']}: {section.title}",
            charts=[
                replace(chart, slug=f"tool-{number}-{chart.slug}", title=f"{tool['tool']}: {chart.title}")
                for chart in section.charts
            ],
        )
        for number, (tool, found) in enumerate(zip(tools, each, strict=True), start=1)
        for section in found
    ]


def summary(result: Result) -> Section:
    if "tools" not in result:
        return Section("Summary", headline(result), one_tool.summary_figures(result))
    tools = _tools(result)
    costs = [one_tool.summary_figures(tool)[-2:] for tool in tools]
    rows = [
        [tool["tool"], *(f"{shown.value} ({shown.interval})" if shown.interval else shown.value for shown in figures)]
        for tool, figures in zip(tools, costs, strict=True)
    ]
    reading = one_tool.saving_reading(tools[0])
    grid = Grid("What each tool misses and saves", ["Tool", *(shown.name for shown in costs[0])], rows, reading)
    return Section("Summary", headline(result), grids=[comparison.ranking_grid(result), grid])
