"""A list's enrichment when the people outside it were not all equally likely to be rated.

Other tools' lists, or the same list below a threshold, are rated in full, while each control stands for many
people, and each person from the band below the list for a few. Limits are recovered from each group's Wilson limits
(MOVER, the method of variance estimates recovery).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import binom, hypergeom

from evaluation.metrics.enrichment import (
    ALL_HITS,
    NO_CONTROLS,
    NO_FLAGGED,
    NO_HITS,
    enrichment,
    fisher_p,
    population_lift,
    savings,
    share_on_list,
)
from evaluation.metrics.estimate import Estimate, Floats
from evaluation.metrics.monotone import mapped
from evaluation.metrics.proportions import DEFAULT, Intervals, Ranged, mover_ratio_limits
from evaluation.shapes.lists import Enrichment, Group, Rates

METHOD = "MOVER on Wilson limits"
NO_OTHERS = "too few of the unflagged have a verdict"
# Thinnings less likely than this are counted as p = 1 instead of being enumerated.
NEGLIGIBLE = 1e-13
NOBODY = Group(0, 0, 0)


@dataclass(frozen=True)
class Strata:
    """The whole population as one list sees it."""

    flagged: Group
    # Rated because they are on some list, but not on this one.
    others: Group
    controls: Group
    # The ranks just below the list, which were sampled apart from the controls.
    band: Group = NOBODY

    @property
    def unflagged(self) -> list[Group]:
        return [self.others, self.band, self.controls]

    @property
    def only_controls(self) -> bool:
        """Whether the controls are a sample of everyone who is not on the list, as in the paper."""
        return not self.others.size and not self.band.size

    @property
    def population(self) -> int:
        return self.flagged.size + sum(group.size for group in self.unflagged)

    @property
    def judged(self) -> int:
        return self.flagged.judged + sum(group.judged for group in self.unflagged)

    @property
    def gap(self) -> str | None:
        """Why the list cannot be compared with the rest, if it cannot."""
        return NO_FLAGGED if not self.flagged.judged else self.unflagged_gap

    @property
    def unflagged_gap(self) -> str | None:
        if not self.controls.judged:
            return NO_CONTROLS
        return NO_OTHERS if any(group.size and not group.judged for group in self.unflagged) else None


def weighted_sum(terms: Sequence[tuple[float, Ranged]]) -> Ranged:
    """Σ weight × estimate, for independent estimates. Weights may be negative."""
    scaled = [(weight * value, *sorted((weight * low, weight * high))) for weight, (value, low, high) in terms]
    total = math.fsum(value for value, _, _ in scaled)
    below = math.hypot(*(value - low for value, low, _ in scaled))
    above = math.hypot(*(high - value for value, _, high in scaled))
    return total, total - below, total + above


def _mean_rate(groups: Sequence[Group], intervals: Intervals) -> Ranged:
    """The share of interest among all the people for whom these groups stand."""
    people = sum(group.size for group in groups)
    return weighted_sum(
        [(group.size / people, intervals.rate(group.hits, group.judged).numbers) for group in groups if group.size]
    )


def unflagged_rate(strata: Strata, intervals: Intervals = DEFAULT) -> Estimate:
    n = strata.judged - strata.flagged.judged
    if strata.unflagged_gap:
        return Estimate.undefined(strata.unflagged_gap, n)
    if strata.only_controls:
        return intervals.rate(strata.controls.hits, n)
    return Estimate(*_mean_rate(strata.unflagged, intervals), n, METHOD)


def population_rate(strata: Strata, intervals: Intervals = DEFAULT) -> Estimate:
    """The share of everyone that is of interest, which is the precision of picking at random."""
    if strata.gap:
        return Estimate.undefined(strata.gap, strata.judged)
    return Estimate(*_mean_rate([strata.flagged, *strata.unflagged], intervals), strata.judged, METHOD)


def ratio(strata: Strata, intervals: Intervals = DEFAULT, if_no_hits: str = NO_HITS) -> Estimate:
    """The Enrichment Ratio. With no band and nobody on another list it is the paper's, with Koopman's limits."""
    flagged, controls = strata.flagged, strata.controls
    if strata.gap:
        return Estimate.undefined(strata.gap, strata.judged)
    if strata.only_controls:
        return intervals.ratio(flagged.hits, flagged.judged, controls.hits, controls.judged, if_no_hits=if_no_hits)
    top = intervals.rate(flagged.hits, flagged.judged).numbers
    bottom = _mean_rate(strata.unflagged, intervals)
    low, high = mover_ratio_limits(top, bottom)
    if top[0] == bottom[0] == 0:
        return Estimate(None, low, high, strata.judged, METHOD, if_no_hits)
    return Estimate(top[0] / bottom[0] if bottom[0] else math.inf, low, high, strata.judged, METHOD)


def false_alarm_rate(strata: Strata, intervals: Intervals = DEFAULT) -> Estimate:
    """The share of everyone who is not of interest that the list holds."""
    cleared = Strata(strata.flagged.cleared, strata.others.cleared, strata.controls.cleared, strata.band.cleared)
    return share_on_list(ratio(cleared, intervals, ALL_HITS), strata.flagged.size, strata.population)


def thinned_p(strata: Strata) -> float:
    """Fisher's one-sided p against the controls, with the other lists' people added at the controls' sampling rate.

    The controls alone would flatter every tool, because the other lists have taken the likeliest people out of
    their pool. Keeping each of those people with the chance that a control had of being rated restores a random
    sample of the unflagged. The p is the mean over every such thinning, and a mean of valid p-values falls below
    2.5% at most 5% of the time.

    A round with a band has no other list. Of the band and the controls, the more densely sampled is thinned.
    """
    flagged, others, controls = strata.flagged, strata.others, strata.controls
    if strata.gap:
        return 1.0
    if strata.band.size:
        controls, others = sorted((controls, strata.band), key=lambda group: group.judged / group.size)
    kept = min(controls.judged / controls.size * others.size / max(others.judged, 1), 1.0)
    hits, cleared = (
        np.arange(binom.ppf(NEGLIGIBLE, count, kept), binom.isf(NEGLIGIBLE, count, kept) + 1, dtype=int)
        for count in (others.hits, others.cleared.hits)
    )
    chance = np.outer(binom.pmf(hits, others.hits, kept), binom.pmf(cleared, others.cleared.hits, kept))
    added = hits[:, None]
    p = _fisher_along(flagged, controls.hits + added, controls.judged + added + cleared)
    return min(float((chance * p).sum() + max(1 - chance.sum(), 0.0)), 1.0)


def _fisher_along(flagged: Group, control_hits: np.ndarray, controls: np.ndarray) -> Floats:
    """`fisher_p` for rows of tables, each with one more cleared control than the last. Only a row's end is summed anew.

    The p is the chance that a random list has so many hits. A further person takes the place of any one on that list
    with a chance of 1 in everyone. So the p falls by the chance of exactly so many hits, times hits over everyone.
    """
    everyone = flagged.judged + controls[:, :-1]
    exactly = np.exp(hypergeom.logpmf(flagged.hits, everyone, flagged.hits + control_hits, flagged.judged))
    last = fisher_p(flagged.hits, flagged.judged, control_hits, controls[:, -1:])
    falls = np.hstack([exactly * flagged.hits / (everyone + 1), last])
    return np.minimum(falls[:, ::-1].cumsum(axis=1)[:, ::-1], 1.0)


def stratified_enrichment(
    strata: Strata, staff: float = 10, cost: float = 250_000, intervals: Intervals = DEFAULT
) -> Enrichment:
    """As `enrichment`, for a list that shares a round with other lists or with a band.

    Parameters
    ----------
    strata : Strata
        The list, the people on other lists alone, any band, and the controls, each with the people it stands for.
    staff, cost, intervals
        As for `enrichment`.

    Returns
    -------
    Enrichment
        The ratio, recall, population lift and savings are against everyone who is not on the list, and the p is
        `thinned_p`. Support, lift and the panel's rates describe the table of this list and the controls.

    Examples
    --------
    A list holds 24 people of interest in 50, the other lists 10 in 50, and the controls 1 in 50, drawn from 4,900. The
    rate off the list is (10 + 98) / 4,950:

    >>> strata = Strata(flagged=Group(50, 50, 24), others=Group(50, 50, 10), controls=Group(4900, 50, 1))
    >>> round(stratified_enrichment(strata).enrichment_ratio.value, 1)
    22.0
    """
    flagged, controls, population = strata.flagged, strata.controls, strata.population
    plain = enrichment(
        flagged.hits,
        flagged.judged,
        controls.hits,
        controls.judged,
        population,
        staff,
        cost,
        listed=flagged.size,
        intervals=intervals,
    )
    if strata.only_controls:
        return plain
    times, p = ratio(strata, intervals), thinned_p(strata)
    recall = share_on_list(times, flagged.size, population)
    lift = population_lift(times, flagged.size, population)
    return replace(
        plain,
        enrichment_ratio=times,
        fisher_p=p,
        better_than_chance=p <= intervals.alpha,
        population_lift=lift,
        recall=recall,
        missed=mapped(unflagged_rate(strata, intervals), lambda rate: rate * (population - flagged.size)),
        organisation=Rates(recall, false_alarm_rate(strata, intervals)),
        savings=savings(times, staff, cost),
        population_savings=savings(lift, staff, cost),
    )
