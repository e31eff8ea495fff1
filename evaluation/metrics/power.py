"""The chance that a round calls a tool better than chance, by enumerating the outcomes of the test that it will use."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlog1py, xlogy
from scipy.stats import binom

from evaluation.metrics.estimate import ALPHA, Floats
from panel.core.evidence import ENOUGH, STAKES


def _likely_counts(n: int, rate: float) -> NDArray[np.int64]:
    """The binomial outcomes worth enumerating: the rest have less than a billionth of the probability."""
    reach = 6.2 * math.sqrt(n * rate * (1 - rate)) + 8
    return np.arange(max(math.floor(n * rate - reach), 0), min(math.ceil(n * rate + reach), n) + 1)


def _log_ways(n: int, k: NDArray[np.int64]) -> Floats:
    """log C(n, k), which is minus infinity where k is impossible."""
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _chances(counts: NDArray[np.int64], n: int, rate: float) -> Floats:
    return np.exp(_log_ways(n, counts) + xlogy(counts, rate) + xlog1py(n - counts, -rate))


def list_power(flagged: int, controls: int, flagged_rate: float, control_rate: float) -> float:
    """The chance that Fisher's one-sided p is at most 0.025.

    Parameters
    ----------
    flagged, controls : int
        The people in each arm.
    flagged_rate, control_rate : float
        The chance that a person in each is judged of interest.

    Returns
    -------
    float

    Notes
    -----
    A search needs hundreds of these, so each total's hypergeometric tail is summed once, for all its tables.

    Examples
    --------
    With four people in each arm, only 4 against 0 is significant. That has the chance 0.9⁸:

    >>> round(list_power(4, 4, 0.9, 0.1), 4)
    0.4305
    """
    m1, m2 = _likely_counts(flagged, flagged_rate), _likely_counts(controls, control_rate)
    totals = np.arange(m1[0] + m2[0], m1[-1] + m2[-1] + 1)
    most_by_chance = _likely_counts(flagged, totals[-1] / (flagged + controls))[-1]
    hits = np.arange(m1[0], max(most_by_chance, m1[0]) + len(m1))
    fewest = totals[0] - hits[-1]
    control_ways = _log_ways(controls, np.arange(fewest, totals[-1] - hits[0] + 1))
    log_ways = _log_ways(flagged, hits) + control_ways[totals[:, None] - hits - fewest]
    under_chance = np.exp(log_ways - _log_ways(flagged + controls, totals)[:, None])
    p = under_chance[:, ::-1].cumsum(axis=1)[:, ::-1]
    significant = p[m1[:, None] + m2 - totals[0], m1[:, None] - hits[0]] <= ALPHA
    return min(float(_chances(m1, flagged, flagged_rate) @ significant @ _chances(m2, controls, control_rate)), 1.0)


def pairs_power(pairs: int, win_rate: float, tie_rate: float = 0.0, *, stop_early: bool = False) -> float:
    """The chance that a round of pairs calls the tool better than chance.

    Parameters
    ----------
    pairs : int
        The most pairs that will be judged.
    win_rate : float
        The true win rate, a tie counting half.
    tie_rate : float
        The share of pairs that are tied.
    stop_early : bool
        Use the anytime-valid test in place of the sign test.

    Returns
    -------
    float

    Notes
    -----
    Each pair is taken to be won, lost or tied outright. Where raters split their votes, the power is higher.

    Examples
    --------
    Six pairs must all be won, which has the chance 0.75⁶:

    >>> round(pairs_power(6, 0.75), 4)
    0.178
    """
    decided = _likely_counts(pairs, 1 - tie_rate)
    won = min((win_rate - tie_rate / 2) / (1 - tie_rate), 1.0)
    if stop_early:
        given_decided = _stopped_by(int(decided[-1]), won)[decided]
    else:
        given_decided = binom.sf(binom.isf(ALPHA, decided, 0.5), decided, won)
    return min(float(_chances(decided, pairs, 1 - tie_rate) @ given_decided), 1.0)


def _stopped_by(pairs: int, won: float) -> Floats:
    """The chance of enough evidence within 0, 1, … pairs. The e-value depends on the wins and losses alone."""
    gain, loss = np.log1p(STAKES), np.log1p(np.negative(STAKES))
    # running[w] is the chance of w wins so far without having stopped.
    running, stopped = np.ones(1), np.zeros(pairs + 1)
    for played in range(1, pairs + 1):
        running = np.convolve(running, [1 - won, won])
        wins = len(running) - 1
        stopped[played] = stopped[played - 1]
        if np.logaddexp.reduce(wins * gain + (played - wins) * loss) >= math.log(ENOUGH * len(STAKES)):
            stopped[played] += running[-1]
            running = running[:-1]
    return stopped
