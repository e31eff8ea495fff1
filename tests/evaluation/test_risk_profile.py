import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss

from benchmarks import heavy_tails
from evaluation.metrics.information import coupled_surprisal, cross_entropy, divergence, entropy, fuse, information
from evaluation.metrics.means import bounded_mean
from evaluation.metrics.risk_profile import risk_profile

seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)
rows = st.lists(st.tuples(st.floats(0.001, 0.999), st.booleans()), min_size=1, max_size=30)


def estimates(result):
    found = (result.decisiveness_interval, result.accuracy_interval, result.robustness_interval, result.brier_interval)
    return [number for estimate in found for number in (estimate.low, estimate.value, estimate.high)]


@seeded
@given(rows)
def test_means_agree_with_scipy_and_scikit_learn(cases):
    given, outcomes = np.array(cases).T
    on_truth = np.where(outcomes, given, 1 - given)
    result = risk_profile(given, outcomes)
    assert (result.decisiveness, result.accuracy, result.robustness) == pytest.approx(
        (on_truth.mean(), stats.gmean(on_truth), stats.pmean(on_truth, -2 / 3))
    )
    assert result.curve.value == pytest.approx([stats.pmean(on_truth, float(kappa)) for kappa in result.curve.kappa])
    assert result.brier == pytest.approx(brier_score_loss(outcomes, given, pos_label=1))
    assert all(0 <= number <= 1 for number in estimates(result))


@seeded
@given(rows, st.randoms())
def test_row_order_and_swapping_the_classes_change_nothing(cases, random):
    given, outcomes = np.array(random.sample(cases, len(cases))).T
    before, after = risk_profile(*np.array(cases).T), risk_profile(np.column_stack([given, 1 - given]), 1 - outcomes)
    assert estimates(after) == pytest.approx(estimates(before))


def test_several_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(4)
    given, outcomes = rng.dirichlet([1, 2, 3], 60), rng.integers(3, size=60)
    result = risk_profile(given, outcomes)
    assert result.accuracy == pytest.approx(math.exp(-log_loss(outcomes, given)))
    assert result.brier == pytest.approx(brier_score_loss(outcomes, given))
    assert result.average_uncertainty.value == pytest.approx(math.exp(-stats.entropy(given, axis=1).mean()))


def test_calibration_agrees_with_scikit_learn():
    given, chance = np.random.default_rng(5).random((2, 200))
    observed, forecast = calibration_curve(chance < given, given, n_bins=10)
    bins = risk_profile(given, chance < given).calibration
    assert [part.observed.value for part in bins] == pytest.approx(observed)
    assert [part.forecast for part in bins] == pytest.approx(forecast)


def test_a_zero_on_the_truth_gets_no_floor():
    result = risk_profile([0, 0.9, 0.8], [1, 1, 1])
    assert (result.zeros, result.accuracy, result.robustness) == (1, 0, 0)
    assert result.decisiveness == pytest.approx(1.7 / 3)


def test_a_few_perfect_forecasts_do_not_give_certainty():
    result = risk_profile([0, 1, 1, 0], [0, 1, 1, 0])
    assert (result.accuracy, result.accuracy_interval.low) == (1, 0)
    assert result.decisiveness_interval.low == pytest.approx(0.025 ** (1 / 4))


def test_scores_are_refused_and_never_rescaled():
    with pytest.raises(ValueError, match="between 0 and 1"):
        risk_profile([0.5, 80], [0, 1])


@pytest.mark.parametrize("kappa", [-2 / 3, 0, 0.5, 1])
def test_coupled_surprisal_has_unit_slope_or_unit_area(kappa):
    assert coupled_surprisal(1 - 1e-6, kappa) == pytest.approx(1e-6, rel=1e-4)
    assert (1 + kappa) * quad(coupled_surprisal, 0, 1, args=(kappa,))[0] == pytest.approx(1)
    point = next(point for point in risk_profile([0.25], [1], kappas=[kappa]).points if point.kappa == kappa)
    expected = (1 - 0.25**kappa) / kappa if kappa else math.log(4)
    assert point.surprisal_unit_slope.value == pytest.approx(expected)
    assert point.surprisal_unit_area.value == pytest.approx(expected * (1 + kappa))


def test_information_on_the_probability_scale_agrees_with_scipy():
    p, q = [0.5, 0.3, 0.2, 0], [0.25] * 4
    assert entropy(p) == pytest.approx(math.exp(-stats.entropy(p)))
    assert divergence(p, q) == pytest.approx(math.exp(-stats.entropy(p, q)))
    assert cross_entropy(p, q) == pytest.approx(0.25)
    assert information([48, 52], [0.5, 0.5]).divergence.high == 1


@pytest.mark.parametrize("power", [-1, 0, 1, 2])
def test_fusion_is_the_normalised_generalised_mean(power):
    forecasts = np.array([[[0.9, 0.1]], [[0.4, 0.6]]])
    means = stats.pmean(forecasts, power)
    assert fuse(forecasts, power) == pytest.approx(means / means.sum())


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_the_interval_of_a_mean_of_zeros_and_ones_is_clopper_and_pearsons(hits):
    estimate = bounded_mean((np.arange(20) < hits).astype(float), 0, 1)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(stats.binomtest(hits, 20).proportion_ci()))


def test_more_features_overfit_the_gaussian_model_but_not_the_heavy_tailed_one():
    gaussian, heavy = (
        {count: forecasts.generalised_mean(0).value for count, forecasts in model.items()}
        for model in heavy_tails.simulate().values()
    )
    assert gaussian[10] < gaussian[6] - 0.05
    assert heavy[10] > heavy[6] - 0.02
