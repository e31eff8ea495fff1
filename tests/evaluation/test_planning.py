import io
import itertools
import json
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from scipy.stats import binom, binomtest, fisher_exact, hypergeom

from benchmarks.coverage import dentists
from evaluation.metrics.plan_request import PlanRequest
from evaluation.metrics.planning import plan, power
from evaluation.metrics.power import list_power, pairs_power
from panel.core.design import judgments_per_case, recommended_design, verdict_rate
from panel.core.evidence import enough
from panel.core.protocol import Method, Protocol

FAULTLESS = {"error_rate": 0, "stop_at_majority": False}
PAPER = PlanRequest(5000, base_rate=0.02, ratio=10, **FAULTLESS)


def run(line):
    out = io.StringIO()
    call_command("plan", *line.split(), stdout=out)
    return out.getvalue()


@pytest.mark.parametrize(("n1", "n2", "p1", "p2"), [(14, 20, 0.48, 0.02), (9, 30, 0.9, 0.5), (5, 5, 1, 0.1)])
def test_a_lists_power_equals_trying_every_table_with_scipy(n1, n2, p1, p2):
    expected = sum(
        binom.pmf(a, n1, p1) * binom.pmf(b, n2, p2)
        for a, b in itertools.product(range(n1 + 1), range(n2 + 1))
        if fisher_exact([[a, n1 - a], [b, n2 - b]], alternative="greater").pvalue <= 0.025
    )
    assert list_power(n1, n2, p1, p2) == pytest.approx(expected, abs=1e-8)


def test_a_large_lists_power_nears_the_normal_approximation():
    # z = (0.03 − 1/4000) / sqrt(2 × 0.315 × 0.685 / 4000) = 2.864, and Φ(2.864 − 1.96) = 0.817.
    assert list_power(4000, 4000, 0.33, 0.3) == pytest.approx(0.817, abs=0.002)


def test_the_power_of_pairs_is_the_sign_tests():
    wins = [won for won in range(31) if binomtest(won, 30, alternative="greater").pvalue <= 0.025]
    assert pairs_power(30, 0.75) == pytest.approx(binom.pmf(wins, 30, 0.75).sum())


def test_tied_pairs_carry_no_evidence():
    # Never lost and half tied: significant when six or more of ten are won, which is 386 of 1,024.
    assert pairs_power(10, 0.75, 0.5) == pytest.approx(386 / 1024)


def test_the_power_of_stopping_early_equals_playing_every_sequence():
    sequences = itertools.product((0, 1), repeat=12)
    expected = sum(0.75 ** sum(wins) * 0.25 ** (12 - sum(wins)) for wins in sequences if enough(wins))
    protocol = Protocol(Method.PAIRS, flagged=12, controls=12, stop_early=True)
    assert power(protocol) == pytest.approx(expected)


def test_the_plan_is_no_dearer_than_the_smallest_round_with_equal_arms():
    equal = next(n for n in itertools.count(1) if list_power(n, n, 0.2, 0.02) >= 0.8)
    chosen = plan(PAPER)
    assert chosen.reached and chosen.power >= 0.8
    assert chosen.flagged <= chosen.controls <= 2 * equal - chosen.flagged
    assert chosen.power == power(Protocol(flagged=chosen.flagged, controls=chosen.controls, error_rate=0))
    assert chosen.hours == pytest.approx((chosen.flagged + chosen.controls) * 5 * 2 / 60)


def test_fifty_controls_at_two_per_cent_find_nobody_in_a_third_of_rounds():
    chosen = plan(PlanRequest(5000, base_rate=0.02, hours=100, raters=6, minutes=10, **FAULTLESS))
    assert (chosen.flagged, chosen.controls) == (50, 50)
    assert chosen.chance_of_no_control_hit == pytest.approx(0.364, abs=0.001)


def test_a_budget_alone_gives_the_smallest_detectable_ratio():
    chosen = plan(PlanRequest(5000, base_rate=0.02, hours=20, **FAULTLESS))
    ratio = chosen.effect
    assert list_power(60, 60, 0.02 * (ratio - 0.01), 0.02) < 0.8 <= list_power(60, 60, 0.02 * ratio, 0.02)


@pytest.mark.parametrize(
    ("change", "limit"),
    [
        ({"hours": 5}, "the budget of hours"),
        ({"population": 40}, "the size of the population"),
        ({"flagged": 3}, "the length of the list"),
        ({"population": 10**6, "ratio": 1.01}, "the largest round"),
    ],
)
def test_an_unreachable_power_says_what_stands_in_the_way(change, limit):
    wishes = replace(PAPER, **change)
    chosen = plan(wishes)
    assert (chosen.reached, chosen.limit) == (False, limit)
    assert chosen.flagged + chosen.controls <= wishes.population
    assert chosen.hours <= change.get("hours", chosen.hours)


def test_a_list_is_recommended_unless_pairs_halve_the_hours():
    assert plan(PAPER).method == plan(replace(PAPER, win_rate=0.6)).method == "list"
    chosen = plan(replace(PAPER, win_rate=0.75))
    assert (chosen.method, chosen.flagged, chosen.alternative.method) == ("pairs", 30, "list")


def test_the_expected_interval_of_pairs_is_the_one_that_the_result_would_give():
    expected = plan(PlanRequest(5000, win_rate=0.8)).expected_interval
    assert (expected.low, expected.high) == pytest.approx(tuple(binomtest(16, 20).proportion_ci()))


def test_the_command_prints_json_and_saves_a_plot(tmp_path):
    result = json.loads(run(f"--population 5000 --method pairs --win-rate 0.75 --json --plot {tmp_path}/plan.png"))
    assert (result["flagged"], result["controls"]) == (30, 30)
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_says_when_the_power_is_out_of_reach():
    assert "80% cannot be reached within the budget" in run("--population 5000 --base-rate 0.02 --ratio 3 --hours 9")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--base-rate 2 --ratio 5", "write 2% as 0.02"),
        ("--base-rate nan --ratio 5", "write 2% as 0.02"),
        ("--base-rate 0.2 --ratio 10", "richer than 100%"),
        ("--base-rate 0.02 --ratio 1", "above 1"),
        ("--base-rate 0.02", "ratio worth detecting or a budget"),
        ("--win-rate 0.75 --method list", "A list needs"),
        ("--win-rate 0.75 --hours 0.01", "smallest round"),
        ("--win-rate 0.75 --raters 0", "raters must be above 0"),
        ("--base-rate 0.02 --ratio 10 --error-rate 13", "write 10% as 0.1"),
        ("--base-rate 0.02 --ratio 10 --method list --width 0.2", "upper limit over its lower"),
        ("--base-rate 0.02 --hours 9 --width 10", "also give a base rate and a ratio"),
        ("--win-rate 0.75 --plot plan.gif", ".svg, .png or .pdf"),
    ],
)
def test_bad_input_names_the_mend(options, message):
    with pytest.raises(CommandError, match=message):
        run(f"--population 5000 {options}")


def test_a_smaller_panel_errs_more_and_has_less_power():
    assert verdict_rate(0.02, 3, 0.1) == pytest.approx(0.02 * binom.sf(1, 3, 0.82) + 0.98 * binom.sf(1, 3, 0.1))
    one, three, five = (power(Protocol(), raters) for raters in (1, 3, 5))
    assert one == pytest.approx(list_power(50, 50, 0.2 * 0.7738 + 0.8 * 0.13, 0.02 * 0.7738 + 0.98 * 0.13))
    assert one < three < five < power(Protocol(error_rate=0))


@pytest.mark.parametrize("raters", [1, 3, 5])
def test_real_experts_reach_the_power_that_is_promised(raters):
    chosen = plan(PlanRequest(5000, 0.02, 10, raters=raters))
    called = hypergeom.sf(raters // 2, 5, dentists.PATTERNS.sum(axis=1), raters)
    rates = [dentists.chances(rate) @ called for rate in (0.2, 0.02)]
    assert list_power(chosen.flagged, chosen.controls, *rates) >= chosen.power >= 0.8


def test_the_judgments_of_a_case_equal_playing_every_order_of_votes():
    asked = 0
    for slips in itertools.product((0, 1), repeat=5):
        stops_at = next(n for n in (3, 4, 5) if 3 in (sum(slips[:n]), n - sum(slips[:n])))
        asked += stops_at * 0.1 ** sum(slips) * 0.9 ** (5 - sum(slips))
    assert judgments_per_case(5, 0.1) == pytest.approx(5 / 5 + asked * 4 / 5)


def test_the_recommended_design_spends_the_papers_hours_on_more_controls():
    design = recommended_design(5000, 5)
    assert design.flagged == 50 and design.controls > 80
    assert design.hours == pytest.approx(500 * 2 / 60, abs=0.15)
    assert recommended_design(5000, 1).controls == 50
    assert (recommended_design(2, 5).flagged, recommended_design(2, 5).controls) == (1, 1)


@pytest.mark.parametrize("asked", [PlanRequest(5000, 0.02, 10, width=5), PlanRequest(5000, win_rate=0.75, width=0.2)])
def test_a_plan_can_aim_at_a_width(asked):
    chosen, for_power = plan(asked), plan(replace(asked, width=None))
    assert chosen.reached and 0.9 * asked.width < chosen.width <= asked.width < for_power.width
