"""Rank correlations between a score and a rating, with intervals that resample cases."""

import numpy as np
from numpy.typing import ArrayLike

from evaluation.metrics.case_bootstrap import (
    Floats,
    Pending,
    Statistic,
    by_chance,
    in_step,
    midranks,
    total,
    worked_out,
)
from evaluation.metrics.estimate import Estimate
from evaluation.metrics.ratings import NO_VARIATION, case_means, in_order, ranked, tally
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.ratings import RankCorrelation


def rank_correlation(scores: ArrayLike, ratings: ArrayLike, *, seed: bytes = DEFAULT_SEED) -> RankCorrelation:
    """A score for each case against the panel's mean rating.

    Parameters
    ----------
    scores : array_like
        One for each case, or NaN.
    ratings : array_like
        Cases by raters, with NaN where a rating is missing.
    seed : bytes
        For the intervals, which are those of `case_bootstrap`.

    Returns
    -------
    RankCorrelation
        Spearman's rho and Kendall's tau-b, over the cases that have a score and a rating.

    Examples
    --------
    One of the six pairs of cases is in the wrong order, so tau is (5 − 1)/6:

    >>> found = rank_correlation([1, 2, 3, 4], [[1], [5], [3], [9]])
    >>> round(found.spearman.value, 3), round(found.kendall_tau.value, 3)
    (0.8, 0.667)
    """
    means = case_means(np.asarray(ratings, dtype=float))
    both = [_pending(statistic, scores, means, seed) for statistic in (_weighted_rho, _weighted_tau)]
    return RankCorrelation(*worked_out(both, seed))


def pending_spearman(first: ArrayLike, second: ArrayLike, seed: bytes) -> Estimate | Pending:
    """Spearman's rho over the cases that have both values."""
    return _pending(_weighted_rho, first, second, seed)


def why_no_correlation(cases: Floats) -> str | None:
    """Why the first two columns have no correlation, if they have none."""
    if len(cases) < 3:
        return "needs three cases"
    return None if np.ptp(cases[:, :2], axis=0).all() else NO_VARIATION


def _pending(statistic: Statistic, first: ArrayLike, second: ArrayLike, seed: bytes) -> Estimate | Pending:
    cases = np.column_stack([np.asarray(first, dtype=float), np.asarray(second, dtype=float)])
    cases = cases[~np.isnan(cases).any(axis=1)]
    if reason := why_no_correlation(cases):
        return Estimate.undefined(reason, len(cases))
    # A backward ranking is turned round and turned back, so that the case imagined by chance always pulls towards 0.
    backward = _weighted_rho(ranked(cases), np.ones((len(cases), 1))).item() < 0
    cases = in_order(ranked(cases * [-1 if backward else 1, 1]))
    scales = [np.unique(column) for column in cases.T]
    return Pending(statistic, cases, low=by_chance(scales, seed), high=in_step(scales), negated=backward)


def _weighted_rho(cases: Floats, weights: Floats) -> Floats:
    ranks, spread = [], np.ones(weights.shape[1])
    for column in cases.T:
        totals = tally(column[:, None]).T @ weights
        own = midranks(totals) - totals.sum(axis=0) / 2
        spread *= total(totals, own, own)
        ranks.append(own[column.astype(np.intp)])
    return np.clip(total(weights, *ranks) / np.sqrt(spread), -1, 1)[None]


def _weighted_tau(cases: Floats, weights: Floats) -> Floats:
    """Concordant less discordant pairs, in n log n steps. SciPy's tau takes no weights for cases.

    Two cases that differ in y are compared once: at the highest bit in which their ranks differ.
    """
    x, y = cases.astype(np.intp).T
    span = x.max() + 1
    surplus = np.zeros(weights.shape[1])
    for bit in range(int(y.max()).bit_length()):
        group = (y >> (bit + 1)) * span
        key = group + x
        upper = (y >> bit) % 2 == 1
        lower = np.flatnonzero(~upper)[key[~upper].argsort()]
        running = np.concatenate([np.zeros_like(weights[:1]), weights[lower].cumsum(axis=0)])
        start, before, after, end = (
            running[key[lower].searchsorted(edge[upper])] for edge in (group, key, key + 1, group + span)
        )
        surplus += total(weights[upper], (before - start) - (end - after))
    tied = [tally(column[:, None]).T @ weights for column in cases.T]
    untied = [(weights.sum(axis=0) ** 2 - total(totals, totals)) / 2 for totals in tied]
    return np.clip(surplus / np.sqrt(untied[0] * untied[1]), -1, 1)[None]
