"""Information on the probability scale, after Nelson's "Risk Metrics for Cyber Inference Assessment" (2014)."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import boxcox, chdtri, gammaincinv, rel_entr, xlogy

from evaluation.metrics.estimate import LEVEL, Estimate, Floats
from evaluation.metrics.resampling import DEFAULT_SEED, uniforms
from evaluation.shapes.forecasts import Information

DRAWS = 1000


def coupled_surprisal(probabilities: ArrayLike, kappa: float) -> Floats:
    """−(p^κ − 1)/κ, which is −ln p at κ = 0. Its slope at p = 1 is −1; times 1 + κ, its area is 1."""
    return 0.0 - boxcox(np.asarray(probabilities, dtype=float), kappa)


def as_probability(surprisal: float, kappa: float) -> float:
    """The probability with this coupled surprisal. Of a mean surprisal, it is the generalised mean."""
    if kappa == 0:
        return math.exp(-surprisal)
    return 0.0 if kappa * surprisal >= 1 else math.exp(math.log1p(-kappa * surprisal) / kappa)


def robust_kappa(decisive: float) -> float:
    return -2 * decisive / (2 + decisive)


def coupled_entropy(distributions: ArrayLike, kappa: float = 0) -> Floats:
    """The surprisal that each distribution (along the last axis) expects of itself."""
    p = np.asarray(distributions, dtype=float)
    return (p * coupled_surprisal(np.where(p > 0, p, 1), kappa)).sum(axis=-1)


def cross_entropy(p: ArrayLike, q: ArrayLike) -> Floats:
    """∏ q^p: the average probability that q gives to events drawn from p."""
    return np.exp(xlogy(p, q).sum(axis=-1))


def entropy(p: ArrayLike) -> Floats:
    """∏ p^p: the average uncertainty of p."""
    return cross_entropy(p, p)


def divergence(p: ArrayLike, q: ArrayLike) -> Floats:
    """∏ (q/p)^p: 1 when q is p, and less otherwise. Entropy times divergence is cross-entropy."""
    return np.exp(-np.maximum(rel_entr(p, q).sum(axis=-1).round(14), 0))


def fuse(forecasts: ArrayLike, power: float = 1) -> Floats:
    """Several forecasts made into one: their generalised mean for each class, divided by the sum over classes.

    Parameters
    ----------
    forecasts : array_like
        The forecasts on the first axis, and the classes on the last.
    power : float
        1 is the arithmetic mean, and 0 the geometric. At 0 or less, one forecast's zero vetoes that class.

    Returns
    -------
    ndarray
        A case whose every class is vetoed gets NaN.

    References
    ----------
    Nelson (2014), "Risk Metrics for Cyber Inference Assessment".

    Examples
    --------
    Odds of 9 to 1 and of 1 to 1 have the geometric mean 3 to 1:

    >>> fuse([[0.9, 0.1], [0.5, 0.5]], power=0).round(3).tolist()
    [0.75, 0.25]
    """
    stacked = np.asarray(forecasts, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        means = np.exp(np.log(stacked).mean(axis=0)) if power == 0 else (stacked**power).mean(axis=0) ** (1 / power)
        return means / means.sum(axis=-1, keepdims=True)


def information(counts: ArrayLike, forecast: ArrayLike, *, seed: bytes = DEFAULT_SEED) -> Information:
    """How often each class occurred (p) against a forecast of that (q), on the probability scale.

    Parameters
    ----------
    counts : array_like
        How often each class occurred.
    forecast : array_like
        The mean forecast for each class, which is taken as given.
    seed : bytes
        For the points at which the 95% likelihood region of p is searched. The limits are the extremes over it.

    Returns
    -------
    Information
        Entropy ∏ p^p, the accuracy of knowing the base rates alone; cross-entropy ∏ q^p, that of giving every case the
        mean forecast; and divergence ∏ (q/p)^p, which is 1 when q is p.

    References
    ----------
    Nelson (2014), "Risk Metrics for Cyber Inference Assessment".

    Examples
    --------
    >>> found = information([50, 50], [0.8, 0.2])
    >>> [round(part.value, 3) for part in (found.entropy, found.cross_entropy, found.divergence)]
    [0.5, 0.4, 0.8]
    """
    observed, q = np.asarray(counts, dtype=float), np.asarray(forecast, dtype=float)
    n, classes = int(observed.sum()), len(observed)
    p = observed / n
    draws = gammaincinv(observed + 0.5, uniforms(seed, "information", (DRAWS, classes)))
    # Entropy and divergence have their extremes at these points, which no draw would hit.
    points = np.vstack([p, q / q.sum(), np.full(classes, 1 / classes), draws / draws.sum(axis=1, keepdims=True)])
    region = points[2 * n * rel_entr(p, points).sum(axis=1) <= chdtri(classes - 1, 1 - LEVEL)]

    def estimate(values: Floats) -> Estimate:
        return Estimate(float(values[0]), float(values.min()), float(values.max()), n, "likelihood region")

    return Information(estimate(entropy(region)), estimate(cross_entropy(region, q)), estimate(divergence(region, q)))
