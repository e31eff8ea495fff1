"""The area under the ROC curve, and its interval. Ties count half, and an area below 0.5 is never flipped."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq

from evaluation.metrics.estimate import Estimate, Floats, Z

# "score" is method version 1's: no allowance for positives that rank lowest, and no sign-flip test.
Interval = Literal["default", "score", "classic"]
Indices = NDArray[np.intp]

# A small sample may not show that positives vary more than the model says, so the variance is pulled towards this
# multiple of the model's, with the weight of this many cases. Both were chosen with `benchmarks.coverage`.
_PRIOR_DISPERSION = 1.5
_PRIOR_CASES = 10


@dataclass(frozen=True)
class Group:
    """The cases with one outcome. Weights are sampling weights: a case of weight 9 stands for nine people."""

    scores: Floats
    weights: Floats

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def size(self) -> float:
        """Kish's effective sample size, which is the number of cases when the weights are equal."""
        return self.total**2 / float(np.einsum("i,i", self.weights, self.weights)) if self.total else 0.0

    @cached_property
    def running_weight(self) -> Floats:
        running = np.zeros(len(self.weights) + 1)
        np.cumsum(self.weights, out=running[1:])
        return running

    def weight_from(self, thresholds: ArrayLike) -> Floats:
        """The weight of the cases that score at or above each threshold."""
        return self.running_weight[-1] - self.running_weight[np.searchsorted(self.scores, np.asarray(thresholds))]

    def places(self, scores: Floats) -> tuple[Indices, Indices]:
        """For each score, how many of this group's lie below it, and how many at or below it."""
        below = np.searchsorted(self.scores, scores)
        # Only tied scores need a second search.
        tied = self.scores.take(below, mode="clip") == scores
        up_to = below.copy() if tied.any() else below
        up_to[tied] = np.searchsorted(self.scores, scores[tied], side="right")
        return below, up_to

    def share_below(self, below: Indices, up_to: Indices) -> Floats:
        """DeLong's placement values: the share of this group that is beaten from each of these places."""
        shares = self.running_weight[below]
        shares += self.running_weight[up_to]
        shares /= 2 * self.running_weight[-1]
        return shares

    def mean(self, values: Floats) -> float:
        return float(np.einsum("i,i", self.weights, values)) / self.total

    def variance_of_mean(self, values: Floats) -> float:
        n = len(values)
        if n < 2:
            return 0.0
        pulls = values - self.mean(values)
        pulls *= self.weights
        return float(np.einsum("i,i", pulls, pulls)) / self.total**2 * n / (n - 1)


def groups(scores: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None) -> tuple[Group, Group]:
    """The positives and the negatives, each in ascending order of score. Cases of weight 0 are left out."""
    values, positive = np.asarray(scores, dtype=float), np.asarray(outcomes, dtype=bool)

    def group(members: np.ndarray) -> Group:
        if weights is None:
            ordered = values.compress(members)
            ordered.sort()
            return Group(ordered, np.ones(len(ordered)))
        weight = np.asarray(weights, dtype=float)
        kept = np.flatnonzero(members & (weight > 0))
        order = kept[np.argsort(values[kept], kind="stable")]
        return Group(values[order], weight[order])

    return group(positive), group(~positive)


def why_undefined(positives: Group, negatives: Group) -> str | None:
    if not positives.total:
        return "no case has a positive outcome"
    return None if negatives.total else "no case has a negative outcome"


def why_no_delong(positives: Group, negatives: Group, variance: float) -> str | None:
    if min(len(positives.scores), len(negatives.scores)) < 2:
        return "DeLong's method needs two cases of each outcome"
    return None if variance > 1e-24 else "DeLong's method finds no variation"


@dataclass(frozen=True)
class Area:
    value: float
    # DeLong, DeLong and Clarke-Pearson (1988).
    variance: float
    # Effective sample sizes.
    positives: float
    negatives: float

    @classmethod
    def of(cls, positives: Group, negatives: Group) -> "Area":
        places = negatives.places(positives.scores)
        beaten = negatives.share_below(*places)
        # The positives' places among the negatives give the negatives' too, without another search.
        steps = np.zeros(len(negatives.scores) + 1)
        for place in places:
            np.add.at(steps, place, positives.weights)
        beating = np.cumsum(steps, out=steps)[:-1]
        beating /= 2 * positives.total
        variance = positives.variance_of_mean(beaten) + negatives.variance_of_mean(beating)
        return cls(min(positives.mean(beaten), 1.0), variance, positives.size, negatives.size)

    def model_variance_factor(self, area: float) -> float:
        """Hanley and McNeil's variance over area·(1 − area), in Newcombe's (2006) symmetric form."""
        others = (self.positives + self.negatives) / 2 - 1
        return (1 + others * ((1 - area) / (2 - area) + area / (1 + area))) / (self.positives * self.negatives)

    @cached_property
    def dispersion(self) -> float:
        """DeLong's variance as a multiple of the model's. A low one is believed only as far as the sample allows."""
        spread = self.value * (1 - self.value)
        if spread < 1e-14:
            return _PRIOR_DISPERSION
        observed = self.variance / (spread * self.model_variance_factor(self.value))
        cases = 4 * spread * min(self.positives, self.negatives)
        return max(observed, (cases * observed + _PRIOR_CASES * _PRIOR_DISPERSION) / (cases + _PRIOR_CASES))

    def score_limits(self, z: float = Z) -> tuple[float, float]:
        """The areas within z standard errors, each judged by its own variance, as Wilson does for a proportion."""
        return self._lower_limit(self.value, z), 1 - self._lower_limit(1 - self.value, z)

    def limit_if_some_rank_lowest(self, z: float = Z) -> float:
        """The score limit if the area is lower because a share of the positives, rare in the sample, ranks last.

        That is how a tool fails on people whom it cannot score. The share is the root of a quadratic.
        """
        if not self.value:
            return 0.0
        square = self.value**2 * (1 + z**2 / self.positives)
        linear = z**2 * (self.value**2 / self.positives - self.variance)
        share = (linear + math.sqrt(linear**2 + 4 * square * z**2 * self.variance)) / (2 * square)
        return self.value * max(1 - share, 0.0)

    def _lower_limit(self, value: float, z: float) -> float:
        def excess(area: float) -> float:
            return value - area - z * math.sqrt(self.dispersion * area * (1 - area) * self.model_variance_factor(area))

        # An area of exactly 1 has no variance, so it is a root, but not the one sought.
        start = min(value, 1 - 1e-15)
        return float(brentq(excess, 0, start, xtol=1e-13)) if value > 0 and excess(start) < 0 else value


def auc(
    scores: ArrayLike, outcomes: ArrayLike, weights: ArrayLike | None = None, *, interval: Interval = "default"
) -> Estimate:
    """The area under the ROC curve: the chance that a positive case outscores a negative one.

    Parameters
    ----------
    scores : array_like
        A higher score is riskier. Ties count half, and an area below 0.5 is never flipped.
    outcomes : array_like of bool
        Whether each case is positive.
    weights : array_like, optional
        How many people each sampled case stands for. Intervals use each group's effective size, (Σw)²/Σw².
    interval : {"default", "score", "classic"}
        "classic" is DeLong's, which is too narrow with few positives. "score" is method version 1's.

    Returns
    -------
    Estimate

    Notes
    -----
    The score interval holds every θ with (AUC − θ)² ≤ 1.96² φ V(θ). For m positives and n negatives,

        V(θ) = θ(1 − θ) [1 + ((m + n)/2 − 1) ((1 − θ)/(2 − θ) + θ/(1 + θ))] / mn

    Let D be DeLong's variance, r = D / V(AUC) and k = 4 AUC (1 − AUC) min(m, n). Then φ is the larger of r and
    (kr + 15)/(k + 10). So the interval keeps its width when five positives all rank on top, and approaches DeLong's as
    the sample grows.

    The default lower limit also allows for positives that rank last, as the unscored do. It is at most AUC(1 − e),
    where the share e solves (e AUC)² = 1.96² [(1 − e) D + e(1 − e) AUC²/m].

    References
    ----------
    Hanley and McNeil (1982), Radiology 143, 29–36.
    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845.

    Examples
    --------
    Hanley and McNeil's Table I, with the limits that R's `pROC` gives:

    >>> scores = np.repeat([1, 2, 3, 4, 5] * 2, [33, 6, 6, 11, 2, 3, 2, 2, 11, 33])
    >>> outcomes = np.repeat([False, True], [58, 51])
    >>> [round(number, 3) for number in auc(scores, outcomes, interval="classic").numbers]
    [0.893, 0.833, 0.953]
    """
    return auc_of(*groups(scores, outcomes, weights), interval)


def auc_of(positives: Group, negatives: Group, interval: Interval = "default") -> Estimate:
    n = len(positives.scores) + len(negatives.scores)
    if reason := why_undefined(positives, negatives):
        return Estimate.undefined(reason, n)
    area = Area.of(positives, negatives)
    if interval != "classic":
        low, high = area.score_limits()
        if interval == "default":
            low = min(low, area.limit_if_some_rank_lowest())
        return Estimate(area.value, low, high, n, "score")
    if reason := why_no_delong(positives, negatives, area.variance):
        return Estimate(area.value, n=n, reason=reason)
    half = Z * math.sqrt(area.variance)
    return Estimate(area.value, max(area.value - half, 0.0), min(area.value + half, 1.0), n, "DeLong")
