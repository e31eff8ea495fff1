"""Written scenarios (the paper's section II.A): each model against the experts' ratings."""

from evaluation.methods.evaluation import Evaluation
from evaluation.methods.scenarios import report, wording
from evaluation.methods.scenarios.abridging import abridged
from evaluation.methods.scenarios.opening import opening
from evaluation.methods.scenarios.result import ScenarioResult
from evaluation.results.sheet import Sheet


def _compute(sheet: Sheet) -> ScenarioResult:
    from evaluation.methods.scenarios.compute import scenario_results

    return scenario_results(sheet)


SCENARIOS = Evaluation(
    shape=ScenarioResult,
    compute=_compute,
    complete_case=lambda row, item, sheet: row,
    opening=opening,
    sections=wording.sections,
    case_grid=wording.case_grid,
    abridge=abridged,
    title=lambda protocol: "Models against expert judgment",
    limits=report.LIMITS,
    design=report.design,
    flow=report.flow,
    measure=report.MEASURE,
    scores=report.scores,
    item="case",
    rating_columns="case scenario seat discipline status rating",
    case_columns="scenario case tool score raters mean_rating unsettled",
    keys_by_tool=["models", "gains"],
)
