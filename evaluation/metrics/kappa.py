"""Fleiss' kappa (Fleiss 1971) and Gwet's AC1 (Gwet 2014): the share of agreeing raters, corrected for chance.

Missing ratings are treated as Gwet does: agreement comes from the cases with two ratings, and the prevalence of each
category from every rated case. The categories are those that were observed.
"""

import numpy as np
from numpy.typing import ArrayLike

from evaluation.metrics.case_bootstrap import Floats, estimates, total
from evaluation.metrics.estimate import Estimate
from evaluation.metrics.ratings import imagined_panels, pooled, rated, shared, sizes, tally, why_no_agreement
from evaluation.metrics.resampling import DEFAULT_SEED


def kappa_and_ac1(ratings: ArrayLike, *, seed: bytes = DEFAULT_SEED) -> tuple[Estimate, Estimate]:
    """Fleiss' kappa and Gwet's AC1.

    Parameters
    ----------
    ratings : array_like
        Cases by raters, with NaN where a rating is missing. The numbers are codes for labels.
    seed : bytes
        For the intervals, which are those of `case_bootstrap`.

    Returns
    -------
    kappa, ac1 : Estimate

    References
    ----------
    Fleiss (1971), Psychological Bulletin 76, 378–382.
    Gwet (2014), "Handbook of Inter-Rater Reliability".

    Examples
    --------
    Two raters agree on 8 of 10 cases, and a tenth of their answers are yes. Kappa puts chance at 0.82, and AC1 at 0.18:

    >>> kappa, ac1 = kappa_and_ac1([[0, 0]] * 8 + [[0, 1], [1, 0]])
    >>> round(kappa.value, 3), round(ac1.value, 3)
    (-0.111, 0.756)
    """
    matrix = rated(ratings)
    n = len(shared(matrix))
    if reason := why_no_agreement(matrix, matrix):
        return Estimate.undefined(reason, n), Estimate.undefined(reason, n)
    cases = pooled(matrix)
    low, high = imagined_panels(cases, seed)
    kappa, ac1 = estimates(_weighted, cases, low=low, high=high, seed=seed, n=n)
    return kappa, ac1


def _weighted(cases: Floats, weights: Floats) -> Floats:
    counts, size = tally(cases), sizes(cases)
    agreeing = ((counts * counts).sum(axis=1) - size) / np.maximum(size * (size - 1), 1)
    agreement = np.minimum(agreeing @ weights / ((size >= 2).astype(float) @ weights), 1)
    prevalence = (counts.T * (1 / size)) @ weights / weights.sum(axis=0)
    alike = total(prevalence, prevalence)
    chance = np.array([alike, (1 - alike) / (len(prevalence) - 1)])
    return (agreement - chance) / (1 - chance)
