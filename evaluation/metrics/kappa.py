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
