"""One tool's list: the paper's tables, and how far its ratio depends on how the verdicts were reached."""

from dataclasses import replace

from evaluation.presentation import enrichment
from evaluation.presentation.blocks import Figure, Grid, Result, Section
from evaluation.presentation.numbers import (
    Number,
    Writer,
    decimal,
    figure,
    in_cell,
    interval,
    p_value,
    percent,
    rough,
    whole,
)

RULES = {"majority": "Majority", "any": "Any rater", "all": "All raters", "mean": "Mean rating of {cut_off:g} or more"}
LIMITS_ONLY = "No control was of interest, so the ratio and recall have 95% limits but no estimate."
# In a shared round the rest are not only the controls, so these figures read differently.
SHARED_READINGS = {
    "Enrichment Ratio": "How many times more often a flagged person is of interest than anyone else. Chance is 1.",
    "Controls' rate": "The share of interest among the people whom no tool flagged.",
    "People of interest who are not flagged": "Those found on other lists, and those for whom the controls stand.",
}


def lower_limits_lead(tool: Result) -> bool:
    """With no control of interest, the estimates assume that nobody unrated is, so only limits are quoted."""
    return not tool["counts"]["control_hits"] and bool(tool["enrichment_ratio"]["value"])


def quoted(tool: Result, key: str, write: Writer = decimal) -> str:
    """The ratio or the recall, in one cell. People of interest who are known to be off the list set an upper limit."""
    if not lower_limits_lead(tool):
        return in_cell(tool[key], write)
    if tool["enrichment_ratio"]["high"] == "inf":
        return f"at least {write(tool[key]['low'])}"
    return interval(tool[key], write)


def _cautious(tool: Result) -> Result:
    """Hits on other lists keep a shared round's ratio finite, but it is no surer for that, and is worded the same."""
    return (
        {**tool, "enrichment_ratio": {**tool["enrichment_ratio"], "value": "inf"}} if lower_limits_lead(tool) else tool
    )


def headline(tool: Result) -> str:
    return enrichment.headline(_cautious(tool))


def paper_sections(tool: Result) -> list[Section]:
    """Table I, the ratio and recall, and Table II."""
    shown, table = _cautious(tool), enrichment.table_one(tool["counts"])
    ratio = replace(enrichment.ratio_section(shown), lead="", grids=())
    rates = enrichment.rates_section(shown)
    if tool["shared_round"]:
        reading = "The controls were drawn from outside every list. People on other lists count among the rest too."
        table, ratio, rates = replace(table, reading=reading), _as_shared(ratio, tool), _as_shared(rates, tool)
    return [Section("The finding", headline(tool), grids=[table]), ratio, rates, enrichment.savings_section(shown)]


def _as_shared(section: Section, tool: Result) -> Section:
    def reread(shown: Figure) -> Figure:
        if shown.name not in SHARED_READINGS or shown.value == "undefined":
            return shown
        caution = f" {enrichment.LOWER_LIMIT}" if enrichment.LOWER_LIMIT in shown.reading else ""
        sample = shown.sample.replace("controls", "cases")
        return replace(shown, sample=sample, reading=SHARED_READINGS[shown.name] + caution)

    return replace(section, figures=[reread(shown) for shown in section.figures])


def summary_figures(tool: Result) -> list[Figure]:
    by_name = {shown.name: shown for section in paper_sections(tool) for shown in section.figures}
    verdict = "yes" if tool["better_than_chance"] else "not shown"
    sure = f"How often a useless tool would do this well (one-sided p): {p_value(tool['fisher_p'])}."
    sure += enrichment.which_decides(tool)
    return [
        by_name["Enrichment Ratio"],
        Figure("Better than chance", verdict, reading=sure),
        by_name["Recall"],
        by_name["People of interest who are not flagged"],
        _saving(tool),
    ]


def saving_reading(tool: Result) -> str:
    return (
        f"The worth of finding as many people with fewer staff, where {decimal(tool['savings']['staff'])} at "
        f"{whole(tool['savings']['cost'])} each review people at random today. A negative saving is a cost."
    )


def _saving(tool: Result) -> Figure:
    savings = tool["population_savings"]
    shown = figure("Saving", savings["money"], saving_reading(tool), whole)
    if tool["enrichment_ratio"]["value"] is not None and not tool["better_than_chance"]:
        return Figure("Saving", "not shown", reading=enrichment.NO_SAVING)
    if lower_limits_lead(tool):
        return replace(shown, value=f"at least {whole(savings['money']['low'])}", interval="")
    return shown


def sensitivity_section(tool: Result, result: Result) -> Section:
    found = tool["sensitivity"]
    rows = [
        _row(RULES[row["rule"]].format(**result) + " (the protocol's)" * (row["rule"] == result["verdict_rule"]), row)
        for row in found["rules"]
    ]
    if len(found["without_rater"]) > 1:
        rows += [_row(f"Without {row['rater']}", row) for row in found["without_rater"]]
    subset = "The round stopped at the majority, so these use only the random fifth of cases that went to everyone."
    header = ["Verdicts", "Flagged of interest", "Controls of interest", "Enrichment Ratio"]
    grids = [Grid("Under each rule, and without each rater", header, rows, subset * result["stop_at_majority"])]
    extremes = found["unrated"]
    if extremes["worst"] != extremes["best"]:
        rows = [_row("All against the tool", extremes["worst"]), _row("All in its favour", extremes["best"])]
        grids.append(Grid("If every case without a verdict had gone one way", header, rows))
    lead = "The protocol's rule gives the result. A finding that survives these changes does not hang on that choice."
    return Section("Would other choices change the ratio?", lead, grids=grids)


def _row(name: str, row: Result) -> list[str]:
    ratio = quoted({"counts": row, "enrichment_ratio": row["enrichment_ratio"]}, "enrichment_ratio")
    return [
        name,
        f"{row['flagged_hits']:,} of {row['flagged']:,}",
        f"{row['control_hits']:,} of {row['controls']:,}",
        ratio,
    ]


def _per_ten_thousand(share: Number) -> str:
    return rough(10_000 * float(share or 0))


def threshold_grid(tool: Result) -> Grid:
    listed = len(tool["thresholds"])
    tops = {1, *(max(round(listed * tenth / 10), 1) for tenth in (1, 2, 4, 6, 8, 10))}
    rows = [
        [
            f"Top {row['top']:,}",
            whole(row["hits"]),
            in_cell(row["precision"], percent),
            quoted({**tool, **row}, "enrichment_ratio"),
            quoted({**tool, **row}, "recall", percent),
            in_cell(row["false_alarm_rate"], _per_ten_thousand),
        ]
        for row in tool["thresholds"]
        if row["top"] in tops
    ]
    header = ["List", "Of interest", "Precision", "Enrichment Ratio", "Recall", "False alarms per 10,000"]
    return Grid(f"{tool['tool']}, cut at each length", header, rows, LIMITS_ONLY * lower_limits_lead(tool))
