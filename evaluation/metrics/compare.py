"""Two tools' scores for the same cases: the difference between their areas under the ROC curve."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtr, stdtr

from evaluation.metrics.auc import Area, Group, Interval, auc_of, groups, why_no_delong, why_undefined
from evaluation.metrics.estimate import LEVEL, Estimate, Floats, Z
from evaluation.metrics.roc import curve
from evaluation.shapes.detection import Comparison

# The correlation between two areas is shrunk as if this many more cases had shown none.
_UNCORRELATED_CASES = 2
# Beyond this many standard errors a p-value is below the smallest number that a float holds.
_LARGEST_Z = 38.0
# With fewer positives, the sign-flip test too often tells apart equal tools whose curves differ in shape.
_FEWEST_FLIPPED = 20
_JUST_ABOVE_ZERO = 1e-12


def compare(
    scores_a: ArrayLike, scores_b: ArrayLike, outcomes: ArrayLike, *, interval: Interval = "default"
) -> Comparison:
    """Two tools' areas under the ROC curve, on the same cases.

    Parameters
    ----------
    scores_a, scores_b : array_like
        Each tool's score for each case. A higher score is riskier.
    outcomes : array_like of bool
        Whether each case is positive.
    interval : {"default", "score", "classic"}
        "classic" is the paired DeLong interval and test. "score" is method version 1's, which has no sign-flip test.

    Returns
    -------
    Comparison
        Both areas and curves, the difference a − b, and a two-sided p that agrees with its interval.

    Notes
    -----
    The default interval combines both score intervals by MOVER. A positive correlation between the areas is first
    multiplied by (s − 1)/(s + 1), where s is the smaller group's size. With under 20 positives, p is the level at which
    the interval reaches 0.

    From 20 positives on, p is from a sign-flip test, and the interval is moved to hold 0 exactly when p is above 0.05.
    For each of the m positives, d is the difference between the shares of negatives that it beats under the two tools.
    Under random signs the mean of d has the variance Σd²/m². The negatives' part of DeLong's variance is added, and
    Student's t with m − 1 degrees of freedom stands in for the flips.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845.

    Examples
    --------
    Of the four pairs of a positive and a negative, one tool orders all rightly and the other three:

    >>> found = compare([1, 2, 3, 4], [1, 3, 2, 4], [False, False, True, True])
    >>> found.auc_a.value, found.auc_b.value, found.auc_difference.value
    (1.0, 0.75, 0.25)
    """
    a, b = groups(scores_a, outcomes), groups(scores_b, outcomes)
    difference, p = auc_difference(scores_a, scores_b, outcomes, interval=interval)
    positives, negatives = (len(group.scores) for group in a)
    return Comparison(
        positives, negatives, auc_of(*a, interval), auc_of(*b, interval), difference, p, curve(*a), curve(*b)
    )


def auc_difference(
    scores_a: ArrayLike, scores_b: ArrayLike, outcomes: ArrayLike, *, interval: Interval = "default"
) -> tuple[Estimate, float | None]:
    """The difference a − b with its interval, and the two-sided p that agrees with that interval."""
    positive = np.asarray(outcomes, dtype=bool)
    n = len(positive)
    groups_a, groups_b = groups(scores_a, positive), groups(scores_b, positive)
    if reason := why_undefined(*groups_a):
        return Estimate.undefined(reason, n), None
    a, b = Area.of(*groups_a), Area.of(*groups_b)
    difference = a.value - b.value
    gaps = _placements(scores_a, positive, *groups_a) - _placements(scores_b, positive, *groups_b)
    variance = groups_a[0].variance_of_mean(gaps[positive]) + groups_a[1].variance_of_mean(gaps[~positive])
    if interval == "default" and positive.sum() >= _FEWEST_FLIPPED:
        p = _sign_flip_p(gaps[positive], groups_a[1].variance_of_mean(gaps[~positive]))
        return _agreeing(_mover(a, b, variance, n)[0], p), p
    if interval != "classic":
        return _mover(a, b, variance, n)
    if reason := why_no_delong(*groups_a, variance):
        return Estimate(difference, n=n, reason=reason), None
    error = math.sqrt(variance)
    estimate = Estimate(difference, max(difference - Z * error, -1.0), min(difference + Z * error, 1.0), n, "DeLong")
    return estimate, float(2 * ndtr(-abs(difference) / error))


def _placements(scores: ArrayLike, positive: np.ndarray, positives: Group, negatives: Group) -> np.ndarray:
    """For each case, in the order given, the share of the other group that it beats."""
    values = np.asarray(scores, dtype=float)
    return np.where(positive, *(other.share_below(*other.places(values)) for other in (negatives, positives)))


def _sign_flip_p(gaps: Floats, negatives_variance: float) -> float:
    """If the tools are equal, each positive was as likely to be placed higher by one as by the other.

    The negatives are a sample too, so their part of DeLong's variance is added to that of the flipped mean.
    """
    observed = abs(float(gaps.mean()))
    if observed < 1e-12:
        return 1.0
    error = math.sqrt(gaps @ gaps / len(gaps) ** 2 + negatives_variance)
    return float(2 * stdtr(len(gaps) - 1, -observed / error))


def _agreeing(estimate: Estimate, p: float) -> Estimate:
    """The interval, moved just enough to hold 0 exactly when the test cannot tell the tools apart."""
    value, low, high = estimate.numbers
    if p > 1 - LEVEL:
        low, high = min(low, 0.0), max(high, 0.0)
    elif value > 0:
        low = max(low, _JUST_ABOVE_ZERO)
    else:
        high = min(high, -_JUST_ABOVE_ZERO)
    return replace(estimate, low=low, high=high, method="MOVER on score limits, with a sign-flip test")


def _mover(a: Area, b: Area, variance: float, n: int) -> tuple[Estimate, float]:
    """Each area's score limits, combined by the method of variance estimates recovery (Zou and Donner, 2008)."""
    scale = 2 * math.sqrt(a.variance * b.variance)
    observed = (a.variance + b.variance - variance) / scale if scale > 1e-24 else 0.0
    cases = min(a.positives, a.negatives) - 1
    correlation = min(observed, observed * cases / (cases + _UNCORRELATED_CASES))

    def margin(first: Area, second: Area, z: float) -> float:
        """How far below its estimate first − second may lie."""
        down, up = first.value - first.score_limits(z)[0], second.score_limits(z)[1] - second.value
        return math.sqrt(max(down**2 + up**2 - 2 * correlation * down * up, 0))

    def clearance(z: float) -> float:
        return abs(difference) - (margin(a, b, z) if difference > 0 else margin(b, a, z))

    difference = a.value - b.value
    low, high = max(difference - margin(a, b, Z), -1.0), min(difference + margin(b, a, Z), 1.0)
    # p is the level at which the interval just reaches 0.
    if clearance(0) <= 0:
        z = 0.0
    elif clearance(Z) <= 0:
        z = brentq(clearance, 0, Z)
    else:
        z = brentq(clearance, Z, _LARGEST_Z) if clearance(_LARGEST_Z) < 0 else _LARGEST_Z
    return Estimate(difference, low, high, n, "MOVER on score limits"), float(2 * ndtr(-z))
