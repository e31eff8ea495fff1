"""Intervals that resample cases: Rubin's Bayesian bootstrap, with one imagined case against each limit.

A plain bootstrap cannot show what the sample happens to lack: if raters never disagreed, every resample agrees too.
Clopper and Pearson's interval for a share is the Bayesian bootstrap with one imagined failure for the lower limit
and one imagined success for the upper. The same is done here for measures of agreement: the lower limit imagines one
case rated by chance, and the upper one case rated in step.

There are 1,000 draws of flat Dirichlet weights. In a small sample the percentiles move outwards as Student's t does,
and an interval needs three cases.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from evaluation.metrics.estimate import LEVEL, Estimate
from evaluation.metrics.monotone import mapped
from evaluation.metrics.resampling import uniforms

Floats = NDArray[np.float64]
# From cases (a row each) and their weights (cases by draws) to values, with the draws on the last axis.
# Two equal rows must give the same as one row with both their weights.
Statistic = Callable[[Floats, Floats], Floats]

DRAWS = 1000
# The draws take turns among this many candidates for the imagined case.
IMAGINED = 40
# Each random stream gives about this many weights. This is part of the method: another number moves every interval.
STREAM = 250_000
# The next three have no effect on any figure. A statistic gets about this many weights at once, which bounds memory.
BATCH = 250_000
# But it reads all its cases each time, so with fewer draws than this its cost would grow with their square.
FEWEST_DRAWS = 40
# Making the weights costs more than most statistics do, so up to this many statistics share them.
TOGETHER = 30
METHOD = "Bayesian bootstrap of cases"


def in_step(scales: Sequence[Floats]) -> Floats:
    """Imagined cases that stand at the same place on every scale, spread evenly over each scale's values."""
    places = (np.arange(IMAGINED) + 0.5) / IMAGINED
    return np.column_stack([scale[(places * len(scale)).astype(np.intp)] for scale in scales])


def by_chance(scales: Sequence[Floats], seed: bytes) -> Floats:
    """Imagined cases whose place on one scale says nothing of their place on another."""
    shuffles = uniforms(seed, "imagined", (len(scales), IMAGINED)).argsort(axis=1, kind="stable")
    return np.take_along_axis(in_step(scales), shuffles.T, axis=0)


def observed(statistic: Statistic, cases: Floats) -> Floats:
    """The statistic with each case counted once."""
    return statistic(cases, np.ones((len(cases), 1)))[..., 0]


def draw(statistic: Statistic, cases: Floats, low: Floats, high: Floats, seed: bytes) -> Floats:
    """The statistic under each draw of weights: first with the `low` imagined cases, then with the `high` ones.

    `cases` must be in an order that depends on their content alone.
    """
    return _draw_together([Pending(statistic, cases, low, high)], seed)[0]


@dataclass(frozen=True)
class Pending:
    """The arguments of `draw`, for an estimate that `worked_out` makes along with others."""

    statistic: Statistic
    cases: Floats
    low: Floats
    high: Floats
    # Whether the estimate is minus the statistic.
    negated: bool = False


class _Values:
    """One statistic's values, from weights that arrive a few draws at a time. Equal cases are merged."""

    def __init__(self, pending: Pending) -> None:
        rows = pending.cases.reshape(len(pending.cases), -1)
        same = (rows[1:] == rows[:-1]) | (np.isnan(rows[1:]) & np.isnan(rows[:-1]))
        firsts = np.flatnonzero(np.append(True, ~same.all(axis=1)))
        self._statistic = pending.statistic
        self._sides = [np.concatenate([pending.cases[firsts], imagined]) for imagined in (pending.low, pending.high)]
        self._starts = np.append(firsts, len(rows) + np.arange(IMAGINED))
        self._per_batch = max(FEWEST_DRAWS, BATCH // len(self._starts))
        self._waiting: list[Floats] = []
        self.batches: list[list[Floats]] = []

    def add(self, weights: Floats, *, last: bool) -> None:
        if len(self._starts) < len(weights):
            weights = np.add.reduceat(weights, self._starts)
        self._waiting.append(weights)
        if last or len(self._waiting) * weights.shape[1] >= self._per_batch:
            batch, self._waiting = np.hstack(self._waiting), []
            self.batches.append([self._statistic(rows, batch) for rows in self._sides])


def _draw_together(group: Sequence[Pending], seed: bytes) -> list[Floats]:
    """All have the same number of cases, and so the same weights."""
    cases, each = len(group[0].cases), [_Values(pending) for pending in group]
    per_stream = max(1, STREAM // (cases + IMAGINED))
    for first in range(0, DRAWS, per_stream):
        draws = range(first, min(first + per_stream, DRAWS))
        weights = _weights(seed, cases, draws)
        for values in each:
            values.add(weights, last=draws.stop == DRAWS)
    return [np.concatenate(values.batches, axis=-1) for values in each]


@lru_cache(maxsize=2)
def _weights(seed: bytes, cases: int, draws: range) -> Floats:
    """Flat Dirichlet weights, scaled to average 1, over the cases and one of the imagined ones."""
    drawn = -np.log(uniforms(seed, f"weights/{draws.start}", (cases + 1, len(draws))))
    drawn *= (cases + 1) / drawn.sum(axis=0)
    turns = np.arange(IMAGINED)[:, None] == np.array(draws) % IMAGINED
    weights = np.concatenate([drawn[:cases], turns * drawn[cases]])
    weights.flags.writeable = False
    return weights


def limits(value: float, lower: Floats, upper: Floats, n: int, method: str = METHOD) -> Estimate:
    """Percentile limits, expanded for small samples as Student's t expands the normal interval (Hesterberg 2015)."""
    if n < 3:
        return Estimate(float(value), n=n, reason="an interval needs three cases")
    # Dirichlet weights give a mean the variance s²(n − 1)/(n(n + 1)), where s²/n is wanted.
    tail = ndtr(math.sqrt((n + 1) / (n - 1)) * stdtrit(n - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(lower, tail, method="weibull"), np.quantile(upper, 1 - tail, method="weibull")
    return Estimate(float(value), float(min(low, value)), float(max(high, value)), n, method)


def estimates(
    statistic: Statistic, cases: Floats, *, low: Floats, high: Floats, seed: bytes, n: int | None = None
) -> list[Estimate]:
    """Each row of the statistic with its interval. `low` and `high` are the cases imagined against each limit."""
    values = observed(statistic, cases)
    lower, upper = draw(statistic, cases, low, high, seed)
    return [limits(value, lower[row], upper[row], n or len(cases)) for row, value in enumerate(values)]


def worked_out(wanted: Sequence[Estimate | Pending], seed: bytes) -> list[Estimate]:
    """The same list, with each pending statistic's one estimate in its place."""
    found: dict[int, Estimate] = {}
    by_size: dict[int, dict[int, Pending]] = defaultdict(dict)
    for place, one in enumerate(wanted):
        if isinstance(one, Pending):
            by_size[len(one.cases)][place] = one
        else:
            found[place] = one
    for alike in by_size.values():
        for start in range(0, len(alike), TOGETHER):
            places = list(alike)[start : start + TOGETHER]
            drawn = _draw_together([alike[place] for place in places], seed)
            for place, (lower, upper) in zip(places, drawn, strict=True):
                found[place] = _only_estimate(alike[place], lower[0], upper[0])
    return [found[place] for place in range(len(wanted))]


def _only_estimate(pending: Pending, lower: Floats, upper: Floats) -> Estimate:
    found = limits(observed(pending.statistic, pending.cases)[0], lower, upper, len(pending.cases))
    return mapped(found, lambda value: 0 - value) if pending.negated else found


def centred(values: Floats, weights: Floats) -> Floats:
    """Values (one column, or one for each draw) less their weighted mean in each draw."""
    return values - total(weights, values) / weights.sum(axis=0)


def total(*factors: Floats) -> Floats:
    """The sum over cases of the factors' product, for each draw."""
    return np.einsum(",".join(["ij"] * len(factors)) + "->j", *factors)


def midranks(totals: Floats) -> Floats:
    """The rank of each value, given the total weight on each in rising order. Ties share the middle rank."""
    return totals.cumsum(axis=0) - totals / 2
