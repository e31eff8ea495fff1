"""Several tools in one round: each list against everyone else, and the lists against each other."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from scipy.special import ndtri

from evaluation.metrics.both_ways import Extremes, Verdicts, filled, spanning
from evaluation.metrics.enrichment import NO_FLAGGED
from evaluation.metrics.estimate import LEVEL, Estimate
from evaluation.metrics.proportions import Ranged, wilson_limits
from evaluation.metrics.strata import Strata, weighted_sum
from evaluation.shapes.lists import Comparison, Difference, Group, Place


@dataclass(frozen=True)
class Sample:
    """Who was drawn: each tool's list, best first, any sample from a band, and controls from outside those."""

    lists: Mapping[str, Sequence[str]]
    controls: Sequence[str]
    population: int
    # The sample from the band below a lone tool's list, and how many ranks that band has.
    band: Sequence[str] = ()
    band_size: int = 0

    @cached_property
    def flagged(self) -> set[str]:
        return set().union(*self.lists.values())

    def strata(self, tool: str, verdicts: Verdicts) -> Strata:
        flagged, union = group(self.lists[tool], verdicts), group(self.flagged, verdicts)
        band = replace(group(self.band, verdicts), size=self.band_size)
        controls = replace(group(self.controls, verdicts), size=self.population - union.size - band.size)
        return Strata(flagged, union - flagged, controls, band)

    def extremes(self, tool: str, verdicts: Verdicts, settled: Verdicts | None) -> Extremes:
        """A case that is None in `settled` counts both ways. Without `settled`, none does."""
        so_far = self.strata(tool, verdicts)
        if settled is None:
            return Extremes.settled(so_far)
        return Extremes(so_far, self.strata(tool, filled(settled, False)), self.strata(tool, filled(settled, True)))


def group(cases: Collection[str], verdicts: Verdicts) -> Group:
    found = [verdict for case in cases if (verdict := verdicts.get(case)) is not None]
    return Group(len(cases), len(found), sum(found))


def compare_tools(sample: Sample, verdicts: Verdicts, settled: Verdicts | None = None) -> Comparison:
    """Several tools' lists, ranked by precision. For lists of one length that is the order of their ratios.

    Parameters
    ----------
    sample : Sample
        Who was drawn.
    verdicts : mapping of str to bool or None
        Whether each case is of interest, by the answers given so far.
    settled : mapping of str to bool or None, optional
        The same, with None for each unsettled case. A tool is then the better only whichever way those fall.

    Returns
    -------
    Comparison
        The ranking, and the difference in precision for each two tools.

    Notes
    -----
    People on both lists cancel. A difference's limits are MOVER's on continuity-corrected Wilson limits, at
    Bonferroni's level for all the pairs of tools. If they hold 0, the data cannot tell the two apart.

    Examples
    --------
    >>> sample = Sample({"one": ["a", "b"], "two": ["b", "c"]}, controls=["d"], population=100)
    >>> (pair,) = compare_tools(sample, {"a": True, "b": True, "c": False, "d": False}).differences
    >>> pair.a, pair.difference.value, pair.better
    ('one', 0.5, None)
    """
    lists = {tool: set(cases) for tool, cases in sample.lists.items()}
    groups = {tool: group(cases, verdicts) for tool, cases in lists.items()}
    precision = {tool: found.hits / found.judged for tool, found in groups.items() if found.judged}
    order = sorted(lists, key=lambda tool: (-precision.get(tool, -1), tool))
    comparisons = math.comb(len(order), 2)
    differences = [_difference(a, b, lists, verdicts, comparisons) for a, b in combinations(order, 2)]
    if settled is not None:
        differences = [_both_ways(pair, lists, settled, comparisons) for pair in differences]

    def place(tool: str) -> Place:
        met = {pair.b if pair.a == tool else pair.a: pair.better for pair in differences if tool in (pair.a, pair.b)}
        return Place(
            tool=tool,
            rank=1 + sum(rate > precision[tool] for rate in precision.values()) if tool in precision else None,
            better_than=[rival for rival, better in met.items() if better == tool],
            cannot_tell_from=[rival for rival, better in met.items() if better is None],
            alone=group(lists[tool].difference(*(lists[rival] for rival in met)), verdicts),
        )

    return Comparison(
        ranking=[place(tool) for tool in order],
        differences=differences,
        any_list=group(sample.flagged, verdicts),
        every_list=group(set.intersection(*lists.values()), verdicts),
    )


def _both_ways(pair: Difference, lists: Mapping[str, set[str]], settled: Verdicts, comparisons: int) -> Difference:
    """A tool is the better only if it stays so when every unsettled case goes its rival's way."""
    ways = []
    for favoured in (pair.a, pair.b):
        verdicts = {case: case in lists[favoured] if found is None else found for case, found in settled.items()}
        ways.append(_difference(pair.a, pair.b, lists, verdicts, comparisons))
    winners = {way.better for way in ways}
    return replace(
        pair,
        difference=spanning(pair.difference, *(way.difference for way in ways)),
        better=ways[0].better if len(winners) == 1 else None,
        settled=len(winners) == 1,
    )


def _difference(a: str, b: str, lists: Mapping[str, set[str]], verdicts: Verdicts, comparisons: int) -> Difference:
    """People on both lists count for both, so only the others add doubt. Bonferroni's level covers all comparisons."""
    parts = lists[a] & lists[b], lists[a] - lists[b], lists[b] - lists[a]
    shared, only_a, only_b = (group(cases, verdicts) for cases in parts)
    n_a, n_b = shared.judged + only_a.judged, shared.judged + only_b.judged
    n = n_a + only_b.judged
    if not n_a or not n_b:
        return Difference(a, b, Estimate.undefined(NO_FLAGGED, n), None, shared, only_a, only_b)
    z = float(ndtri(1 - (1 - LEVEL) / 2 / comparisons))
    weights = ((1 / n_a - 1 / n_b, shared), (1 / n_a, only_a), (-1 / n_b, only_b))
    value, low, high = weighted_sum([(each * part.judged, _rate(part, z)) for each, part in weights if part.judged])
    estimate = Estimate(value, low, high, n, "MOVER on corrected Wilson limits, Bonferroni")
    return Difference(a, b, estimate, a if low > 0 else b if high < 0 else None, shared, only_a, only_b)


def _rate(part: Group, z: float) -> Ranged:
    """Wilson's limits with continuity correction: without it, a handful of unshared cases names a winner too often."""
    low, _ = wilson_limits(part.hits - 0.5, part.judged, z)
    _, high = wilson_limits(part.hits + 0.5, part.judged, z)
    return part.hits / part.judged, float(low), float(high)
