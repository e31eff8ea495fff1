"""Two lists of one length, compared on the people who are on only one of them."""

import math
from dataclasses import dataclass

from evaluation.metrics.enrichment import fisher_p
from evaluation.metrics.estimate import ALPHA, Estimate
from evaluation.metrics.proportions import Ranged, wilson_limits
from evaluation.metrics.strata import weighted_sum
from evaluation.shapes.lists import Group


@dataclass(frozen=True)
class Side:
    """The people on one list alone: all of them, and those who rank below the head start."""

    whole: Group
    later: Group


@dataclass(frozen=True)
class Change:
    # One-sided: that the added people hold more of interest than the dropped, and that they hold fewer.
    p_better: float
    p_worse: float
    # One version leads, but not without its top ranks.
    rests_on_head_start: bool
    # How many more people of interest the new list holds.
    gain: Estimate


def head_start(swapped: int, length: int) -> int:
    """How many top ranks a version must be able to win without, once people who were already judged are left out.

    An earlier round took one version's best picks, and only those of the other's that the two share. So the other has a
    head start, which grows as the lists differ. The formula is set by simulation, in `benchmarks/effort/versions.py`.
    """
    return math.ceil(swapped**2 / (2 * length))


def change(added: Side, dropped: Side) -> Change:
    """Whether the people whom a new version added are richer than those whom it dropped.

    Parameters
    ----------
    added, dropped : Side
        The people on the new list alone, and on the old list alone.

    Returns
    -------
    Change
        Fisher's one-sided p in each direction, and the gain in people of interest.

    Notes
    -----
    Each p is the larger of two: that of the whole side, and that of the side without its `head_start`. The gain's
    limits are Newcombe's (1998) method 11, widened to 0 where the test shows no difference.

    Examples
    --------
    Of 16 added people 12 are of interest, against 3 of the 16 dropped. SciPy's `fisher_exact` gives the same p:

    >>> added, dropped = Group(16, 16, 12), Group(16, 16, 3)
    >>> found = change(Side(added, added), Side(dropped, dropped))
    >>> found.gain.value, round(found.p_better, 3)
    (9.0, 0.002)
    """
    new, old = added.whole, dropped.whole
    if not (new.judged and old.judged):
        undefined = Estimate.undefined("a version has no case with a verdict", new.judged + old.judged)
        return Change(1.0, 1.0, False, undefined)
    p_better = max(_p(new, old), _p(added.later, old))
    p_worse = max(_p(old, new), _p(dropped.later, new))
    rests_on_head_start = min(_p(new, old), _p(old, new)) <= ALPHA < min(p_better, p_worse)
    value, low, high = weighted_sum([(new.size, _share(new)), (-old.size, _share(old))])
    # The interval never shows a difference that the test does not.
    if p_better > ALPHA:
        low = min(low, 0.0)
    if p_worse > ALPHA:
        high = max(high, 0.0)
    gain = Estimate(value, low, high, new.judged + old.judged, "Newcombe, with continuity correction")
    return Change(p_better, p_worse, rests_on_head_start, gain)


def _p(ahead: Group, behind: Group) -> float:
    return float(fisher_p(ahead.hits, ahead.judged, behind.hits, behind.judged)) if ahead.judged else 1.0


def _share(people: Group) -> Ranged:
    low, _ = wilson_limits(people.hits - 0.5, people.judged)
    _, high = wilson_limits(people.hits + 0.5, people.judged)
    return people.hits / people.judged, float(low), float(high)
