"""The paper's Method 2: which of a flagged person and a control is the more interesting. The pair is the unit.

`choices` is a matrix of pairs by raters, holding FLAGGED, CONTROL, TIE, or NaN where there is no answer.

The test and the interval are Gaffke's, for the mean of values between 0 and 1. With only wins and losses they are the
exact sign test and Clopper and Pearson's interval; ties and split votes count as the smaller evidence that they are.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import bdtr

from evaluation.metrics.alpha import krippendorff_alpha
from evaluation.metrics.case_bootstrap import Floats
from evaluation.metrics.dirichlet import chance_at_most
from evaluation.metrics.estimate import ALPHA, Estimate
from evaluation.metrics.kappa import kappa_and_ac1
from evaluation.metrics.ratings import sizes
from evaluation.metrics.resampling import DEFAULT_SEED
from evaluation.shapes.wins import ChoiceAgreement, Pairs, RaterWins, Shares, SideBias, Tally

FLAGGED, TIE, CONTROL = 1.0, 0.5, 0.0


def pairs(
    choices: ArrayLike, raters: Sequence[str], *, flagged_left: ArrayLike | None = None, seed: bytes = DEFAULT_SEED
) -> Pairs:
    """How often raters chose the flagged person of a pair.

    Parameters
    ----------
    choices : array_like
        Pairs by raters, holding FLAGGED, CONTROL, TIE, or NaN where there is no answer.
    raters : sequence of str
        A name for each column.
    flagged_left : array_like of bool, optional
        Where the flagged person stood on the left. It has the shape of `choices`, or one column for all raters.
    seed : bytes
        For the intervals of agreement.

    Returns
    -------
    Pairs
        The win rate and its one-sided p, the three shares, each rater's wins, agreement, and any bias to one side.

    References
    ----------
    Greitzer and Ferryman, section IV, Method 2.

    Examples
    --------
    Nine raters who always agree about ten pairs give ten pairs of evidence, not ninety. The sign test's p is 176/1024:

    >>> found = pairs([[FLAGGED] * 9] * 7 + [[CONTROL] * 9] * 3, list("ABCDEFGHI"))
    >>> found.win_rate.value, round(found.p * 1024), found.better_than_chance
    (0.7, 176, False)
    """
    matrix = np.asarray(choices, dtype=float)
    shares = pair_shares(matrix)
    p = win_p(shares) if len(shares) else None
    alpha = krippendorff_alpha(matrix, ordered=False, seed=seed).nominal
    return Pairs(
        win_rate=win_rate(shares),
        p=p,
        better_than_chance=p is not None and p <= ALPHA,
        votes=tally(matrix),
        majorities=_majorities(matrix),
        unanswered=len(matrix) - len(shares),
        by_rater=[
            RaterWins(rater, tally(own), win_rate(own[~np.isnan(own)]))
            for rater, own in zip(raters, matrix.T, strict=True)
        ],
        agreement=ChoiceAgreement(alpha, kappa_and_ac1(matrix, seed=seed)[1]),
        side_bias=_side_bias(matrix, flagged_left),
        shares=choice_shares(matrix),
    )


def choice_shares(choices: Floats) -> Shares:
    return Shares(*(win_rate(_share_choosing(choice, choices)) for choice in (FLAGGED, TIE, CONTROL)))


def _share_choosing(choice: float, choices: Floats) -> Floats:
    return pair_shares(np.where(np.isnan(choices), np.nan, choices == choice))


def _majorities(choices: Floats) -> Tally:
    flagged, control = (_share_choosing(choice, choices) > 0.5 for choice in (FLAGGED, CONTROL))
    return Tally(int(flagged.sum()), int((~flagged & ~control).sum()), int(control.sum()))


def pair_shares(choices: Floats) -> Floats:
    """For each answered pair, the share of its raters who chose the flagged person, a tie counting half."""
    answered = choices[sizes(choices) > 0]
    return np.nansum(answered, axis=1) / sizes(answered)


def win_rate(shares: ArrayLike) -> Estimate:
    """The mean of the pairs' shares, with Gaffke's interval.

    Parameters
    ----------
    shares : array_like
        For each pair, the share of its raters who chose the flagged person, a tie counting half.

    Returns
    -------
    Estimate
        Its lower limit is at least one half exactly when `win_p` is at most 0.025.

    Examples
    --------
    After twelve wins, Clopper and Pearson's lower limit is the twelfth root of 0.025:

    >>> [round(number, 3) for number in win_rate([1] * 12).numbers]
    [1.0, 0.735, 1.0]
    """
    values = np.sort(np.asarray(shares, dtype=float))
    if not len(values):
        return Estimate.undefined("no pair was answered", 0)
    return Estimate(float(values.mean()), _lower_limit(values), 1 - _lower_limit(1 - values), len(values), "Gaffke")


def win_p(shares: ArrayLike) -> float:
    """The one-sided p for a win rate above one half, from each pair's share."""
    values = np.asarray(shares, dtype=float)
    if np.isin(values, (FLAGGED, TIE, CONTROL)).all():
        return float(sign_p((values == FLAGGED).sum(), (values == CONTROL).sum()))
    return chance_at_most(TIE, values)


def sign_p(wins: ArrayLike, losses: ArrayLike) -> Floats:
    """`win_p` when each pair is won, lost or tied outright; ties drop out. Takes arrays, for enumerating power."""
    return bdtr(losses, np.add(wins, losses), 0.5)


def _lower_limit(shares: Floats) -> float:
    if not shares.any():
        return 0.0
    return float(brentq(lambda mean: chance_at_most(mean, shares) - ALPHA, 0, shares.max(), xtol=1e-11))


def tally(shares: Floats) -> Tally:
    return Tally(int((shares > TIE).sum()), int((shares == TIE).sum()), int((shares < TIE).sum()))


def _side_bias(choices: Floats, flagged_left: ArrayLike | None) -> SideBias:
    if flagged_left is None:
        return SideBias(Estimate.undefined("the sides were not recorded"), None)
    left = pair_shares(np.where(flagged_left, choices, 1 - choices))
    p = min(1.0, 2 * min(win_p(left), win_p(1 - left))) if len(left) else None
    return SideBias(win_rate(left), p)
