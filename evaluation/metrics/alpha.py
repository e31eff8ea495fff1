"""Krippendorff's alpha (Krippendorff 2011): 1 − observed / expected disagreement, over cases with two ratings."""

import numpy as np
from numpy.typing import ArrayLike

from evaluation.metrics.case_bootstrap import Floats, centred, estimates, midranks, total
from evaluation.metrics.estimate import Estimate
from evaluation.metrics.ratings import imagined_panels, pooled, rated, scale, shared, sizes, tally, why_no_agreement
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.ratings import Alphas

LABELS = "labels have no order"


def krippendorff_alpha(ratings: ArrayLike, *, ordered: bool = True, seed: bytes = DEFAULT_SEED) -> Alphas:
    """Krippendorff's alpha at each level of measurement. It is the measure for incomplete panels.

    Parameters
    ----------
    ratings : array_like
        Cases by raters, with NaN where a rating is missing. A case needs two ratings to count.
    ordered : bool
        If false, the numbers are only codes for labels, and only the nominal alpha is defined.
    seed : bytes
        For the intervals, which are those of `case_bootstrap`.

    Returns
    -------
    Alphas

    References
    ----------
    Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability".

    Examples
    --------
    Krippendorff's four observers and twelve units:

    >>> gap = np.nan
    >>> observers = [
    ...     [1, 2, 3, 3, 2, 1, 4, 1, 2, gap, gap, gap],
    ...     [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, gap, gap],
    ...     [gap, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 3],
    ...     [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, gap],
    ... ]
    >>> found = krippendorff_alpha(np.transpose(observers))
    >>> [round(alpha.value, 3) for alpha in (found.nominal, found.ordinal, found.interval)]
    [0.743, 0.815, 0.849]
    """
    matrix = rated(ratings)
    cases = shared(matrix)
    if reason := why_no_agreement(matrix, cases):
        nominal = ordinal = interval = Estimate.undefined(reason, len(cases))
    else:
        cases = pooled(cases)
        low, high = imagined_panels(cases, seed)
        nominal, ordinal, interval = estimates(weighted_alphas, cases, low=low, high=high, seed=seed)
    if not ordered:
        ordinal = interval = Estimate.undefined(LABELS)
    return Alphas(nominal, ordinal, interval)


def weighted_alphas(cases: Floats, weights: Floats) -> Floats:
    """Nominal, ordinal and interval alpha for each column of weights. A weight of 2 counts a case twice."""
    counts, size = tally(cases), sizes(cases)
    totals = counts.T @ weights
    pairable = totals.sum(axis=0)

    unlike = (size**2 - (counts * counts).sum(axis=1)) / (size - 1)
    nominal = unlike @ weights / (pairable**2 - total(totals, totals))

    # The ordinal distance between two values is the squared difference of their midranks.
    ranks = centred(midranks(totals), totals)
    within = total((counts.T * (size / (size - 1))) @ weights, ranks, ranks)
    within -= 1 / (size - 1) @ ((counts @ ranks) ** 2 * weights)
    ordinal = within / (pairable * total(totals, ranks, ranks))

    values = centred(scale(cases)[:, None], totals)
    spread = np.nanvar(cases, axis=1) * size**2 / (size - 1)
    interval = spread @ weights / (pairable * total(totals, values, values))

    return np.minimum(1 - (pairable - 1) * np.array([nominal, ordinal, interval]), 1)
