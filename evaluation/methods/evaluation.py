"""What each method must supply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from evaluation.metrics.estimate import Estimate
from evaluation.presentation.blocks import Box, Grid, Section
from evaluation.presentation.opening import Opening
from evaluation.results.sheet import Sheet
from evaluation.shapes.json import Json
from evaluation.shapes.rounds import CaseRow, RoundResult
from panel.core.draw import Item
from panel.core.protocol import Protocol

R = TypeVar("R", bound=RoundResult)


@dataclass(frozen=True)
class Measure:
    """What a study's rounds are compared by. It runs from 0 to 1."""

    name: str
    slug: str
    chance: float | None = None
    is_percentage: bool = False


@dataclass(frozen=True)
class Score:
    """How one tool or model did on its method's measure."""

    tool: str
    estimate: Estimate
    written: str


@dataclass(frozen=True, kw_only=True)
class Evaluation(Generic[R]):
    # The type of its results. `compute` imports SciPy when it is called, so that showing a result never does.
    shape: type[R]
    compute: Callable[[Sheet], R]
    # Adds what the panel made of a case to its row.
    complete_case: Callable[[CaseRow, Item, Sheet], CaseRow]

    # The first screen, and page one of the report. Its last argument is what a rater is called, such as "expert".
    opening: Callable[[R, str], Opening]
    # Every measure, in sections that open on request. The first one's lead gives way to the headline.
    sections: Callable[[R], list[Section]]
    case_grid: Callable[[Sequence[CaseRow]], Grid]
    # Leaves out of its JSON the points that charts have no room for. All the words stay the same.
    abridge: Callable[[Json], Json] = lambda result: result

    # The report.
    title: Callable[[Protocol], str]
    # What the finding cannot show.
    limits: Sequence[str]
    # Who judged what, in a sentence. Its last argument is the panel, such as "5 experts".
    design: Callable[[Protocol, R, str], str]
    # The flow diagram's rows, from the drawn cases down.
    flow: Callable[[Protocol, R, Sequence[CaseRow]], list[list[Box]]]
    measure: Measure
    scores: Callable[[R], list[Score]]

    # The exports. `item` is what a rater answers about, and `exports.columns` explains each column.
    item: str
    rating_columns: str
    case_columns: str
    # The keys of the JSON under which figures stand by tool.
    keys_by_tool: Sequence[str] = ()
