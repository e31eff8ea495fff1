"""How well a model's scores fit the experts' ratings (Greitzer and Ferryman, section II.A).

`scores` has one number for each case; `ratings` is cases by raters, with NaN where a rating is missing.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from evaluation.metrics.case_bootstrap import IMAGINED, Floats, by_chance, centred, estimates, in_step, observed, total
from evaluation.metrics.correlation import rank_correlation, why_no_correlation
from evaluation.metrics.estimate import Estimate
from evaluation.metrics.ratings import NO_VARIATION, case_means, in_order, sizes
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.ratings import Fit, ModelFits, Scatter


def fit(scores: ArrayLike, ratings: ArrayLike, *, seed: bytes = DEFAULT_SEED) -> Fit:
    """How closely one model's scores follow the experts' ratings.

    Parameters
    ----------
    scores : array_like
        One for each case. A case without a score, or without any rating, is left out.
    ratings : array_like
        Cases by raters, with NaN where a rating is missing.
    seed : bytes
        For the intervals, which are those of `case_bootstrap`.

    Returns
    -------
    Fit
        R² over every rating, as in the paper's Figure 1, and over the cases' means; rank correlations; and the scatter.

    Notes
    -----
    R² is blind to direction. Its interval is made for r and then squared, so it reaches 0 whenever r could be 0.

    References
    ----------
    Greitzer and Ferryman, section II.A.

    Examples
    --------
    The scores explain all of the cases' means, but only 16 of the ratings' sum of squares of 22:

    >>> found = fit([1, 2, 3], [[1, 3], [3, 5], [5, 7]])
    >>> round(found.r_squared_means, 3), round(found.r_squared, 3)
    (1.0, 0.727)
    """
    columns, matrix = _usable([scores], ratings)
    cases = _summaries(columns, matrix)
    ranks = rank_correlation(columns[:, 0], matrix, seed=seed)
    over_all, over_means = _r_squared(cases, seed)
    return Fit(
        cases=len(cases),
        ratings=int(sizes(matrix).sum()),
        r_squared=over_all.value,
        r_squared_interval=over_all,
        r_squared_means=over_means.value,
        r_squared_means_interval=over_means,
        spearman=ranks.spearman,
        kendall_tau=ranks.kendall_tau,
        scatter=_scatter(columns[:, 0], matrix, cases),
    )


def fit_models(
    models: Mapping[str, ArrayLike],
    ratings: ArrayLike,
    *,
    indicators: ArrayLike | None = None,
    seed: bytes = DEFAULT_SEED,
) -> ModelFits:
    """Several models beside the counting model, whose score is each case's number of `indicators`."""
    fits = {name: fit(scores, ratings, seed=seed) for name, scores in models.items()}
    if indicators is None:
        return ModelFits(fits, None, {})
    gains = {name: gain(scores, indicators, ratings, seed=seed) for name, scores in models.items()}
    return ModelFits(fits, fit(indicators, ratings, seed=seed), gains)


def gain(scores: ArrayLike, baseline: ArrayLike, ratings: ArrayLike, *, seed: bytes = DEFAULT_SEED) -> Estimate:
    """A model's R² over every rating less that of a baseline, on the same cases.

    Parameters
    ----------
    scores, baseline : array_like
        Each model's score for each case. The paper's baseline is the number of indicators present.
    ratings, seed
        As for `fit`.

    Returns
    -------
    Estimate

    Examples
    --------
    The correlations are 1 and 0.8:

    >>> round(gain([1, 2, 3, 4], [1, 3, 2, 4], [[1], [2], [3], [4]]).value, 2)
    0.36
    """
    cases = _summaries(*_usable([scores, baseline], ratings))
    of_model, of_baseline = [0, 2, 3, 4], [1, 2, 3, 4]
    if reason := why_no_correlation(cases[:, of_model]) or why_no_correlation(cases[:, of_baseline]):
        return Estimate.undefined(reason, len(cases))

    def difference(rows: Floats, weights: Floats) -> Floats:
        return _weighted_r(rows[:, of_model], weights)[:1] ** 2 - _weighted_r(rows[:, of_baseline], weights)[:1] ** 2

    # Against each limit stands a case that one model places rightly and the other by chance.
    chance, step = _imagined(cases[:, of_model], seed)
    baseline_chance, baseline_step = _imagined(cases[:, of_baseline], seed)
    low, high = np.hstack([chance[:, :1], baseline_step]), np.hstack([step[:, :1], baseline_chance])
    return estimates(difference, cases, low=low, high=high, seed=seed)[0]


def _usable(scores: list[ArrayLike], ratings: ArrayLike) -> tuple[Floats, Floats]:
    columns, matrix = np.array(scores, dtype=float).T, np.asarray(ratings, dtype=float)
    keep = ~np.isnan(columns).any(axis=1) & (sizes(matrix) > 0)
    return columns[keep], matrix[keep]


def _summaries(scores: Floats, ratings: Floats) -> Floats:
    """A row for each case: its scores, then its ratings' mean, number and variance."""
    means, count = case_means(ratings), sizes(ratings)
    variances = np.nansum((np.sort(ratings, axis=1) - means[:, None]) ** 2, axis=1) / count
    return in_order(np.column_stack([scores, means, count, variances]))


def _weighted_r(cases: Floats, weights: Floats) -> Floats:
    """Pearson's r over every rating, and over the cases' means."""
    score, mean, count, variance = cases.T[:, :, None]
    found = []
    for weight, within in ((weights * count, variance), (weights, 0 * variance)):
        x, y = centred(score, weight), centred(mean, weight)
        spread = total(weight, x, x) * (total(weight, y, y) + total(weight, within))
        found.append(total(weight, x, y) / np.sqrt(spread))
    return np.clip(found, -1, 1)


def _imagined(cases: Floats, seed: bytes) -> tuple[Floats, Floats]:
    """Typical cases, scored by chance and scored in the model's own direction. Both have the same mean ratings."""
    # They are spread over the range, not over the values seen: r hangs on far-out cases, which a sample often lacks.
    scores, means = (np.linspace(column.min(), column.max(), IMAGINED) for column in cases.T[:2])
    direction = -1 if observed(_weighted_r, cases)[0] < 0 else 1
    scales = [scores[::direction], means]
    chance = by_chance(scales, seed)
    typical = np.tile(cases[:, 2:].mean(axis=0), (IMAGINED, 1))
    return np.hstack([chance[chance[:, 1].argsort(kind="stable")], typical]), np.hstack([in_step(scales), typical])


def _r_squared(cases: Floats, seed: bytes) -> tuple[Estimate, Estimate]:
    """The interval is made for r and then squared, so that it reaches 0 whenever r could be 0."""
    n = len(cases)
    if reason := why_no_correlation(cases):
        # Ratings that vary only within cases leave something to explain, and the model explains none of it.
        if reason == NO_VARIATION and np.ptp(cases[:, 0]) and cases[:, 3].max() > 1e-20:
            flat = Estimate(0.0, n=n, reason=f"{NO_VARIATION} in the cases' means")
            return flat, Estimate.undefined(reason, n)
        return Estimate.undefined(reason, n), Estimate.undefined(reason, n)
    if observed(_weighted_r, cases)[0] < 0:
        cases = in_order(cases * [-1, 1, 1, 1])
    low, high = _imagined(cases, seed)
    over_all, over_means = estimates(_weighted_r, cases, low=low, high=high, seed=seed)
    return _squared(over_all), _squared(over_means)


def _squared(r: Estimate) -> Estimate:
    value, low, high = np.array([r.value, r.low, r.high], dtype=float).tolist()
    least = 0.0 if low <= 0 <= high else min(low**2, high**2)
    return replace(r, value=value**2, low=least, high=max(low**2, high**2))


def _scatter(scores: Floats, ratings: Floats, cases: Floats) -> Scatter:
    rows, columns = np.nonzero(~np.isnan(ratings))
    spots, counts = np.unique(np.column_stack([scores[rows], ratings[rows, columns]]), axis=0, return_counts=True)
    points = [(score, rating, count) for (score, rating), count in zip(spots.tolist(), counts.tolist(), strict=True)]
    means = [(score, mean) for score, mean in cases[:, :2].tolist()]
    if len(np.unique(scores)) < 2:
        return Scatter(points, means, None, None)
    middle = np.average(spots, axis=0, weights=counts)
    x, y = (spots - middle).T
    slope = float((counts * x) @ y / ((counts * x) @ x))
    return Scatter(points, means, slope, float(middle[1] - slope * middle[0]))
