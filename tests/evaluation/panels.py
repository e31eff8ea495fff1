"""Published and generated ratings for the tests of agreement, fit and pairs."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from blindpanel.tables import read_table

N = np.nan
# Shrout and Fleiss (1979): six targets by four judges.
SHROUT_FLEISS = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float)
# Krippendorff (2011): twelve units by four observers.
KRIPPENDORFF = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, N, N, N],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, N, 3],
        [N, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, N],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, N],
    ]
).T

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def matrices(values):
    shapes = st.tuples(st.integers(1, 9), st.integers(1, 4))
    return arrays(float, shapes, elements=st.sampled_from(values), fill=st.nothing())


def generated(cases, raters, *, missing=0.0, seed=0):
    """Each case's risk, and 0–10 ratings that follow it."""
    rng = np.random.default_rng(seed)
    risks = rng.normal(size=cases)
    ratings = np.clip(np.round(5 + 2 * risks[:, None] + 1.5 * rng.normal(size=(cases, raters))), 0, 10)
    return risks, np.where(rng.random(ratings.shape) < missing, np.nan, ratings)


def shuffled(matrix, seed=1):
    """The matrix with its rows and columns reordered, and both orders."""
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(matrix.shape[0]), rng.permutation(matrix.shape[1])
    return matrix[rows][:, columns], rows, columns


def estimates_in(result):
    if isinstance(result, dict) and {"value", "low", "high"} <= result.keys():
        yield result
    elif isinstance(result, dict | list):
        for part in result.values() if isinstance(result, dict) else result:
            yield from estimates_in(part)


def assert_whole_or_explained(result):
    found = list(estimates_in(result))
    assert found
    for estimate in found:
        if estimate["value"] is None or estimate["low"] is None:
            assert estimate["reason"]
        else:
            assert float(estimate["low"]) <= estimate["value"] <= float(estimate["high"])
            assert estimate["n"]


def table(*lines):
    return read_table("\n".join(lines).encode(), expected=lines[0].split(","))
