"""The win rate of pairs that could stop early: a p and a lower bound that hold whenever the round was closed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.optimize import brentq

from evaluation.metrics.estimate import Estimate
from panel.core.evidence import ENOUGH, log_e_values, pairs_needed

METHOD = "anytime-valid, one-sided 95%"
SMALLEST_BOUND = 1e-9


@dataclass(frozen=True)
class Sequential:
    win_rate: Estimate
    p: float | None
    better_than_chance: bool
    # The pair at which the evidence first sufficed.
    enough_after: int | None
    # The log of the e-value after each pair.
    log_e_values: list[float]


def sequential(shares: Sequence[float]) -> Sequential:
    """The win rate of pairs, with a p and a lower bound that hold however often anyone looked.

    Parameters
    ----------
    shares : sequence of float
        In the drawn order, each pair's share of raters who chose the flagged person.

    Returns
    -------
    Sequential

    Notes
    -----
    The e-values are those of `panel.core.evidence`, and p is one over the largest so far. The one-sided 95% bound is
    the highest win rate that the same bets, at that rate's odds, have rejected. The value comes out a little high in a
    round that stopped early, so quote the bound.

    Examples
    --------
    The mean of 1.2ⁿ, 1.35ⁿ, 1.5ⁿ, 1.65ⁿ and 1.8ⁿ first reaches 20 at n = 7:

    >>> sequential([1.0] * 10).enough_after
    7
    """
    if not len(shares):
        return Sequential(Estimate.undefined("no pair was counted", 0), None, False, None, [])
    path = log_e_values(shares)
    mean = math.fsum(shares) / len(shares)
    needed = pairs_needed(shares)
    return Sequential(
        win_rate=Estimate(mean, _lower_bound(shares, mean), 1.0, len(shares), METHOD),
        p=math.exp(-max(path.max(), 0.0)),
        better_than_chance=needed is not None,
        enough_after=needed,
        log_e_values=path.tolist(),
    )


def _lower_bound(shares: Sequence[float], mean: float) -> float:
    """The highest win rate, up to the observed one, that the e-process has ever rejected."""

    def excess(win_rate: float) -> float:
        return float(log_e_values(shares, win_rate).max()) - math.log(ENOUGH)

    if mean <= SMALLEST_BOUND or excess(SMALLEST_BOUND) < 0:
        return 0.0
    return mean if excess(mean) >= 0 else float(brentq(excess, SMALLEST_BOUND, mean, xtol=1e-12))
