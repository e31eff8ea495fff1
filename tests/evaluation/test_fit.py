import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from evaluation.metrics.correlation import rank_correlation
from evaluation.metrics.fit import fit, fit_models
from evaluation.shapes.json import as_json
from tests.evaluation.panels import N, assert_whole_or_explained, generated, matrices, quick, shuffled


@pytest.mark.parametrize("direction", [1, -1])
def test_fit_matches_scipy_with_ties_and_missing_ratings(direction):
    risks, ratings = generated(24, 10, missing=0.3)
    scores, means = direction * risks.round(), np.nanmean(ratings, axis=1)
    rows, columns = np.nonzero(~np.isnan(ratings))
    line, found = stats.linregress(scores[rows], ratings[rows, columns]), fit(scores, ratings)
    assert found.r_squared == pytest.approx(line.rvalue**2)
    assert (found.scatter.slope, found.scatter.intercept) == pytest.approx((line.slope, line.intercept))
    assert found.r_squared_means == pytest.approx(stats.pearsonr(scores, means).statistic ** 2)
    assert found.spearman.value == pytest.approx(stats.spearmanr(scores, means).statistic)
    assert found.kendall_tau.value == pytest.approx(stats.kendalltau(scores, means).statistic)
    assert sum(count for *_, count in found.scatter.points) == found.ratings == len(rows)


def test_a_backward_score_mirrors_the_interval():
    risks, ratings = generated(30, 1)
    ahead, behind = rank_correlation(risks, ratings), rank_correlation(-risks, ratings)
    for forward, backward in [(ahead.spearman, behind.spearman), (ahead.kendall_tau, behind.kendall_tau)]:
        assert (backward.value, backward.low, backward.high) == (-forward.value, -forward.high, -forward.low)


def test_more_ratings_of_the_same_cases_do_not_narrow_the_interval():
    risks, ratings = generated(24, 2)
    few, many = fit(risks, ratings).r_squared_interval, fit(risks, np.tile(ratings, 20)).r_squared_interval
    assert (many.low, many.high, many.n) == pytest.approx((few.low, few.high, 24))


def test_r_squared_of_an_unrelated_score_reaches_zero():
    assert fit(generated(24, 1, seed=5)[0], generated(24, 10)[1]).r_squared_interval.low == 0


def test_means_that_differ_by_rounding_error_tie():
    found = rank_correlation([1, 2, 3, 4], [[0.1, 0.2], [0.3, 0.0], [0.5, 0.5], [0.9, 0.7]])
    assert found.spearman.value == pytest.approx(stats.spearmanr([1, 2, 3, 4], [1, 1, 2, 3]).statistic)


def test_models_stand_beside_the_counting_model():
    risks, ratings = generated(60, 10)
    noise = generated(60, 1, seed=3)[0]
    found = fit_models({"good": risks, "flat": np.ones(60)}, ratings, indicators=(risks + 2 * noise).round())
    assert found.gains["good"].value == pytest.approx(found.models["good"].r_squared - found.baseline.r_squared)
    assert found.gains["good"].low > 0
    assert found.gains["flat"].reason == found.models["flat"].r_squared_interval.reason == "no variation"


def test_ratings_that_vary_only_within_cases_are_not_explained():
    found = fit([1, 2, 3], [[1, 3], [2, 2], [0, 4]])
    assert (found.r_squared, found.r_squared_means, found.spearman.reason) == (0, None, "no variation")


@quick
@given(matrices([0, 1, 2, 3.3, 7, N]))
def test_order_of_cases_and_raters_changes_nothing(ratings):
    scores, counts = np.arange(len(ratings)) // 2, np.arange(len(ratings)) % 3
    moved, rows, _ = shuffled(ratings)
    before = fit_models({"model": scores}, ratings, indicators=counts)
    assert fit_models({"model": scores[rows]}, moved, indicators=counts[rows]) == before


@quick
@given(matrices([0, 1, 2, 3, 7, N]))
def test_monotone_rescaling_of_scores_leaves_rank_correlations_alone(ratings):
    scores = np.arange(len(ratings)) % 5
    assert rank_correlation(np.exp(scores), ratings) == rank_correlation(scores, ratings)


@pytest.mark.filterwarnings("error")
@quick
@given(matrices([0, 0.1, 0.3, N]))
def test_every_estimate_lies_in_its_interval_or_says_why_not(matrix):
    assert_whole_or_explained(as_json(fit_models({"model": matrix[:, 0]}, matrix[:, 1:], indicators=matrix[::-1, 0])))
