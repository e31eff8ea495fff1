"""Intervals that resample cases: Rubin's Bayesian bootstrap, with one imagined case against each limit.

A plain bootstrap cannot show what the sample happens to lack: if raters never disagreed, every resample agrees too.
Clopper and Pearson's interval for a share is the Bayesian bootstrap with one imagined failure for the lower limit
and one imagined success for the upper. The same is done here for measures of agreement: the lower limit imagines one
case rated by chance, and the upper one case rated in step.

There are 1,000 draws of flat Dirichlet weights. In a small sample the percentiles move outwards as Student's t does,
and an interval needs three cases.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from evaluation.metrics.estimate import LEVEL, Estimate
from evaluation.metrics.resampling import uniforms

Floats = NDArray[np.float64]
# From cases (a row each) and their weights (cases by draws) to values, with the draws on the last axis.
Statistic = Callable[[Floats, Floats], Floats]

DRAWS = 1000
# The draws take turns among this many candidates for the imagined case.
IMAGINED = 40
# Each random stream gives about this many weights. This is part of the method: another number moves every interval.
STREAM = 250_000
# A statistic gets at most about this many weights at once. This bounds memory, and has no effect on any figure.
BATCH = 250_000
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
    sides = np.concatenate([cases, low]), np.concatenate([cases, high])
    batches = _batches(seed, len(cases))
    return np.concatenate([[statistic(rows, weights) for rows in sides] for weights in batches], axis=-1)


def _batches(seed: bytes, cases: int) -> Iterator[Floats]:
    """The weights of every draw in order, a few draws at a time."""
    per_stream, per_batch = max(1, STREAM // (cases + IMAGINED)), max(1, BATCH // (cases + IMAGINED))
    for first in range(0, DRAWS, per_stream):
        weights = _weights(seed, cases, range(first, min(first + per_stream, DRAWS)))
        for start in range(0, weights.shape[1], per_batch):
            yield weights[:, start : start + per_batch]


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


def centred(values: Floats, weights: Floats) -> Floats:
    """Values (one column, or one for each draw) less their weighted mean in each draw."""
    return values - total(weights, values) / weights.sum(axis=0)


def total(*factors: Floats) -> Floats:
    """The sum over cases of the factors' product, for each draw."""
    return np.einsum(",".join(["ij"] * len(factors)) + "->j", *factors)


def midranks(totals: Floats) -> Floats:
    """The rank of each value, given the total weight on each in rising order. Ties share the middle rank."""
    return totals.cumsum(axis=0) - totals / 2
