"""The intraclass correlation, two-way random and absolute, over the cases that every rater rated.

These are Shrout and Fleiss's (1979) ICC(2,1) and ICC(2,k). Raters count as a sample of possible raters, so a
difference in severity lowers the value, and the interval allows for having met only a few of them.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri, fdtri

from evaluation.metrics.case_bootstrap import DRAWS, Floats, draw, limits, observed, total
from evaluation.metrics.estimate import LEVEL, Estimate
from evaluation.metrics.ratings import NO_VARIATION, canonical, complete, imagined_panels, rated, why_incomplete
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.ratings import Icc

# Ratings are scaled to variance 1, so anything smaller than this is rounding error.
NOTHING = 1e-12


def icc(ratings: ArrayLike, *, classic: bool = False, seed: bytes = DEFAULT_SEED) -> Icc:
    """The reliability of one rater's rating, and of the mean of all the raters.

    Parameters
    ----------
    ratings : array_like
        Cases by raters. Only the cases that every rater rated are used.
    classic : bool
        Give the F interval of other software, which is too narrow when raters differ in severity.
    seed : bytes
        For the default interval: that of `case_bootstrap`, with the raters' mean square drawn from its pivot.

    Returns
    -------
    Icc
        The average's lower limit can be minus infinity.

    References
    ----------
    Shrout and Fleiss (1979), Psychological Bulletin 86, 420–428.

    Examples
    --------
    Their worked example:

    >>> found = icc([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    >>> round(found.single.value, 2), round(found.average.value, 2)
    (0.29, 0.62)
    """
    matrix = rated(ratings)
    cases = complete(matrix)
    n, k = cases.shape
    if reason := why_incomplete(matrix):
        return Icc.undefined(reason, n)
    cases = canonical(cases)
    cases = (cases - cases.mean()) / cases.std()
    between, error = observed(_mean_squares, cases)
    raters = n * cases.mean(axis=0).var(ddof=1)
    if between + raters < NOTHING and n == k == 2:
        return Icc.undefined(f"{NO_VARIATION} between cases or between raters", n)
    value = float(_single(between, raters, error, n, k))
    if classic:
        single = _f_interval(value, between, raters, error, n, k)
    else:
        # The raters' mean square is drawn from its chi-squared pivot, as in a generalised confidence interval.
        drawn = raters * _pivots(k - 1)
        lower, upper = draw(_mean_squares, cases, *imagined_panels(cases, seed), seed)
        lower, upper = _single(lower[0], drawn, lower[1], n, k), _single(upper[0], drawn, upper[1], n, k)
        single = limits(value, lower, upper, n, "Bayesian bootstrap of cases, with a pivot for raters")
    return Icc(single, _average(single, k))


def _mean_squares(cases: Floats, weights: Floats) -> Floats:
    """The mean squares between cases and of the residuals."""
    k = cases.shape[1]
    count = weights.sum(axis=0)
    means = cases.mean(axis=1)
    gaps = cases - means[:, None]
    gap_sums = gaps.T @ weights
    between = k * (means**2 @ weights - (means @ weights) ** 2 / count)
    error = ((gaps**2).sum(axis=1) @ weights - total(gap_sums, gap_sums) / count) / (k - 1)
    return np.maximum([between, error], 0) / (count - 1)


def _single(between: Floats, raters: Floats, error: Floats, n: int, k: int) -> Floats:
    return (between - error) / (between + (k - 1) * error + k * (raters - error) / n)


@lru_cache(maxsize=16)
def _pivots(freedom: int) -> Floats:
    return freedom / chdtri(freedom, (np.arange(DRAWS) + 0.5) / DRAWS)


def _f_interval(value: float, between: float, raters: float, error: float, n: int, k: int) -> Estimate:
    """Shrout and Fleiss's interval, with Satterthwaite's degrees of freedom."""
    of_raters, of_error = k * value * raters, (n * (1 + (k - 1) * value) - k * value) * error
    if abs(of_raters + of_error) > NOTHING:
        freedom = (of_raters + of_error) ** 2 / (of_raters**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1)))
        quantiles = fdtri(n - 1, freedom, [(1 + LEVEL) / 2, (1 - LEVEL) / 2])
        low, high = _single(between / quantiles, np.array(raters), np.array(error), n, k)
        if low <= value <= high:
            return Estimate(value, float(low), float(high), n, "F (Shrout and Fleiss)")
    return Estimate(value, n=n, reason="too little variation for the F interval")


def _average(single: Estimate, k: int) -> Estimate:
    """The Spearman–Brown formula, which rises with the single ICC and so carries its limits over."""

    def stepped_up(value: float | None) -> float | None:
        if value is None:
            return None
        divisor = 1 + (k - 1) * value
        return k * value / divisor if divisor > NOTHING else -math.inf

    value = stepped_up(single.value)
    if value == -math.inf:
        return Estimate.undefined("the cases' mean ratings vary too little", single.n)
    return replace(single, value=value, low=stepped_up(single.low), high=stepped_up(single.high))
