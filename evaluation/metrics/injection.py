"""Injection testing: do known cases, mixed into a population, stand out on a tool's measures? (Paper, II.B.)"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import mannwhitneyu, rankdata

from evaluation.metrics.auc import auc
from evaluation.metrics.estimate import ALPHA, Estimate, Floats
from evaluation.metrics.mahalanobis import distances
from evaluation.metrics.multiplicity import holm
from evaluation.metrics.proportions import modified_wilson
from evaluation.shapes.outliers import Bound, Histogram, Injection, Mahalanobis, Measure, Separation

Flags = NDArray[np.bool_]

HISTOGRAM_BINS = 30
# The exact distribution of U takes time in the square of the number of pairs.
EXACT_PAIRS = 120_000


def injection(
    measures: Mapping[str, ArrayLike],
    injected: ArrayLike,
    *,
    significance: float = 0.05,
    bound: Bound = "vysochanskij-petunin",
) -> Injection:
    """Whether cases that were mixed into a population stand out on a tool's measures.

    Parameters
    ----------
    measures : mapping of str to array_like
        A value for each case, higher being more suspect. A case with NaN is left out of that measure and of the
        Mahalanobis distance.
    injected : array_like of bool
        Whether each case was injected.
    significance : float
        The level P at which a case is an outlier.
    bound : {"vysochanskij-petunin", "chebyshev"}
        The critical z is √(4/9P) or √(1/P). Only the second holds for several peaks, and it is used above P = 1/6.

    Returns
    -------
    Injection

    Notes
    -----
    The z-scores use the mean and sample deviation of the other cases, and outliers are counted on both sides, over all
    cases. Mann–Whitney's p is one-sided. It is exact when a measure has no ties and there are at most 120,000 pairs;
    otherwise it is normal, with tie and continuity corrections.

    The injected cases stand out when p, adjusted by Holm's method, is 0.025 or less and the AUC's interval lies above
    0.5. The Mahalanobis distance is not squared, and with a singular covariance it uses the directions that vary.

    References
    ----------
    Greitzer and Ferryman, section II.B.

    Examples
    --------
    Two injected cases lie above all of eight others, which has one chance in 45. The critical z is the paper's:

    >>> found = injection({"logons": [1, 2, 3, 4, 5, 6, 7, 8, 20, 30]}, [False] * 8 + [True] * 2)
    >>> round(found.critical_z, 2), found.measures["logons"].u, round(1 / found.measures["logons"].p)
    (2.98, 16.0, 45)
    """
    marked = np.asarray(injected, dtype=bool)
    columns = {name: np.asarray(values, dtype=float) for name, values in measures.items()}
    if significance > 1 / 6:
        bound = "chebyshev"
    # The paper's equations 1 and 3.
    chebyshev_z = math.sqrt(1 / significance)
    critical_z = chebyshev_z if bound == "chebyshev" else math.sqrt(4 / (9 * significance))
    results = {name: _measure(values, marked, critical_z, chebyshev_z) for name, values in columns.items()}
    joint = _mahalanobis(np.column_stack(list(columns.values())), marked)
    tests: list[Separation] = [*results.values(), joint]
    family = [test.p for test in tests if test.p is not None]
    return Injection(
        injected=int(marked.sum()),
        others=int((~marked).sum()),
        significance=significance,
        bound=bound,
        critical_z=critical_z,
        chebyshev_z=chebyshev_z,
        measures={name: replace(result, **_verdict(result, family)) for name, result in results.items()},
        mahalanobis=replace(joint, **_verdict(joint, family)),
    )


def _verdict(test: Separation, family: list[float]) -> dict:
    if test.p is None or test.auc.low is None:
        return {}
    adjusted = holm(test.p, family)
    # On a measure that is nearly always 0 the normal p is far too small, so the area's interval must agree.
    return {"p_holm": adjusted, "stands_out": adjusted <= ALPHA and test.auc.low > 0.5}


def _separation(values: Floats, injected: Flags, if_undefined: str | None = None) -> Separation:
    known = ~np.isnan(values)
    ours, others = values[known & injected], values[known & ~injected]
    n = int(known.sum())
    ranks = rankdata(-values, nan_policy="omit")[injected] if n else values[injected]
    if not len(ours) or not len(others):
        reason = if_undefined or ("needs cases that were not injected" if len(ours) else "needs an injected case")
        return Separation(n, None, None, None, None, Estimate.undefined(reason, n), False, ranks)
    distinct = len(np.unique(values[known]))
    exact = distinct == n and len(ours) * len(others) <= EXACT_PAIRS
    test = mannwhitneyu(ours, others, alternative="greater", method="exact" if exact else "asymptotic")
    p = float(test.pvalue) if distinct > 1 else 1.0
    area = auc(values[known], injected[known])
    return Separation(n, float(test.statistic), p, "exact" if exact else "normal", None, area, False, ranks)


def _measure(values: Floats, injected: Flags, critical_z: float, chebyshev_z: float) -> Measure:
    measure = Measure(**vars(_separation(values, injected)))
    known = ~np.isnan(values)
    others = values[known & ~injected]
    if len(others) < 2 or np.ptp(others) == 0:
        return measure
    mean, sd = float(others.mean()), float(others.std(ddof=1))
    z = (values - mean) / sd
    outlying = np.abs(z) >= critical_z
    found = int(outlying[injected].sum())
    edges = np.histogram_bin_edges(z[known], HISTOGRAM_BINS)
    return replace(
        measure,
        mean=mean,
        sd=sd,
        z=z[injected],
        outliers=int(outlying.sum()),
        chebyshev_outliers=int((np.abs(z) >= chebyshev_z).sum()),
        injected_outliers=found,
        histogram=Histogram(edges, *(np.histogram(z[known & group], edges)[0] for group in (~injected, injected))),
        detection_rate=modified_wilson(found, int((known & injected).sum()), if_empty="needs an injected case"),
    )


def _mahalanobis(values: Floats, injected: Flags) -> Mahalanobis:
    found = distances(values, ~injected)
    if found is None:
        reason = "no variation among the complete cases that were not injected"
        return Mahalanobis(**vars(_separation(np.full(len(values), np.nan), injected, reason)), singular=True)
    plain = _separation(found.plain, injected)
    # Each of the others helped to place the centre, so it lies nearer than a like case that was injected.
    fair = _separation(found.held_out, injected)
    return Mahalanobis(
        **vars(replace(fair, u=plain.u, ranks=plain.ranks)),
        max=float(np.nanmax(found.plain)),
        distances=found.plain[injected],
        dimensions=found.dimensions,
        singular=found.dimensions < values.shape[1],
        beyond_span=int(np.isinf(found.held_out[injected]).sum()),
    )
