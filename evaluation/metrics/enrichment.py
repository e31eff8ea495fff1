"""The Enrichment Ratio and what follows from it: Greitzer and Ferryman, section IV, Tables I and II."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import hypergeom

from evaluation.metrics.estimate import Estimate, Floats
from evaluation.metrics.monotone import mapped
from evaluation.metrics.proportions import DEFAULT, Intervals
from evaluation.shapes.lists import Counts, Enrichment, Rates, Savings

NO_HITS = "nobody was judged of interest"
ALL_HITS = "everybody was judged of interest"
NO_FLAGGED = "no flagged case has a verdict"
NO_CONTROLS = "no control has a verdict"


def enrichment(
    flagged_hits: int,
    flagged: int,
    control_hits: int,
    controls: int,
    population: int,
    staff: float = 10,
    cost: float = 250_000,
    *,
    listed: int | None = None,
    intervals: Intervals = DEFAULT,
) -> Enrichment:
    """Every measure of one list against random controls.

    Parameters
    ----------
    flagged_hits, flagged : int
        The people on the list who were judged of interest (m1), and those who were judged (N1).
    control_hits, controls : int
        The same for the controls (m2 and N2).
    population : int
        Everyone whom the tool analysed (N).
    staff, cost : float
        The staff who do this work without the tool, and the cost of each, for Table II.
    listed : int, optional
        The list's length, if some people on it have no verdict.
    intervals : Intervals
        `CLASSIC` gives Wilson's and Koopman's limits throughout.

    Returns
    -------
    Enrichment
        Each measure with its 95% interval, and Fisher's one-sided p.

    Notes
    -----
    Support is m1 / (N1 + N2), and recall is ER·N1 / (ER·N1 + N − N1). Recall, the lifts, the hit rates and the savings
    rise with the ratio, so their limits follow from its limits. The false-alarm rates come in the same way from the
    ratio of people who are not of interest. No interval has a finite-population correction: each describes the tool,
    not one list.

    References
    ----------
    Greitzer and Ferryman, "Methods and Metrics for Evaluating Analytic Insider Threat Tools", Tables I and II.

    Examples
    --------
    The paper's Table I:

    >>> found = enrichment(24, 50, 1, 50, population=5000)
    >>> found.enrichment_ratio.value, round(found.support, 2), round(found.lift, 2)
    (24.0, 0.24, 1.92)
    >>> round(found.recall.value, 3)
    0.195
    """
    listed = flagged if listed is None else listed
    rest, rated = population - listed, flagged + controls
    ratio = enrichment_ratio(flagged_hits, flagged, control_hits, controls, intervals)
    cleared_ratio = _ratio(flagged - flagged_hits, flagged, controls - control_hits, controls, ALL_HITS, intervals)
    precision = intervals.rate(flagged_hits, flagged, if_empty=NO_FLAGGED)
    control_rate = intervals.rate(control_hits, controls, if_empty=NO_CONTROLS)
    support = mapped(precision, lambda rate: rate * flagged / rated)
    lift = population_lift(ratio, flagged, rated)
    lift_in_population = population_lift(ratio, listed, population)
    recall = share_on_list(ratio, listed, population)
    p = float(fisher_p(flagged_hits, flagged, control_hits, controls)) if flagged and controls else 1.0
    return Enrichment(
        counts=Counts(population, flagged, controls, flagged_hits, control_hits),
        enrichment_ratio=ratio,
        fisher_p=p,
        better_than_chance=p <= intervals.alpha,
        precision=precision,
        control_rate=control_rate,
        support=support.value,
        support_interval=support,
        lift=lift.value,
        lift_interval=lift,
        population_lift=lift_in_population,
        recall=recall,
        missed=mapped(control_rate, lambda rate: rate * rest),
        panel=Rates(share_on_list(ratio, flagged, rated), share_on_list(cleared_ratio, flagged, rated)),
        organisation=Rates(recall, share_on_list(cleared_ratio, listed, population)),
        savings=savings(ratio, staff, cost),
        population_savings=savings(lift_in_population, staff, cost),
    )


def enrichment_ratio(
    flagged_hits: int, flagged: int, control_hits: int, controls: int, intervals: Intervals = DEFAULT
) -> Estimate:
    """How many times richer the list is than the controls: ER = (m1/N1) / (m2/N2).

    Parameters
    ----------
    flagged_hits, flagged, control_hits, controls : int
        In each arm, the people of interest and the people judged.
    intervals : Intervals
        `CLASSIC` gives Koopman's limits throughout.

    Returns
    -------
    Estimate
        Infinite if no control is of interest, and without a value if nobody is. No 0.5 is ever added to a count.

    Notes
    -----
    The interval is Koopman's. With one to three controls of interest its upper limit is too low, so by default it is
    raised to MOVER's on the two rates' limits.

    References
    ----------
    Greitzer and Ferryman, section IV, where the ratio is also called the Bayes factor.

    Examples
    --------
    R's `PropCIs::riskscoreci` gives the same limits:

    >>> from evaluation.metrics.proportions import CLASSIC
    >>> [round(number, 2) for number in enrichment_ratio(24, 50, 1, 50, CLASSIC).numbers]
    [24.0, 4.47, 137.65]
    """
    return _ratio(flagged_hits, flagged, control_hits, controls, NO_HITS, intervals)


def _ratio(
    flagged_hits: int, flagged: int, control_hits: int, controls: int, if_no_hits: str, intervals: Intervals
) -> Estimate:
    if not flagged or not controls:
        return Estimate.undefined(NO_CONTROLS if flagged else NO_FLAGGED, flagged + controls)
    return intervals.ratio(flagged_hits, flagged, control_hits, controls, if_no_hits=if_no_hits)


def fisher_p(flagged_hits: ArrayLike, flagged: ArrayLike, control_hits: ArrayLike, controls: ArrayLike) -> Floats:
    """Fisher's exact test that the list is richer than the controls.

    Parameters
    ----------
    flagged_hits, flagged, control_hits, controls : array_like
        In each arm, the people of interest and the people judged.

    Returns
    -------
    ndarray
        The one-sided p of each table. A tool is better than chance at 0.025 or less, wherever the ratio's limits lie.

    Examples
    --------
    R's `fisher.test` gives the same for the paper's Table I:

    >>> f"{fisher_p(24, 50, 1, 50):.3g}"
    '2.56e-08'
    """
    hits = np.add(flagged_hits, control_hits)
    return np.minimum(hypergeom.sf(np.subtract(flagged_hits, 1), np.add(flagged, controls), hits, flagged), 1.0)


def share_on_list(ratio: Estimate, listed: int, population: int) -> Estimate:
    """The share of some kind of people that the list holds, if it is `ratio` times richer in them than the rest.

    For the Enrichment Ratio this is recall: ER·N1 / (ER·N1 + N − N1).
    """
    rest = population - listed
    return mapped(ratio, lambda times: 1.0 if math.isinf(times) or not rest else times / (times + rest / listed))


def population_lift(ratio: Estimate, listed: int, population: int) -> Estimate:
    """How many times richer the list is than everyone, itself included."""
    return mapped(share_on_list(ratio, listed, population), lambda share: share * population / listed)


def savings(ratio: Estimate, staff: float, cost: float) -> Savings:
    needed = mapped(ratio, lambda times: staff / times if times else math.inf)
    return Savings(staff, cost, needed, mapped(needed, lambda people: (staff - people) * cost))
