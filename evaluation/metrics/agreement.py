"""How far a panel agrees. `ratings` is a matrix of cases by raters, with NaN where a rating is missing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from evaluation.metrics.alpha import LABELS, krippendorff_alpha
from evaluation.metrics.case_bootstrap import IMAGINED, Floats, Pending, by_chance, worked_out
from evaluation.metrics.concordance import kendall_w
from evaluation.metrics.correlation import pending_spearman
from evaluation.metrics.estimate import Estimate
from evaluation.metrics.icc import icc
from evaluation.metrics.kappa import kappa_and_ac1
from evaluation.metrics.ratings import NO_VARIATION, case_means, rated, scale, sizes
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.ratings import Agreement, Concordance, Icc, RaterAgainstRest


def agreement(
    ratings: ArrayLike, *, ordered: bool = True, classic: bool = False, seed: bytes = DEFAULT_SEED
) -> Agreement:
    """Every measure of how far a panel agrees.

    Parameters
    ----------
    ratings : array_like
        Cases by raters, with NaN where a rating is missing. Yes and no are 1 and 0.
    ordered : bool
        If false, the numbers are only codes for labels, which get the nominal measures alone.
    classic : bool
        Give the ICC its F interval.
    seed : bytes
        For the intervals, which are those of `case_bootstrap`.

    Returns
    -------
    Agreement
        Kendall's W, Krippendorff's alphas, Fleiss' kappa, Gwet's AC1 and the ICC. Each says how many cases it used.

    Notes
    -----
    Draws follow an order that depends on the ratings alone, so reordering cases or raters changes nothing. The
    exception is a large, perfectly balanced design whose ratings tell no rater from another. There it may move the
    limits of W and the ICC by the noise of the draws.

    Examples
    --------
    Shrout and Fleiss's (1979) ratings, with the values that R's `irr` gives:

    >>> ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    >>> found = agreement(ratings)
    >>> round(found.kendall_w.value, 3), round(found.krippendorff_alpha.interval.value, 3)
    (0.887, 0.147)
    """
    matrix = rated(ratings)
    kappa, ac1 = kappa_and_ac1(matrix, seed=seed)
    return Agreement(
        cases=matrix.shape[0],
        raters=matrix.shape[1],
        ratings=int(sizes(matrix).sum()),
        ordered=ordered,
        kendall_w=kendall_w(matrix, seed=seed) if ordered else Concordance(None, reason=LABELS),
        krippendorff_alpha=krippendorff_alpha(matrix, ordered=ordered, seed=seed),
        fleiss_kappa=kappa,
        gwet_ac1=ac1,
        icc=icc(matrix, classic=classic, seed=seed) if ordered else Icc.undefined(LABELS),
    )


def against_the_rest(
    ratings: ArrayLike,
    raters: Sequence[str],
    *,
    ordered: bool = True,
    match_if_uniform: bool = False,
    seed: bytes = DEFAULT_SEED,
) -> list[RaterAgainstRest]:
    """Each rater beside the others, on the cases that they share.

    Parameters
    ----------
    ratings, ordered, seed
        As for `agreement`.
    raters : sequence of str
        A name for each column.
    match_if_uniform : bool
        If true, a panel that only ever gave one rating matches every time. Otherwise that is undefined.

    Returns
    -------
    list of RaterAgainstRest
        The share of others who gave the same rating, and the rank correlation with their mean and difference from it.

    Examples
    --------
    >>> lenient, severe = against_the_rest([[1, 3], [2, 4], [5, 7]], ["R1", "R2"])
    >>> severe.difference.value, severe.matches.value
    (2.0, 0.0)
    """
    matrix = np.asarray(ratings, dtype=float)
    is_shared, values = sizes(matrix) >= 2, scale(matrix)
    wanted: list[Estimate | Pending] = []
    for column in range(len(raters)):
        cases = matrix[is_shared & ~np.isnan(matrix[:, column])]
        if len(cases) and len(values) > 1:
            wanted += _beside(cases[:, column], np.delete(cases, column, axis=1), values, ordered, seed)
        elif len(cases) and match_if_uniform:
            matches = _mean(np.ones(len(cases)), np.zeros(IMAGINED), np.ones(IMAGINED))
            undefined = Estimate.undefined(NO_VARIATION, len(cases))
            wanted += [matches, undefined, undefined]
        else:
            reason = NO_VARIATION if len(cases) else "no case in common with another rater"
            wanted += [Estimate.undefined(reason, len(cases))] * 3
    found = worked_out(wanted, seed)
    return [RaterAgainstRest(rater, *found[3 * place : 3 * place + 3]) for place, rater in enumerate(raters)]


def _beside(own: Floats, others: Floats, values: Floats, ordered: bool, seed: bytes) -> list[Estimate | Pending]:
    same = (others == own[:, None]).sum(axis=1) / sizes(others)
    matches = _mean(same, np.zeros(IMAGINED), np.ones(IMAGINED))
    if not ordered:
        return [matches, Estimate.undefined(LABELS), Estimate.undefined(LABELS)]
    rest = case_means(others)
    chance_gaps = np.ptp(by_chance([values, values], seed), axis=1)
    return [matches, pending_spearman(own, rest, seed), _mean(own - rest, -chance_gaps, chance_gaps)]


def _mean(values: Floats, low: Floats, high: Floats) -> Pending:
    def weighted(cases: Floats, weights: Floats) -> Floats:
        return np.clip(cases @ weights / weights.sum(axis=0), cases.min(), cases.max())[None]

    return Pending(weighted, np.sort(values), low, high)
