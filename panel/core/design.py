"""What raters' errors and stopping at the majority do to a list, and the design that follows. Pure arithmetic."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from panel.core.protocol import MAX_ARM, Protocol, Rule

# Two minutes is what the paper allows for a case.
MINUTES = 2.0
USUAL_RATERS = 5
# In a round that stops at the majority, this share of the cases goes to every rater.
FOR_EVERYONE = 0.2


def miss_rate(error_rate: float) -> float:
    """How often a rater overlooks a person of interest, if they pick a harmless one at `error_rate`.

    Real experts overlook about twice as often: five dentists 26% against 11% (Espeland and Handelman, 1989).
    The second factor keeps the result under one half.
    """
    return 2 * error_rate * (1 - error_rate)


def verdict_rate(rate: float, raters: int, error_rate: float, rule: Rule = Rule.MAJORITY) -> float:
    """The share of some people that a panel calls of interest, if `rate` are and each rater errs by themselves.

    A mean rating is taken to behave like the majority.
    """
    needed = {Rule.ANY: 1, Rule.ALL: raters}.get(rule, raters // 2 + 1)
    found = _slips(raters, miss_rate(error_rate))[: raters - needed + 1].sum()
    wrongly_picked = _slips(raters, error_rate)[needed:].sum()
    return min(float(rate * found + (1 - rate) * wrongly_picked), 1.0)


@lru_cache(maxsize=8)
def _slips(raters: int, error_rate: float) -> np.ndarray:
    """The chance that 0, 1, … raters err."""
    chances = np.ones(1)
    for _ in range(raters):
        chances = np.convolve(chances, [1 - error_rate, error_rate])
    return chances


@lru_cache(maxsize=8)
def judgments_per_case(raters: int, error_rate: float) -> float:
    """On average, when a case stops at the majority. With an even panel, this is a little high for a no."""
    majority, asked = raters // 2 + 1, 0.0
    # undecided[k] is the chance that k raters have erred so far, and neither side has a majority.
    undecided = np.ones(1)
    for answered in range(1, raters + 1):
        asked += float(undecided.sum())
        undecided = np.convolve(undecided, [1 - error_rate, error_rate])
        erred = np.arange(answered + 1)
        undecided[np.maximum(erred, answered - erred) >= majority] = 0
    return FOR_EVERYONE * raters + (1 - FOR_EVERYONE) * asked


@dataclass(frozen=True)
class Recommended:
    flagged: int
    controls: int
    stop_at_majority: bool
    # For the whole panel, and for each rater.
    hours: float
    hours_each: float


def recommended_design(population: int | None = None, raters: int | None = None) -> Recommended:
    """The work of the paper's 50 flagged people and 50 controls, with what stopping saves spent on more controls.

    A small population gets a list of a tenth of its people. What is not known yet is taken to be as in the paper.
    """
    raters = raters or USUAL_RATERS
    people = max(population, 2) if population else MAX_ARM
    flagged = min(Protocol.flagged, max(people // 10, 1))
    each = judgments_per_case(raters, Protocol.error_rate)
    cases = min(int(2 * flagged * raters / each + 1e-9), people)
    hours = hours_each(cases, raters)
    return Recommended(flagged, cases - flagged, stop_at_majority=True, hours=hours * raters, hours_each=hours)


def hours_each(cases: int, raters: int) -> float:
    """One rater's work on a list that stops at the majority."""
    return cases * judgments_per_case(raters, Protocol.error_rate) * MINUTES / 60 / raters
