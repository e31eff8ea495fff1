"""Score intervals for a proportion and for a ratio of two. The limits take arrays as well as numbers."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv, ndtr

from evaluation.metrics.estimate import ALPHA, Estimate, Floats, Z

Limits = tuple[Floats, Floats]
# A value with its lower and upper limit.
Ranged = tuple[float, float, float]

# Ratios are sought between e^-40 and e^40, and halving that range 52 times leaves 14 digits.
_LOG_RANGE = 40.0
_HALVINGS = 52
# Three cases, with room for counts that are fractional.
_FEW = 3.5
# Below this, three hits are no rare event, and a rate keeps Wilson's limits.
_POISSON_FROM = 10


def wilson_limits(hits: ArrayLike, n: ArrayLike, z: float = Z) -> Limits:
    """Wilson (1927), without continuity correction. Counts may be fractional; n must be positive."""
    hits, n = np.asarray(hits, dtype=float), np.asarray(n, dtype=float)
    centre = (hits + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(np.maximum(hits * (n - hits), 0) / n + z**2 / 4) / (n + z**2)
    return np.where(hits <= 0, 0.0, centre - half), np.where(hits >= n, 1.0, centre + half)


def wilson(hits: float, n: int, *, if_empty: str = "there are no cases", z: float = Z) -> Estimate:
    """A share with Wilson's (1927) score interval, without continuity correction.

    Parameters
    ----------
    hits, n : float
        The cases with the property, and all cases.
    if_empty : str
        The reason to give if `n` is 0.
    z : float
        The normal quantile of the interval's level.

    Returns
    -------
    Estimate

    Examples
    --------
    R's `prop.test(24, 50, correct=FALSE)` gives the same:

    >>> [round(number, 3) for number in wilson(24, 50).numbers]
    [0.48, 0.348, 0.615]
    """
    if n == 0:
        return Estimate.undefined(if_empty, 0)
    low, high = wilson_limits(hits, n, z)
    return Estimate(float(hits / n), float(low), float(high), int(n), "Wilson")


def modified_wilson(hits: float, n: float, *, if_empty: str = "there are no cases", z: float = Z) -> Estimate:
    """Wilson's interval, but with Poisson's outer limit within three cases of none or all, where Wilson's falls short.

    Brown, Cai and DasGupta (2001).
    """
    if n == 0:
        return Estimate.undefined(if_empty, 0)
    low, high = (float(limit) for limit in wilson_limits(hits, n, z))
    tail = 2 * ndtr(-z)
    if 0 < hits < _FEW:
        low = min(low, float(gammaincinv(hits, tail)) / n)
    if 0 < n - hits < _FEW:
        high = max(high, 1 - float(gammaincinv(n - hits, tail)) / n)
    return Estimate(float(hits / n), low, high, round(n), "modified Wilson")


def koopman_limits(hits_a: ArrayLike, n_a: ArrayLike, hits_b: ArrayLike, n_b: ArrayLike, z: float = Z) -> Limits:
    """Koopman's (1984) score limits for (hits_a / n_a) / (hits_b / n_b), with no n/(n − 1) factor."""
    a, m, b, n = np.broadcast_arrays(*(np.asarray(count, dtype=float) for count in (hits_a, n_a, hits_b, n_b)))
    # The upper limit is the reciprocal of the inverse ratio's lower limit, so one search finds both.
    low, inverse = _lower_limit(np.stack([a, b]), np.stack([m, n]), np.stack([b, a]), np.stack([n, m]), z)
    with np.errstate(divide="ignore"):
        return low, 1 / inverse


def _lower_limit(a: Floats, m: Floats, b: Floats, n: Floats, z: float) -> Floats:
    """The ratio at which the score statistic, which falls as the ratio rises, comes down to z."""
    log_ratio, step = np.zeros(a.shape), _LOG_RANGE
    for _ in range(_HALVINGS):
        ratio = np.exp(log_ratio)
        # The likeliest rates with this ratio: the smaller root of a quadratic, in the form that does not cancel.
        linear = ratio * (m + b) + a + n
        rate_b = 2 * (a + b) / (linear + np.sqrt(np.maximum(linear**2 - 4 * ratio * (m + n) * (a + b), 0)))
        rate_a = ratio * rate_b
        variance = rate_a * (1 - rate_a) / m + ratio**2 * rate_b * (1 - rate_b) / n
        step /= 2
        log_ratio += np.where(a / m - ratio * b / n > z * np.sqrt(np.maximum(variance, 0)), step, -step)
    return np.where(a > 0, np.exp(log_ratio), 0.0)


@lru_cache(maxsize=1024)
def _limits_of_one(hits_a: float, n_a: float, hits_b: float, n_b: float, z: float) -> tuple[float, float]:
    """A round's raters, rules and depths give the same few counts again and again."""
    low, high = koopman_limits(hits_a, n_a, hits_b, n_b, z)
    return float(low), float(high)


def koopman(hits_a: float, n_a: int, hits_b: float, n_b: int, *, if_no_hits: str, z: float = Z) -> Estimate:
    """The ratio of two rates, with Koopman's score interval.

    Parameters
    ----------
    hits_a, n_a, hits_b, n_b : float
        The ratio is (hits_a / n_a) / (hits_b / n_b). Both sizes must be positive.
    if_no_hits : str
        The reason to give if neither group has a hit. The limits are then 0 and infinity.
    z : float
        The normal quantile of the interval's level.

    Returns
    -------
    Estimate

    References
    ----------
    Koopman (1984), Biometrics 40, 513–517.

    Examples
    --------
    Koopman's own example:

    >>> [round(number, 2) for number in koopman(36, 40, 16, 80, if_no_hits="no hits").numbers]
    [4.5, 2.94, 7.15]
    """
    low, high = _limits_of_one(float(hits_a), float(n_a), float(hits_b), float(n_b), z)
    if hits_a == hits_b == 0:
        return Estimate(None, low, high, n_a + n_b, "Koopman", if_no_hits)
    value = hits_a * n_b / (hits_b * n_a) if hits_b else float("inf")
    return Estimate(value, low, high, n_a + n_b, "Koopman")


def mover_ratio_limits(top: Ranged, bottom: Ranged) -> tuple[float, float]:
    """The limits of a ratio, recovered from those of its two independent parts (Donner and Zou, 2012)."""
    inverse = _mover_lower_limit(bottom, top)
    return _mover_lower_limit(top, bottom), 1 / inverse if inverse else math.inf


def _mover_lower_limit(top: Ranged, bottom: Ranged) -> float:
    """The r at which the lower limit of top − r × bottom is 0: a quadratic's root, in the form that does not cancel."""
    (a, a_low, _), (b, _, b_high) = top, bottom
    spread = a_low * (2 * a - a_low)
    return spread / (a * b + math.sqrt((a * b) ** 2 - spread * b_high * (2 * b - b_high))) if spread > 0 else 0.0


@dataclass(frozen=True)
class Intervals:
    """How a list's intervals are made."""

    # Wilson's and Koopman's limits cover as little as 84% when they rest on one to three hits.
    widen_few_hits: bool = True
    z: float = Z

    @property
    def alpha(self) -> float:
        """The one-sided p at which a test matches these intervals."""
        return ALPHA if self.z == Z else float(ndtr(-self.z))

    def rate(self, hits: float, n: int, *, if_empty: str = "there are no cases") -> Estimate:
        if self.widen_few_hits and n >= _POISSON_FROM:
            return modified_wilson(hits, n, z=self.z)
        return wilson(hits, n, if_empty=if_empty, z=self.z)

    def ratio(self, hits_a: float, n_a: int, hits_b: float, n_b: int, *, if_no_hits: str) -> Estimate:
        found = koopman(hits_a, n_a, hits_b, n_b, if_no_hits=if_no_hits, z=self.z)
        if not (self.widen_few_hits and 0 < hits_b < _FEW):
            return found
        _, high = mover_ratio_limits(self.rate(hits_a, n_a).numbers, self.rate(hits_b, n_b).numbers)
        return replace(found, high=max(high, found.numbers[2]), method="Koopman, with MOVER's upper limit")


DEFAULT, CLASSIC = Intervals(), Intervals(widen_few_hits=False)
