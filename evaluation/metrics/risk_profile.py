"""Nelson's Risk Profile: the generalised mean of the probability that forecasts gave to what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evaluation.metrics.estimate import Estimate, Floats
from evaluation.metrics.information import as_probability, coupled_entropy, coupled_surprisal, information, robust_kappa
from evaluation.metrics.means import bounded_mean
from evaluation.metrics.monotone import mapped
from evaluation.metrics.proportions import modified_wilson
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.forecasts import Bin, Curve, Means, Point, RiskProfile

DECISIVE, NEUTRAL, ROBUST = 1.0, 0.0, robust_kappa(1.0)
CURVE_KAPPAS = np.arange(-12, 13) / 12
CALIBRATION_BINS = 10
# An interval allows for one more surprise, so unlikely that the forecasts expect this many such in the whole sample.
_UNSEEN_SURPRISES = 0.01


@dataclass(frozen=True)
class Forecasts:
    # A row for each case and a column for each class, and the column of what happened.
    probabilities: Floats
    truth: NDArray[np.intp]

    @classmethod
    def of(cls, probabilities: ArrayLike, outcomes: ArrayLike) -> "Forecasts":
        given = by_class(probabilities)
        if not len(given) or not ((given >= 0) & (given <= 1)).all():
            raise ValueError("A Risk Profile needs at least one case, and probabilities between 0 and 1.")
        return cls(given, np.asarray(outcomes).astype(np.intp))

    @cached_property
    def on_truth(self) -> Floats:
        return self.probabilities[np.arange(len(self.truth)), self.truth]

    @cached_property
    def extremes(self) -> Floats:
        """The most and the least that the truth might plausibly have been given."""
        unfavoured = np.sort(np.sort(self.probabilities, axis=1)[:, :-1], axis=None)
        expected = np.cumsum(unfavoured)
        least = unfavoured[np.searchsorted(expected, min(_UNSEEN_SURPRISES, expected[-1] / 2))]
        return np.array([self.probabilities.max(), least])

    def surprisal(self, kappa: float) -> Estimate:
        """The mean coupled surprisal. A zero on the truth makes it infinite for κ ≤ 0: there is no floor."""
        return bounded_mean(coupled_surprisal(self.on_truth, kappa), *coupled_surprisal(self.extremes, kappa).tolist())

    def generalised_mean(self, kappa: float) -> Estimate:
        return mapped(self.surprisal(kappa), lambda mean: as_probability(mean, kappa))

    def average_uncertainty(self, kappa: float = 0) -> Estimate:
        """The generalised mean that the forecasts claim: what they would reach if they were exactly right."""
        classes = self.probabilities.shape[1]
        mean = bounded_mean(coupled_entropy(self.probabilities, kappa), 0, float(coupled_surprisal(1 / classes, kappa)))
        return mapped(mean, lambda surprisal: as_probability(surprisal, kappa))

    def brier(self) -> Estimate:
        """From 0 to 1 for two classes. For more it is summed over the classes, from 0 to 2."""
        classes = self.probabilities.shape[1]
        errors = np.square(self.probabilities - (self.truth[:, None] == np.arange(classes))).sum(axis=1)
        best, worst = np.square(1 - self.extremes).tolist()
        return bounded_mean(errors / 2, best, worst) if classes == 2 else bounded_mean(errors, best, 2 * worst)

    @cached_property
    def right(self) -> Floats:
        """Whether each case's likeliest class happened. Classes that tie share the credit."""
        top = self.probabilities.max(axis=1)
        return (self.on_truth == top) / (self.probabilities == top[:, None]).sum(axis=1)


def by_class(probabilities: ArrayLike) -> Floats:
    """A column for each class, from those or from the probabilities of outcome 1."""
    given = np.asarray(probabilities, dtype=float)
    return np.column_stack([1 - given, given]) if given.ndim == 1 else given


def risk_profile(
    probabilities: ArrayLike, outcomes: ArrayLike, *, kappas: Sequence[float] = (), seed: bytes = DEFAULT_SEED
) -> RiskProfile:
    """How far a tool's probabilities can be believed.

    Parameters
    ----------
    probabilities : array_like
        The probability of outcome 1 for each case, or a column for each class.
    outcomes : array_like of int
        What happened: 0 or 1, or the number of the class's column.
    kappas : sequence of float
        Further risk biases, each above −1, to report in `points` beside the three named ones.
    seed : bytes
        For the limits of entropy, cross-entropy and divergence.

    Returns
    -------
    RiskProfile

    Raises
    ------
    ValueError
        If there is no case, or a probability is outside 0 to 1. Nothing is rescaled.

    Notes
    -----
    With q the probability given to what happened, the profile is (mean of q^κ)^(1/κ). Decisiveness is its value at
    κ = 1, accuracy at 0 and robustness at −2/3. A zero on the truth makes the last two 0: there is no floor.

    A few surprises dominate a mean surprisal, and a small sample may hold none. So each limit is that of
    `bounded_mean`. For the worse limit, the added case is the worst surprise seen or, if worse, one so unlikely that
    the forecasts expect 0.01 such in the sample.

    References
    ----------
    Nelson (2014), "Risk Metrics for Cyber Inference Assessment".

    Examples
    --------
    The truth was given 0.9 and 0.4, whose arithmetic mean is 0.65 and whose geometric mean is 0.6:

    >>> found = risk_profile([0.9, 0.6], [1, 0])
    >>> round(found.decisiveness, 3), round(found.accuracy, 3), round(found.brier, 3)
    (0.65, 0.6, 0.185)
    """
    forecasts = Forecasts.of(probabilities, outcomes)
    n, classes = forecasts.probabilities.shape
    points = {kappa: _point(forecasts, kappa) for kappa in sorted({DECISIVE, NEUTRAL, ROBUST, *kappas}, reverse=True)}
    decisiveness, accuracy, robustness = (points[kappa].generalised_mean for kappa in (DECISIVE, NEUTRAL, ROBUST))
    brier = forecasts.brier()
    occurred = np.bincount(forecasts.truth, minlength=classes)
    return RiskProfile(
        n=n,
        classes=classes,
        zeros=int((forecasts.on_truth == 0).sum()),
        decisiveness=decisiveness.value,
        decisiveness_interval=decisiveness,
        accuracy=accuracy.value,
        accuracy_interval=accuracy,
        robustness=robustness.value,
        robustness_interval=robustness,
        brier=brier.value,
        brier_interval=brier,
        decision_accuracy=modified_wilson(float(forecasts.right.sum()), n),
        average_uncertainty=points[NEUTRAL].average_uncertainty,
        information=information(occurred, forecasts.probabilities.mean(axis=0), seed=seed),
        points=list(points.values()),
        curve=_curve(forecasts),
        calibration=_calibration(forecasts),
    )


def summary(probabilities: ArrayLike, outcomes: ArrayLike) -> Means:
    """The three named means alone, for setting several forecasts side by side."""
    forecasts = Forecasts.of(probabilities, outcomes)
    return Means(*(forecasts.generalised_mean(kappa) for kappa in (DECISIVE, NEUTRAL, ROBUST)))


def _point(forecasts: Forecasts, kappa: float) -> Point:
    surprisal = forecasts.surprisal(kappa)
    unit_area = mapped(surprisal, lambda mean: mean * (1 + kappa))
    return Point(kappa, forecasts.generalised_mean(kappa), forecasts.average_uncertainty(kappa), surprisal, unit_area)


def _curve(forecasts: Forecasts) -> Curve:
    means = [forecasts.generalised_mean(kappa) for kappa in CURVE_KAPPAS]
    claimed = [forecasts.average_uncertainty(kappa).value for kappa in CURVE_KAPPAS]
    return Curve(CURVE_KAPPAS, [m.value for m in means], [m.low for m in means], [m.high for m in means], claimed)


def _calibration(forecasts: Forecasts) -> list[Bin]:
    """For two classes, of the second; for more, of each case's likeliest class."""
    if forecasts.probabilities.shape[1] == 2:
        given, happened = forecasts.probabilities[:, 1], forecasts.truth.astype(float)
    else:
        given, happened = forecasts.probabilities.max(axis=1), forecasts.right
    edges = np.arange(CALIBRATION_BINS + 1) / CALIBRATION_BINS
    places = np.digitize(given, edges[1:-1])
    bins = []
    for place in np.unique(places):
        inside = places == place
        observed = modified_wilson(float(happened[inside].sum()), int(inside.sum()))
        bins.append(Bin(float(edges[place]), float(edges[place + 1]), float(given[inside].mean()), observed))
    return bins
