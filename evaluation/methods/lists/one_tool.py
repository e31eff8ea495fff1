"""One tool's list: the paper's tables, and how far its ratio depends on how the verdicts were reached."""

import math
from dataclasses import replace

from evaluation.methods.lists.result import (
    ListResult,
    Recount,
    ToolResult,
)
from evaluation.metrics.estimate import Estimate
from evaluation.presentation import enrichment
from evaluation.presentation.blocks import Grid, Section
from evaluation.presentation.numbers import (
    Number,
    Writer,
    decimal,
    in_cell,
    interval,
    percent,
    rough,
    whole,
)
from evaluation.shapes.lists import Enrichment, Threshold
from panel.core.protocol import Rule

RULES = {
    Rule.MAJORITY: "Majority",
    Rule.ANY: "Any rater",
    Rule.ALL: "All raters",
    Rule.MEAN: "Mean rating of {cut_off:g} or more",
}
LIMITS_ONLY = "No control was of interest, so the ratio and recall have 95% limits but no estimate."
ASSUMED = "It is an illustration: the staff and their cost are assumed, and the tool's price is left out."
# In a shared round the rest are not only the controls.
SHARED_REST = enrichment.Rest(
    ratio="How many times more often a flagged person is of interest than anyone else. Chance is 1.",
    control_rate="The share of interest among the people whom no tool flagged.",
    missed="Those found on other lists, and those for whom the controls stand.",
    unit="cases",
)
BAND_REST = replace(
    SHARED_REST,
    control_rate="The share of interest among the people below the band.",
    missed="Those for whom the band's sample stands, and those for whom the controls do.",
)


def _limits_lead(ratio: Estimate, control_hits: int) -> bool:
    """With no control of interest, the estimates assume that nobody unrated is, so only limits are quoted."""
    return not control_hits and bool(ratio.value)


def lower_limits_lead(tool: ToolResult) -> bool:
    return _limits_lead(tool.enrichment.enrichment_ratio, tool.enrichment.counts.control_hits)


def _quoted(estimate: Estimate, ratio: Estimate, control_hits: int, write: Writer) -> str:
    """The ratio or the recall, in one cell. People of interest who are known to be off the list set an upper limit."""
    if not _limits_lead(ratio, control_hits):
        return in_cell(estimate, write)
    if ratio.high == math.inf:
        return f"at least {write(estimate.low)}"
    return interval(estimate, write)


def quoted_ratio(tool: ToolResult, cut: Threshold | None = None, write: Writer = decimal) -> str:
    """Of the whole list, or of the list cut shorter."""
    ratio = (cut or tool.enrichment).enrichment_ratio
    return _quoted(ratio, ratio, tool.enrichment.counts.control_hits, write)


def quoted_recall(tool: ToolResult, cut: Threshold | None = None) -> str:
    listed = cut or tool.enrichment
    return _quoted(listed.recall, listed.enrichment_ratio, tool.enrichment.counts.control_hits, percent)


def _cautious(tool: ToolResult) -> Enrichment:
    """Hits on other lists or in a band keep the ratio finite, but it is no surer for that, and is worded the same."""
    found = tool.enrichment
    if not lower_limits_lead(tool):
        return found
    return replace(found, enrichment_ratio=replace(found.enrichment_ratio, value=math.inf))


def _rest(tool: ToolResult) -> enrichment.Rest:
    if "band" in tool.flow:
        return BAND_REST
    return SHARED_REST if tool.shared_round else enrichment.CONTROLS


def paper_sections(tool: ToolResult) -> list[Section]:
    """Table I, the ratio and recall, and Table II."""
    shown, table = _cautious(tool), enrichment.table_one(tool.enrichment.counts)
    savings = enrichment.savings_section(shown)
    if tool.shared_round:
        reading = "The controls were drawn from outside every list. People on other lists count among the rest too."
        table = replace(table, reading=reading)
    if "band" in tool.flow:
        reading = "The controls were drawn from below the band. The band counts among the rest too, by its size."
        table = replace(table, reading=reading)
    return [
        Section("The panel's verdicts", grids=[table]),
        replace(enrichment.ratio_section(shown, _rest(tool)), grids=()),
        enrichment.rates_section(shown, _rest(tool)),
        replace(savings, title="Savings, as the paper counts them", lead=f"{savings.lead} {ASSUMED}"),
    ]


def sensitivity_section(tool: ToolResult, result: ListResult) -> Section:
    found, rows = tool.sensitivity, []
    for under in found.rules:
        name = RULES[under.rule].format(cut_off=result.cut_off)
        rows.append(_row(f"{name} (the protocol's)" if under.rule == result.verdict_rule else name, under.recount))
    if len(found.without_rater) > 1:
        rows += [_row(f"Without {without.rater}", without.recount) for without in found.without_rater]
    subset = ""
    if result.stop_at_majority:
        subset = "The round stopped at the majority, so these use only the random fifth of cases that went to everyone."
    header = ["Verdicts", "Flagged of interest", "Controls of interest", "Enrichment Ratio"]
    grids = [Grid("Under each rule, and without each rater", header, rows, subset)]
    if found.unrated.worst != found.unrated.best:
        rows = [_row("All against the tool", found.unrated.worst), _row("All in its favour", found.unrated.best)]
        grids.append(Grid("If every unsettled case had gone one way", header, rows))
    lead = "The protocol's rule gives the result. A finding that survives these changes does not hang on that choice."
    return Section("Would other choices change the ratio?", lead, grids=grids)


def _row(name: str, row: Recount) -> list[str]:
    return [
        name,
        f"{row.flagged_hits:,} of {row.flagged:,}",
        f"{row.control_hits:,} of {row.controls:,}",
        _quoted(row.enrichment_ratio, row.enrichment_ratio, row.control_hits, decimal),
    ]


def _per_ten_thousand(share: Number) -> str:
    return rough(10_000 * float(share or 0))


def tabled_lengths(listed: int) -> set[int]:
    return {1, *(max(round(listed * tenth / 10), 1) for tenth in (1, 2, 4, 6, 8, 10))}


def threshold_grid(tool: ToolResult) -> Grid:
    tops = tabled_lengths(tool.thresholds[-1].top)
    rows = [
        [
            f"Top {row.top:,}",
            whole(row.hits),
            in_cell(row.precision, percent),
            quoted_ratio(tool, row),
            quoted_recall(tool, row),
            in_cell(row.false_alarm_rate, _per_ten_thousand),
        ]
        for row in tool.thresholds
        if row.top in tops
    ]
    header = ["List", "Of interest", "Precision", "Enrichment Ratio", "Recall", "False alarms per 10,000"]
    return Grid(f"{tool.tool}, cut at each length", header, rows, LIMITS_ONLY if lower_limits_lead(tool) else "")
