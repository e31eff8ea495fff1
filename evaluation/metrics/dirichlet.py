"""The distribution of a mean under flat Dirichlet weights, on which Gaffke's test rests. Nothing is simulated."""

import math

import numpy as np
from scipy.integrate import quad
from scipy.interpolate import BSpline
from scipy.optimize import brentq

from evaluation.metrics.estimate import Floats

# The spline takes time in the square of the number of shares. Beyond this many the integral is quicker.
LONGEST_SPLINE = 1000


def chance_at_most(mean: float, shares: Floats) -> float:
    """The chance that the shares and one imagined 0, under flat Dirichlet weights, average at most `mean`."""
    if mean >= shares.max():
        return 1.0
    if mean <= 0:
        return 0.0
    return _by_spline(mean, shares) if len(shares) <= LONGEST_SPLINE else _by_integral(mean, shares)


def _by_spline(mean: float, shares: Floats) -> float:
    """The average has as its density the B-spline whose knots are the values (Curry and Schoenberg 1966).

    Its distribution function is then a spline of one degree more.
    """
    n = len(shares)
    knots = np.concatenate([np.full(n + 1, -1.0), [0], np.sort(shares), np.full(n + 1, 2.0)])
    rising = np.repeat([0.0, 1.0], n + 1)
    return min(float(BSpline(knots, rising, n)(mean)), 1.0)


def _by_integral(mean: float, shares: Floats) -> float:
    """The same number. Dirichlet weights are exponential variables divided by their sum, which cancels here."""
    gaps, counts = np.unique(np.append(shares, 0) - mean, return_counts=True)
    if gaps @ counts < 0:
        return 1 - _chance_of_negative_sum(-gaps, counts)
    return _chance_of_negative_sum(gaps, counts)


def _chance_of_negative_sum(gaps: Floats, counts: np.ndarray) -> float:
    """For a sum of `counts` exponential variables times each gap, whose mean is not negative.

    Its Laplace transform is inverted along the line through the saddle point, where the integrand is a single hump.
    """

    def log_integrand(s: complex) -> complex:
        return -(counts @ np.log(1 + gaps * s)) - np.log(s)

    def slope(s: float) -> float:
        return -float(counts @ (gaps / (1 + gaps * s))) - 1 / s

    pole = -1 / gaps.min()
    saddle = brentq(slope, 1e-3 / (counts @ np.abs(gaps)), pole * (1 - 1e-12), maxiter=500)
    peak = log_integrand(saddle).real
    width = 1 / math.sqrt(counts @ (gaps / (1 + gaps * saddle)) ** 2 + 1 / saddle**2)

    def hump(widths: float) -> float:
        return np.exp(log_integrand(complex(saddle, widths * width)) - peak).real

    area, _ = quad(hump, 0, math.inf, epsabs=1e-10, epsrel=0, limit=2000)
    return math.exp(peak) * width * area / math.pi
