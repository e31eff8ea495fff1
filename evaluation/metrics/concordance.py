"""Kendall's coefficient of concordance W, corrected for ties, over the cases that every rater rated."""

from dataclasses import asdict

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc
from scipy.stats import rankdata

from evaluation.metrics.case_bootstrap import Floats, by_chance, estimates, in_step, midranks, total
from evaluation.metrics.ratings import NO_VARIATION, canonical, complete, in_order, ranked, rated, tally, why_incomplete
from evaluation.metrics.resampling import DEFAULT_SEED, uniforms
from evaluation.shapes.ratings import Concordance

PERMUTATIONS = 999
# Each random stream gives this many shuffles. This is part of the method: another number moves the p-value.
PER_STREAM = 111
# Shuffles are not tried if each has less than this chance of reaching the panel's agreement.
OUT_OF_REACH = 1e-20


def kendall_w(ratings: ArrayLike, *, seed: bytes = DEFAULT_SEED) -> Concordance:
    """Kendall's coefficient of concordance: 1 if all raters rank the cases alike, and 0 if their rank sums are level.

    Parameters
    ----------
    ratings : array_like
        Cases by raters. Only the cases that every rater rated are used.
    seed : bytes
        For the interval, which is that of `case_bootstrap`, and for the shuffles.

    Returns
    -------
    Concordance
        W, corrected for ties, with Friedman's chi-squared test and a test by 999 shuffles, whose p is at least 0.001.

    References
    ----------
    Greitzer and Ferryman, section II.A.

    Examples
    --------
    Shrout and Fleiss's (1979) ratings, with the values that R's `irr::kendall` gives:

    >>> found = kendall_w([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    >>> round(found.value, 3), round(found.chi2, 2), round(found.p_chi2, 4)
    (0.887, 17.74, 0.0033)
    """
    matrix = rated(ratings)
    cases = complete(matrix)
    n, raters = cases.shape
    if reason := why_incomplete(matrix):
        return Concordance(None, n=n, reason=reason)
    if not np.ptp(cases, axis=0).any():
        return Concordance(None, n=n, reason=f"{NO_VARIATION} in any rater's ratings")
    cases = canonical(ranked(cases))
    scales = [np.unique(column) for column in cases.T]
    (w,) = estimates(_weighted, cases, low=by_chance(scales, seed), high=in_step(scales), seed=seed)
    chi2 = raters * (n - 1) * (w.value or 0.0)
    return Concordance(
        **asdict(w), chi2=chi2, p_chi2=float(chdtrc(n - 1, chi2)), p_permutation=_permutation_p(cases, seed)
    )


def _weighted(cases: Floats, weights: Floats) -> Floats:
    """The variance of the rank sums, as a share of the most that the raters' own rank variances allow."""
    raters = cases.shape[1]
    # Laying the raters' scales end to end lets one tally rank them all.
    lengths = cases.max(axis=0).astype(np.intp) + 1
    counts = tally(cases + lengths.cumsum() - lengths)
    totals = counts.T @ weights
    middles = np.repeat(np.arange(raters) + 0.5, lengths)[:, None] * weights.sum(axis=0)
    ranks = midranks(totals) - middles
    sums = counts @ ranks
    return np.minimum(total(weights, sums, sums) / (raters * total(totals, ranks, ranks)), 1)[None]


def _permutation_p(cases: Floats, seed: bytes) -> float:
    ranks = rankdata(cases, axis=0)
    if _chance_bound(ranks) < OUT_OF_REACH:
        return 1 / (PERMUTATIONS + 1)
    found = (ranks.sum(axis=1) ** 2).sum()
    first, *others = in_order(np.sort(ranks, axis=0).T)
    reached = 0
    for batch in range(0, PERMUTATIONS, PER_STREAM):
        sums = first
        for rater, own in enumerate(others):
            keys = uniforms(seed, f"concordance/{batch}/{rater}", (PER_STREAM, len(own)))
            # Adding the position, below the keys' last bit, settles ties the same way in any sort.
            sums = sums + own[(keys + np.arange(len(own)) / 2**52).argsort(axis=1)]
        reached += int(((sums**2).sum(axis=1) >= found).sum())
    return (reached + 1) / (PERMUTATIONS + 1)


def _chance_bound(ranks: Floats) -> float:
    """At least the chance that shuffled ranks agree as well as these do, by Azuma and Hoeffding's inequality.

    Agreement is the sum, over raters, of their centred ranks times the earlier raters' sums v. Let a rater's ranks be
    dealt to the cases from the largest |v| down. Each then moves the expected sum within a range of 2 |v| times the
    spread of their ranks. The length of v is at most the sum of the earlier raters' lengths.
    """
    centred = ranks - ranks.mean(axis=0)
    squares = (centred**2).sum(axis=0)
    found = ((centred.sum(axis=1) ** 2).sum() - squares.sum()) / 2
    if found <= 0:
        return 1.0
    ranges = 2 * np.ptp(centred, axis=0)[1:] * np.sqrt(squares).cumsum()[:-1]
    return float(np.exp(-2 * found**2 / (ranges**2).sum()))
