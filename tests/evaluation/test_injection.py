import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis
from statsmodels.stats.multitest import multipletests

from evaluation.metrics.injection import injection
from evaluation.metrics.mahalanobis import distances

INJECTED = np.arange(40) >= 35
VALUES = np.random.default_rng(3).normal(size=(40, 3)) @ [[1, 0.5, 0], [0, 1, 0.5], [0, 0, 1]] + INJECTED[:, None] * 1.5


def named(values):
    return {f"m{number}": column for number, column in enumerate(values.T)}


def distance(case, base):
    return mahalanobis(case, base.mean(axis=0), np.linalg.inv(np.cov(base.T)))


def test_the_papers_six_at_the_top_of_167():
    values = np.concatenate([np.linspace(-1, 1, 167), np.arange(6) + 2])
    result = injection({"neuroticism": values}, np.arange(173) >= 167)
    measure = result.measures["neuroticism"]
    assert result.critical_z == pytest.approx(2.98, abs=0.005)
    assert (measure.u, measure.p_method, measure.stands_out) == (6 * 167, "exact", True)
    assert measure.p == pytest.approx(1 / math.comb(173, 6))
    assert list(measure.ranks) == [6, 5, 4, 3, 2, 1]
    assert (measure.outliers, measure.chebyshev_outliers) == (6, 5)
    assert (measure.histogram.others.sum(), measure.histogram.injected.sum()) == (167, 6)


def test_z_scores_use_the_sample_deviation_of_the_others_and_outliers_lie_on_both_sides():
    measure = injection({"m": [1, 2, 3, 5, -1]}, [0, 0, 0, 1, 1]).measures["m"]
    assert (list(measure.z), measure.outliers) == ([3, -3], 2)


@pytest.mark.parametrize(("options", "z"), [({"bound": "chebyshev"}, math.sqrt(20)), ({"significance": 0.25}, 2)])
def test_chebyshev_applies_on_request_and_above_one_sixth(options, z):
    result = injection(named(VALUES), INJECTED, **options)
    assert (result.bound, result.critical_z) == ("chebyshev", pytest.approx(z))


def test_distances_agree_with_scipy():
    base = VALUES[~INJECTED]
    found = distances(VALUES, ~INJECTED)
    assert found.plain == pytest.approx([distance(case, base) for case in VALUES])
    assert found.held_out[:35] == pytest.approx([distance(base[i], np.delete(base, i, axis=0)) for i in range(35)])


def test_adjusted_p_agrees_with_statsmodels():
    result = injection(named(VALUES), INJECTED)
    tests = [*result.measures.values(), result.mahalanobis]
    assert [test.p_holm for test in tests] == pytest.approx(multipletests([t.p for t in tests], method="holm")[1])


def test_a_singular_covariance_is_handled_and_said():
    redundant = np.column_stack([VALUES, VALUES[:, 0] - VALUES[:, 1], np.full(40, 0.1)])
    result = injection(named(redundant), INJECTED).mahalanobis
    assert (result.singular, result.dimensions, result.beyond_span) == (True, 3, 0)
    assert result.max == pytest.approx(max(distance(case, VALUES[~INJECTED]) for case in VALUES))


def test_cases_that_differ_where_the_others_never_vary_count_as_farthest():
    result = injection(named(np.column_stack([VALUES, INJECTED])), INJECTED)
    assert (result.mahalanobis.beyond_span, result.mahalanobis.auc.value) == (5, 1)
    assert result.measures["m3"].outliers is None
    assert "no variation" in result.measures["m3"].detection_rate.reason


def test_a_missing_value_leaves_that_case_out_of_that_measure_only():
    values = VALUES.copy()
    values[0, 0] = np.nan
    result, without = injection(named(values), INJECTED), injection(named(VALUES[1:]), INJECTED[1:])
    assert [measure.n for measure in result.measures.values()] == [39, 40, 40]
    assert (result.measures["m0"].p, result.mahalanobis.max) == (without.measures["m0"].p, without.mahalanobis.max)


def test_one_hit_on_a_measure_that_is_nearly_always_zero_does_not_stand_out():
    values = np.zeros(173)
    values[[0, 1, 172]] = 1
    measure = injection({"m": values}, np.arange(173) >= 167).measures["m"]
    assert measure.p < 0.025
    assert not measure.stands_out


@pytest.mark.parametrize(("mark", "reason"), [(0, "needs an injected case"), (1, "needs cases that were not injected")])
def test_one_group_says_why(mark, reason):
    measure = injection(named(VALUES), np.full(40, mark)).measures["m0"]
    assert (measure.u, measure.p, measure.auc.reason) == (None, None, reason)


@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(st.permutations(range(40)), st.integers(-9, 9))
def test_row_order_units_and_monotone_rescaling_change_nothing(order, power):
    before = injection(named(VALUES), INJECTED)
    moved = injection(named(VALUES[order] * [10.0**power, 1, 1]), INJECTED[order]).mahalanobis
    assert (moved.u, moved.p, moved.max) == pytest.approx(
        (before.mahalanobis.u, before.mahalanobis.p, before.mahalanobis.max)
    )
    bent = injection(named(np.exp(VALUES[order])), INJECTED[order])
    assert [(m.u, m.p) for m in bent.measures.values()] == [(m.u, m.p) for m in before.measures.values()]
