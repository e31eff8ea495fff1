"""A panel's ratings: a matrix of cases by raters, with NaN where a rating is missing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from evaluation.metrics.case_bootstrap import Floats, by_chance, in_step

NO_VARIATION = "no variation"
SHORT_SCALE = 24
# Of raters whom their ratings do not tell apart, at most this many are tried in first place.
MOST_TRIED = 12


def rated(ratings: ArrayLike) -> Floats:
    """The matrix without the cases and raters that have no rating."""
    matrix = np.asarray(ratings, dtype=float)
    given = ~np.isnan(matrix)
    return matrix[np.ix_(given.any(axis=1), given.any(axis=0))]


def sizes(ratings: Floats) -> NDArray[np.intp]:
    """How many ratings each case has."""
    return (~np.isnan(ratings)).sum(axis=1)


def scale(ratings: Floats) -> Floats:
    """The values that were used, in rising order."""
    return np.unique(ratings[~np.isnan(ratings)])


def shared(ratings: Floats) -> Floats:
    """The cases with at least two ratings."""
    return ratings[sizes(ratings) >= 2]


def complete(ratings: Floats) -> Floats:
    """The cases that every rater rated."""
    return ratings[sizes(ratings) == ratings.shape[1]]


def why_no_agreement(ratings: Floats, used: Floats) -> str | None:
    """Why agreement cannot be measured on the cases `used` of these ratings, if it cannot."""
    if ratings.shape[1] < 2:
        return "needs two raters"
    if not len(shared(ratings)):
        return "the raters have no case in common"
    return NO_VARIATION if len(scale(used)) < 2 else None


def why_incomplete(ratings: Floats) -> str | None:
    """The same for a measure that uses only the cases that every rater rated."""
    cases = complete(ratings)
    if len(shared(ratings)) and len(cases) < 2:
        return "needs two cases that every rater rated"
    return why_no_agreement(ratings, cases)


def case_means(ratings: Floats) -> Floats:
    """Each case's mean rating, or NaN. Means that differ only by rounding error are made equal, so that they tie."""
    count = sizes(ratings)
    means = np.nansum(np.sort(ratings, axis=1), axis=1) / np.where(count, count, np.nan)
    largest = np.nanmax(np.abs(ratings), initial=0)
    return means.round(12 - int(np.log10(largest))) if largest else means


def in_order(cases: Floats) -> Floats:
    """Rows sorted by their content."""
    return cases[np.lexsort(cases.T[::-1])]


def pooled(ratings: Floats) -> Floats:
    """For measures that ignore who gave a rating: each case's ratings sorted, and the cases sorted too."""
    return in_order(np.sort(ratings, axis=1)[:, : sizes(ratings).max()])


def imagined_panels(cases: Floats, seed: bytes) -> tuple[Floats, Floats]:
    """Cases rated by chance, and cases rated unanimously, by as many raters as a typical shared case has."""
    raters = int(np.median(sizes(shared(cases))))
    scales = [scale(cases)] * raters
    missing = np.full((len(in_step(scales)), cases.shape[1] - raters), np.nan)
    return np.hstack([by_chance(scales, seed), missing]), np.hstack([in_step(scales), missing])


def tally(ratings: Floats) -> Floats | csr_array:
    """How often each case got each value of the scale. Sparse on a long scale: measured values may all differ."""
    given = ~np.isnan(ratings)
    values = scale(ratings)
    codes = values.searchsorted(ratings[given])
    starts = np.concatenate([[0], given.sum(axis=1).cumsum()])
    counts = csr_array((np.ones(len(codes)), codes, starts), shape=(len(ratings), len(values)))
    return counts.toarray() if len(values) <= SHORT_SCALE else counts


def ranked(values: Floats) -> Floats:
    """Each column's values replaced by their place (0, 1, …) among that column's distinct values."""
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in values.T]).astype(float)


def canonical(cases: Floats) -> Floats:
    """A complete matrix with its raters and cases in an order that depends on the ratings alone.

    By colour refinement: a case is known by what it got from which kind of rater, a rater by what they gave to which
    kind of case. Where raters stay alike, as in a Latin square, each is tried first and the least matrix is kept.
    """
    codes = np.unique(cases, return_inverse=True)[1].reshape(cases.shape)
    kinds = _refined(codes, np.zeros(cases.shape[1], dtype=np.intp))
    orders = [_rater_order(codes, kinds, first) for first in _alike(kinds)[:MOST_TRIED]]
    return min((in_order(cases[:, order]) for order in orders), key=lambda matrix: matrix.tolist())


def _rater_order(codes: NDArray[np.intp], kinds: NDArray[np.intp], rater: int) -> NDArray[np.intp]:
    """Sets this rater apart from those alike, and then others, until all differ."""
    while kinds.max() < len(kinds) - 1:
        kinds = _refined(codes, _kinds(np.column_stack([kinds, np.arange(len(kinds)) == rater])))
        rater = _alike(kinds)[0]
    return kinds.argsort()


def _alike(kinds: NDArray[np.intp]) -> list[int]:
    """The raters of the commonest kind."""
    return np.flatnonzero(kinds == np.bincount(kinds).argmax()).tolist()


def _refined(codes: NDArray[np.intp], kinds: NDArray[np.intp]) -> NDArray[np.intp]:
    """Splits the kinds of rater until they split no further."""
    while True:
        case_kinds = _kinds(np.sort(codes * len(kinds) + kinds, axis=1))
        refined = _kinds(np.column_stack([kinds, np.sort(codes.T * len(codes) + case_kinds, axis=1)]))
        if refined.max() in (kinds.max(), len(kinds) - 1):
            return refined
        kinds = refined


def _kinds(rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each row's place among the distinct rows."""
    order = np.lexsort(rows.T[::-1])
    differs = np.diff(rows[order], axis=0).any(axis=1)
    return np.concatenate([[0], differs.cumsum()])[order.argsort()]
