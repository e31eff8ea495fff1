"""What a list of each length would find, and whether that is worth its reviews."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from evaluation.metrics.estimate import ALPHA, Estimate, Floats
from evaluation.metrics.proportions import DEFAULT, Intervals, Ranged
from evaluation.metrics.strata import METHOD, weighted_sum
from evaluation.shapes.findings import Conclusion
from evaluation.shapes.lengths import Length, Lengths, Stretch

NOBODY_DRAWN = "nobody was sampled from these ranks"
NO_VERDICT = "too few of these ranks have a verdict"


@dataclass(frozen=True, repr=False)
class Ranking:
    """What is known of one tool's ranks. The first three arrays have an entry for each person who was drawn."""

    ranks: NDArray[np.int64]
    # 1 for a person of interest and 0 for another. NaN where there is no verdict yet, and where it is unsettled.
    so_far: Floats
    settled: Floats
    # Everyone down to this rank was drawn. Below it, a random sample was.
    drawn_in_full: int
    # Every score from rank 1 down, higher being riskier, to one past the longest length if anyone is there.
    scores: Floats

    def stretch(self, after: int, top: int) -> Stretch:
        inside = (self.ranks > after) & (self.ranks <= top)
        so_far, settled = self.so_far[inside], self.settled[inside]
        return Stretch(
            size=top - after,
            drawn=len(so_far),
            judged=int((~np.isnan(so_far)).sum()),
            hits=int((so_far == 1).sum()),
            at_least=int((settled == 1).sum()),
            at_most=int((settled != 0).sum()),
        )

    def parts(self, top: int) -> list[Stretch]:
        """A list's strata: the ranks that were drawn in full, and any that were sampled."""
        if top <= self.drawn_in_full:
            return [self.stretch(0, top)]
        return [self.stretch(0, self.drawn_in_full), self.stretch(self.drawn_in_full, top)]


def judged_lengths(flagged: int, band_end: int | None, capacity: int) -> list[int]:
    """A fifth, half and all of the list; half and all of the band; and the capacity, if it is no longer than those."""
    tops = {max(flagged // 5, 1), max(flagged // 2, 1), flagged}
    if band_end:
        tops |= {(flagged + band_end) // 2, band_end}
    return sorted({*tops, min(capacity, max(tops))})


def last_stretch_after(top: int, tops: Sequence[int], drawn_in_full: int) -> int:
    """The rank after which a list's last stretch begins: where the band does, or else at least half-way up."""
    if top > drawn_in_full:
        return drawn_in_full
    return max((shorter for shorter in tops if 2 * shorter <= top), default=0)


def intervals_for(top: int, tops: Sequence[int], capacity: int) -> Intervals:
    """The longest length that fits the capacity is tested at 2.5%. The shorter ones share another 2.5%."""
    fitting = [length for length in tops if length <= capacity]
    if top not in fitting[:-1]:
        return DEFAULT
    return Intervals(z=float(ndtri(1 - ALPHA / (len(fitting) - 1))))


def list_lengths(
    ranking: Ranking, tops: Sequence[int], capacity: int, most_reviews_per_find: float, *, higher_is_riskier: bool
) -> Lengths:
    """What a list of each length would find, and whether that is worth its reviews.

    Parameters
    ----------
    ranking : Ranking
        The tool's scores, and the verdicts on the ranks that were drawn.
    tops : sequence of int
        The lengths to judge, shortest first.
    capacity : int
        The most reviews that the programme can do.
    most_reviews_per_find : float
        Its break-even.
    higher_is_riskier : bool
        Of the tool's own scale, on which each length's last score is given.

    Returns
    -------
    Lengths
        Each interval holds whichever way the unsettled cases fall.

    Notes
    -----
    A length is supported if it is within capacity, and both the list and its last stretch beat the break-even. The
    longest within capacity is tested at a one-sided 2.5%, and the shorter ones share another 2.5%. The limits are
    modified Wilson limits, joined across the list and the band by MOVER.

    Examples
    --------
    Every second person in the top 20 is of interest:

    >>> verdicts = np.array([1.0, 0.0] * 10)
    >>> ranking = Ranking(np.arange(1, 21), verdicts, verdicts, drawn_in_full=20, scores=np.arange(21.0, 0, -1))
    >>> (row,) = list_lengths(ranking, [20], capacity=20, most_reviews_per_find=10, higher_is_riskier=True).rows
    >>> row.finds.value, row.reviews_per_find.value, row.supported
    (10.0, 2.0, True)
    """
    rows = []
    for top in tops:
        after = last_stretch_after(top, tops, ranking.drawn_in_full)
        parts, last = ranking.parts(top), ranking.stretch(after, top)
        finds, score = expected_finds(parts), float(ranking.scores[top - 1])
        rows.append(
            Length(
                top=top,
                # Adding zero turns -0.0 into 0.0.
                score=(score if higher_is_riskier else -score) + 0.0,
                tied=top < len(ranking.scores) and bool(ranking.scores[top] == score),
                within_capacity=top <= capacity,
                finds=finds,
                reviews_per_find=_reviews_per_find(top, finds),
                last_from=after + 1,
                last=last,
                last_reviews_per_find=_reviews_per_find(last.size, expected_finds([last])),
                conclusion=pays(parts, last, most_reviews_per_find, intervals_for(top, tops, capacity)),
            )
        )
    supported = [row.top for row in rows if row.supported]
    return Lengths(capacity, most_reviews_per_find, higher_is_riskier, rows, supported)


def expected_finds(parts: Sequence[Stretch]) -> Estimate:
    """How many people of interest such ranks hold on average. The value follows the answers given so far."""
    judged = sum(part.judged for part in parts)
    if not all(part.drawn for part in parts):
        return Estimate.undefined(NOBODY_DRAWN, judged)
    (_, low, _), (_, _, high) = _both_ways(parts, DEFAULT)
    if not all(part.judged for part in parts):
        return Estimate(None, low, high, judged, METHOD, NO_VERDICT)
    value = sum(part.size * part.hits / part.judged for part in parts)
    return Estimate(value, min(low, value), max(high, value), judged, METHOD)


def pays(parts: Sequence[Stretch], last: Stretch, most_reviews_per_find: float, intervals: Intervals) -> Conclusion:
    """Whether a list, and its last stretch alone, need fewer reviews for each find than the programme will spend."""
    if not last.drawn:
        return Conclusion.NOT_PROVEN
    at_worst, at_best, falls_short = [], [], []
    for stretches in (parts, [last]):
        needed = sum(part.size for part in stretches) / most_reviews_per_find
        (_, worst_low, _), (_, best_low, best_high) = _both_ways(stretches, intervals)
        at_worst.append(worst_low > needed)
        at_best.append(best_low > needed)
        falls_short.append(best_high < needed)
    return Conclusion.of(better_at_worst=all(at_worst), better_at_best=all(at_best), worse_at_best=any(falls_short))


def _both_ways(parts: Sequence[Stretch], intervals: Intervals) -> tuple[Ranged, Ranged]:
    """The finds if every unsettled case is a no, and if every one is a yes."""
    worst = [(part.size, intervals.rate(part.at_least, part.drawn).numbers) for part in parts]
    best = [(part.size, intervals.rate(part.at_most, part.drawn).numbers) for part in parts]
    return weighted_sum(worst), weighted_sum(best)


def _reviews_per_find(reviews: int, finds: Estimate) -> Estimate:
    def divided(found: float | None) -> float | None:
        if found is None:
            return None
        return reviews / found if found > 0 else math.inf

    return Estimate(divided(finds.value), divided(finds.high), divided(finds.low), finds.n, finds.method, finds.reason)
