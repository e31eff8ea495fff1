"""The results of a list (the paper's Method 1), for one tool or several."""

from typing import Any

import numpy as np

from evaluation.metrics.correlation import rank_correlation
from evaluation.metrics.roc import roc
from evaluation.metrics.strata import stratified_enrichment, unflagged_rate
from evaluation.metrics.thresholds import thresholds
from evaluation.metrics.tools import Sample, Verdicts, compare_tools
from evaluation.metrics.weighted_risk import WeightedRiskProfile, weighted_risk_profile
from evaluation.results.raters import consistency, panel_agreement
from evaluation.results.sensitivity import Sensitivity
from evaluation.results.sheet import Sheet


def list_results(sheet: Sheet) -> dict[str, Any]:
    protocol, drawn = sheet.record.protocol, sheet.record.draw
    label = {code: label for label, code in drawn.codes.items()}
    sample = Sample(
        {tool.name: [label[code] for code in drawn.flagged[tool.name]] for tool in protocol.tools},
        [label[code] for code in drawn.controls],
        sheet.record.population,
    )
    verdicts = sheet.verdicts(sheet.labels, protocol.verdict_rule)
    sensitivity = Sensitivity(sheet, sample, verdicts)
    tools = {
        tool.name: {
            **_tool_results(sheet, sample, verdicts, tool.name),
            "sensitivity": sensitivity.of(tool.name),
            "risk_profile": _risk_profile(sheet, sample, verdicts, tool.name) if tool.gives_probabilities else None,
        }
        for tool in protocol.tools
    }
    arms = {"flagged": sample.flagged, "controls": set(sample.controls)}
    shared = {
        "cases": sum(found is not None for found in verdicts.values()),
        "verdict_rule": protocol.verdict_rule.value,
        "cut_off": protocol.cut_off,
        "stop_at_majority": protocol.stop_at_majority,
        "flow": {arm: sheet.flow(members) for arm, members in arms.items()},
        "agreement": panel_agreement(sheet, arms),
        "consistency": consistency(sheet),
    }
    if len(tools) == 1:
        return {**tools[protocol.tools[0].name], **shared}
    return {"tools": tools, "comparison": compare_tools(sample, verdicts), **shared}


def _tool_results(sheet: Sheet, sample: Sample, verdicts: Verdicts, tool: str) -> dict[str, Any]:
    record = sheet.record
    strata = sample.strata(tool, verdicts)
    # The panel's table is this tool's list and the controls, as if the round had been its own.
    table = [label for label in (*sample.lists[tool], *sample.controls) if verdicts[label] is not None]
    scores = sheet.scores(tool, table)
    # Places stand in for scores, which are minus infinity for the unscored.
    places = np.unique(scores, return_inverse=True)[1]
    return {
        "tool": tool,
        **vars(stratified_enrichment(strata, record.protocol.staff, record.protocol.cost)),
        "unflagged_rate": unflagged_rate(strata),
        "shared_round": len(sample.lists) > 1,
        "tied_at_cut": record.draw.tied_at_cut[tool],
        "flow": {"flagged": sheet.flow(sample.lists[tool]), "controls": sheet.flow(sample.controls)},
        "thresholds": thresholds(sample, tool, verdicts),
        "panel_roc": roc(scores, [bool(verdicts[label]) for label in table]),
        "rank_correlation": rank_correlation(places, sheet.ratings(table), seed=record.seed),
    }


def _risk_profile(sheet: Sheet, sample: Sample, verdicts: Verdicts, tool: str) -> WeightedRiskProfile:
    own = sample.lists[tool]
    groups = [own, sorted(sample.flagged.difference(own)), sample.controls]
    sizes = [len(own), len(groups[1]), sample.population - len(sample.flagged)]
    judged = [[label for label in group if verdicts[label] is not None] for group in groups]
    return weighted_risk_profile(
        [
            (size, sheet.scores(tool, labels), [bool(verdicts[label]) for label in labels])
            for size, labels in zip(sizes, judged, strict=True)
        ]
    )
