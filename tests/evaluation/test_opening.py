"""What stands beside a finding, and how its numbers are rounded."""

from dataclasses import replace
from math import inf

import pytest

from blindpanel.tables import write_csv
from evaluation.metrics.estimate import Estimate
from evaluation.openings import opening_of
from evaluation.presentation.picture import POSSIBLE, SURE, Picture, Row
from evaluation.presentation.plain_numbers import Percentages, per_cent, span
from evaluation.presentation.rounds import ADDED_LATER, opening
from evaluation.report import report_of
from evaluation.results import compute_results
from panel.models import State
from panel.rounds import actions
from panel.uploads.outcomes import OutcomesUpload
from tests.evaluation.records import NO, YES, answered, ranked
from tests.world import World, client_of, personal_id, upload

SMALL = {"people": 300, "flagged": 12, "controls": 12, "raters": 3}


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [(0.039, 0.201, "3% to 21%"), (0.07, 0.29, "7% to 29%"), (0.004, 0.006, "at most 1%"), (0.995, 1, "at least 99%")],
)
def test_a_range_is_rounded_outwards_and_never_to_none_or_all(low, high, text):
    assert str(Percentages.of(Estimate(None, low, high))) == text


def test_amounts_keep_two_figures():
    assert span(Estimate(None, 6.9, 461)) == "6 to 470"
    assert span(Estimate(None, 1.49, inf)) == "at least 1.4"
    assert [per_cent(share) for share in (0, 0.004, 0.571, 0.996)] == ["0%", "under 1%", "57%", "over 99%"]


def test_each_dot_is_a_person_and_unequal_groups_get_bars():
    listed = Row("Listed", "23 to 25 of 50", 23 / 50, 25 / 50, 50)
    (_, dots), _ = Picture("", [listed, listed]).drawn
    assert (dots.count("<circle"), dots.count(SURE), dots.count(POSSIBLE)) == (50, 23, 2)
    assert "<circle" not in str(Picture("", [listed, replace(listed, people=40)]).drawn)


def test_a_round_that_was_hardly_judged_says_so_before_any_count():
    shown = opening(compute_results(answered(ranked(**SMALL), lambda person, seat: YES if person < 4 else None)))
    assert shown.headline.startswith(
        "It is not settled whether Alpha picks better than chance. Only 4 of the 24 cases were judged."
    )


@pytest.mark.parametrize(("price", "words"), [(9e6, "do not cover its price"), (3000.0, "may not cover its price")])
def test_a_tool_that_works_can_still_cost_more_than_it_saves(price, words):
    record = ranked(review_cost=20.0, tool_price=price, price_months=12, currency="EUR", **SMALL)
    assert words in opening(compute_results(answered(record, lambda person, seat: YES if person < 9 else NO))).headline


@pytest.mark.parametrize("version", [1, 2])
def test_only_a_round_of_version_one_is_marked_and_keeps_its_undefined_agreement(version):
    result = compute_results(answered(ranked(method_version=version, **SMALL), lambda person, seat: NO))
    assert (ADDED_LATER in opening(result).caveats) == (version == 1)
    assert {rater["matches"]["value"] for rater in result["agreement"]["by_rater"]} == {None if version == 1 else 1}


def test_known_outcomes_stand_beside_the_finding(db):
    world = World(raters=1)
    round = world.round(flagged=10, controls=10)
    world.rate_all(round, of_interest=lambda person: person < 8)
    actions.close_round(world.admin, round)

    def with_confirmed(people):
        rows = [[personal_id(person), int(person in people)] for person in range(world.people)]
        upload(OutcomesUpload(world.custodian), write_csv(["employee_id", "outcome"], rows))
        return opening_of(world.analyst, round)

    agreeing = with_confirmed({0, 1, 2, 30})
    assert agreeing.caveats == ["Each case went to only 1 rater, so one person's mistakes weigh heavily."]
    assert agreeing.how_sure.endswith("Its list holds 3 of 4 confirmed cases.")

    backwards = with_confirmed({9, 57, 58, 59})
    _, of_the_tool, of_the_panel = backwards.caveats
    assert "1 of 4 confirmed cases, and over everyone it ranks them no higher" in of_the_tool
    assert "disagree with the panel" in of_the_panel
    assert backwards.next_step.startswith("Before you decide")
    assert report_of(world.admin, round).opening == backwards
    assert of_the_tool in client_of(world.analyst).get(round.url("results")).text


def test_outcomes_do_not_disagree_with_a_round_that_proved_nothing(world):
    round = world.usual_round(State.CLOSED)
    rows = [[personal_id(person), int(person < 4)] for person in range(world.people)]
    upload(OutcomesUpload(world.custodian), write_csv(["employee_id", "outcome"], rows))
    opening = opening_of(world.analyst, round)
    assert opening.conclusion == "not_proven"
    assert opening.caveats[-1].startswith("Known outcomes show more than the panel could: its list holds 4 of 4")
