"""A list (the paper's Method 1), for one tool or several."""

from dataclasses import replace

from evaluation.methods.evaluation import Evaluation
from evaluation.methods.lists import report, wording
from evaluation.methods.lists.abridging import abridged
from evaluation.methods.lists.opening import opening
from evaluation.methods.lists.result import ListResult
from evaluation.methods.shared import arm_of, blind_title
from evaluation.results.sheet import Sheet
from evaluation.shapes.rounds import CaseRow
from panel.core.draw import Item


def _compute(sheet: Sheet) -> ListResult:
    from evaluation.methods.lists.compute import list_results

    return list_results(sheet)


def _complete_case(row: CaseRow, item: Item, sheet: Sheet) -> CaseRow:
    verdict = sheet.verdicts([item.label], sheet.record.protocol.verdict_rule)[item.label]
    yes_votes = sum(bool(answer.of_interest) for answer in sheet.answers(item.label))
    return replace(row, arm=arm_of(row), yes_votes=yes_votes, verdict=verdict)


LIST = Evaluation(
    shape=ListResult,
    compute=_compute,
    complete_case=_complete_case,
    opening=opening,
    sections=wording.sections,
    case_grid=wording.case_grid,
    abridge=abridged,
    title=blind_title,
    limits=report.LIMITS,
    design=report.design,
    flow=report.flow,
    measure=report.MEASURE,
    scores=report.scores,
    item="case",
    rating_columns="case code flagged repeat_of seat discipline adjudicator status rating of_interest reasons",
    case_columns="code case tool arm rank score raters yes_votes mean_rating verdict unsettled",
    keys_by_tool=["tools"],
)
