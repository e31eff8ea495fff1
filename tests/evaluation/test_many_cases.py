"""The quicker ways of computing that many cases take, beside the plain ones."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy import stats

from evaluation.metrics import concordance, dirichlet
from evaluation.metrics.agreement import against_the_rest
from evaluation.metrics.case_bootstrap import DRAWS, FEWEST_DRAWS, IMAGINED, draw
from evaluation.metrics.correlation import rank_correlation
from evaluation.metrics.strata import Strata, thinned_p
from evaluation.metrics.win_rate import win_rate
from evaluation.shapes.lists import Group
from panel.core.protocol import MAX_ARM


@pytest.mark.parametrize("wins", [1, 6000, MAX_ARM])
def test_the_most_pairs_get_clopper_and_pearsons_interval(wins):
    found = win_rate(np.arange(MAX_ARM) < wins)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(wins, MAX_ARM).proportion_ci(), abs=1e-9)


@pytest.mark.parametrize("shares", [np.arange(1100) % 11 / 10, np.append(np.full(1100, 0.5), [1, 1, 0])])
@pytest.mark.parametrize("mean", [1e-6, 0.45, 0.5 - 1e-9, 0.5, 0.52, 0.999])
def test_the_integral_gives_what_the_spline_does(shares, mean, monkeypatch):
    by_integral = dirichlet.chance_at_most(mean, shares)
    monkeypatch.setattr(dirichlet, "LONGEST_SPLINE", len(shares))
    assert by_integral == pytest.approx(dirichlet.chance_at_most(mean, shares), rel=1e-9, abs=1e-300)


def test_the_bound_on_shuffles_is_never_below_their_true_share():
    own = stats.rankdata([1, 2, 2, 3])
    panels = [np.column_stack([own, *others]) for others in product(permutations(own), repeat=2)]
    spreads = np.array([panel.sum(axis=1).var() for panel in panels])
    for panel, spread in zip(panels, spreads, strict=True):
        assert concordance._chance_bound(panel) >= np.mean(spreads >= spread)


def test_many_cases_in_agreement_are_not_shuffled_and_get_the_same_p(monkeypatch):
    chance = np.random.default_rng(1)
    ratings = (3 * chance.random((1200, 1)) + 0.1 * chance.random((1200, 2))).round(1)
    with monkeypatch.context() as patch:
        patch.delattr(concordance, "uniforms")
        unshuffled = concordance.kendall_w(ratings)
    monkeypatch.setattr(concordance, "OUT_OF_REACH", 0)
    assert concordance.kendall_w(ratings) == unshuffled


def test_a_statistic_reads_many_cases_a_fixed_number_of_times():
    calls = []

    def mean(cases, weights):
        calls.append(len(cases))
        return (cases @ weights / weights.sum(axis=0))[None]

    draw(mean, np.arange(10_000.0), np.zeros(IMAGINED), np.ones(IMAGINED), b"seed")
    assert len(calls) <= 2 * DRAWS / FEWEST_DRAWS


def test_raters_who_share_their_weights_get_what_each_would_alone():
    ratings = np.random.default_rng(2).integers(0, 11, (30, 12)).astype(float)
    ratings[0, 3] = np.nan
    for column, found in enumerate(against_the_rest(ratings, list("abcdefghijkl"))):
        alone = rank_correlation(ratings[:, column], np.delete(ratings, column, axis=1))
        assert found.spearman == alone.spearman


@pytest.mark.parametrize("hits", [0, 4, 10])
def test_the_thinned_p_is_the_mean_of_fishers_over_every_thinning(hits):
    expected = 0
    for found, cleared in product(range(4), range(6)):
        chance = stats.binom.pmf(found, 3, 0.25) * stats.binom.pmf(cleared, 5, 0.25)
        table = [[hits, 10 - hits], [1 + found, 9 + cleared]]
        expected += chance * stats.fisher_exact(table, alternative="greater").pvalue
    assert thinned_p(Strata(Group(10, 10, hits), Group(8, 8, 3), Group(40, 10, 1))) == pytest.approx(expected)
