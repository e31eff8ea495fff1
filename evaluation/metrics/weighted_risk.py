"""The Risk Profile of a whole organisation, from a round that rated some groups of people more often than others."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from evaluation.metrics.estimate import Estimate, Floats
from evaluation.metrics.information import as_probability
from evaluation.metrics.monotone import mapped
from evaluation.metrics.risk_profile import CURVE_KAPPAS, DECISIVE, NEUTRAL, ROBUST, Forecasts
from evaluation.metrics.strata import weighted_sum
from evaluation.shapes.forecasts import WeightedRiskProfile

METHOD = "MOVER on each group's Gaffke limits"

# How many people a group stands for, and its rated cases' probabilities and verdicts.
Rated = tuple[int, Floats, Sequence[bool]]


def weighted_risk_profile(groups: Sequence[Rated]) -> WeightedRiskProfile:
    """The Risk Profile of everyone, from groups that were rated at different rates.

    Parameters
    ----------
    groups : sequence of tuple
        For each group: how many people it stands for, and its rated cases' probabilities and verdicts.

    Returns
    -------
    WeightedRiskProfile
        Each measure is a mean over people, so it is the groups' means weighted by their sizes.

    Examples
    --------
    The truth was given 0.5 among 100 people and 0.9 among 900:

    >>> found = weighted_risk_profile([(100, np.array([0.5, 0.5]), [True, False]), (900, np.array([0.1]), [False])])
    >>> round(found.decisiveness.value, 2)
    0.86
    """
    groups = [group for group in groups if group[0]]
    n = sum(len(verdicts) for _, _, verdicts in groups)
    if reason := _why_undefined(groups):
        nothing = Estimate.undefined(reason, n)
        return WeightedRiskProfile(nothing, nothing, nothing, nothing, [])
    people = sum(size for size, _, _ in groups)
    weighted = [(size / people, Forecasts.of(probabilities, verdicts)) for size, probabilities, verdicts in groups]

    def mean(measure: Callable[[Forecasts], Estimate]) -> Estimate:
        parts = [(weight, measure(forecasts)) for weight, forecasts in weighted]
        if any(part.value == math.inf for _, part in parts):
            return Estimate(math.inf, math.inf, math.inf, n, METHOD)
        ranged = [(weight, (part.value or 0.0, part.low or 0.0, part.high or 0.0)) for weight, part in parts]
        return Estimate(*weighted_sum(ranged), n, METHOD)

    def generalised_mean(kappa: float) -> Estimate:
        return mapped(mean(lambda group: group.surprisal(kappa)), lambda surprisal: as_probability(surprisal, kappa))

    return WeightedRiskProfile(
        decisiveness=generalised_mean(DECISIVE),
        accuracy=generalised_mean(NEUTRAL),
        robustness=generalised_mean(ROBUST),
        brier=mean(Forecasts.brier),
        curve=[(kappa, generalised_mean(kappa)) for kappa in CURVE_KAPPAS.tolist()],
    )


def _why_undefined(groups: Sequence[Rated]) -> str | None:
    if not all(len(verdicts) for _, _, verdicts in groups):
        return "too few cases have a verdict"
    given = np.concatenate([probabilities for _, probabilities, _ in groups])
    return None if ((given >= 0) & (given <= 1)).all() else "not every rated person has a probability from 0 to 1"
