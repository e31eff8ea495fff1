import json

import numpy as np
import pytest
from scipy.stats import binomtest, gmean, norm
from sklearn.metrics import average_precision_score, brier_score_loss, confusion_matrix, roc_auc_score
from statsmodels.stats.multitest import multipletests

from blindpanel.errors import Forbidden, WrongState
from blindpanel.studies.roles import Role
from blindpanel.tables import write_csv
from evaluation.outcomes.result import KnownOutcomes
from evaluation.outcomes.stored import known_outcomes
from evaluation.outcomes.wording import headline, sections
from evaluation.report import report_of, report_pdf
from evaluation.shapes.json import as_json, from_json
from panel.models import State
from panel.rounds import documents
from panel.studies import tools
from panel.uploads.outcomes import OutcomesUpload
from panel.uploads.scores import ScoresUpload
from tests.world import TOOL, client_of, personal_id, upload

CONFIRMED = {0, 2, 4, 9, 21, 22, 40}
EVERYONE = np.arange(60)
TRUTH = np.isin(EVERYONE, list(CONFIRMED))


def load_outcomes(world, people=EVERYONE, confirmed=CONFIRMED, found="independently"):
    rows = [[personal_id(n), int(n in confirmed)] for n in people]
    upload(
        OutcomesUpload(world.custodian), write_csv(["employee_id", "outcome"], rows), unlisted="unknown", found=found
    )


def add_tool(world, name, scores, **described):
    tool = tools.describe_tool(world.admin, name=name, indicators="USB use", risk_metric="A model", **described)
    data = write_csv(["employee_id", "score"], [[personal_id(n), score] for n, score in enumerate(scores)])
    upload(ScoresUpload(world.custodian, tool), data, unscored="lowest")


def cells(truth, called):
    return dict(zip(["tn", "fp", "fn", "tp"], confusion_matrix(truth, called).ravel().tolist(), strict=True))


def test_a_tool_is_measured_over_those_with_a_known_outcome(world):
    round = world.usual_round(State.CLOSED)
    known = np.setdiff1d(EVERYONE, [1, 30, 31])
    load_outcomes(world, known)
    result = as_json(known_outcomes(world.admin, round))
    tool, truth = result["tools"][TOOL], TRUTH[known]
    assert (result["positives"], result["negatives"], result["unknown"], tool["flagged_unknown"]) == (7, 50, 3, 1)
    assert tool["decision"]["confusion"] == cells(truth, known < 5)
    assert tool["ranking"]["auc"]["value"] == pytest.approx(roc_auc_score(truth, -known))
    assert tool["ranking"]["average_precision"]["value"] == pytest.approx(average_precision_score(truth, -known))
    hits, alarms = norm.ppf([3 / 7, 1 / 50])
    assert tool["decision"]["d_prime"] == pytest.approx(hits - alarms)
    assert tool["decision"]["criterion"] == pytest.approx(-(hits + alarms) / 2)


def test_the_list_is_the_one_drawn_and_the_scores_are_those_frozen(world):
    add_tool(world, "Levels", [int(n < 20) for n in EVERYONE])
    round = world.round(State.CLOSED, tools=["Levels"], draw_ties=True)
    data = write_csv(["employee_id", "score"], [[personal_id(n), n] for n in range(60)])
    upload(ScoresUpload(world.custodian, world.study.tools.get(name="Levels")), data)
    load_outcomes(world)
    persons = world.persons(round)
    listed = [persons[label] for label in documents.draw_of(round).flagged_labels["Levels"]]
    tool = as_json(known_outcomes(world.admin, round))["tools"]["Levels"]
    assert tool["decision"]["confusion"] == cells(TRUTH, np.isin(EVERYONE, listed))
    assert tool["ranking"]["auc"]["value"] == pytest.approx(roc_auc_score(TRUTH, EVERYONE < 20))


def test_the_unscored_rank_lowest_and_stay_out_of_the_risk_profile(world):
    given = np.linspace(0.95, 0.05, 30)
    add_tool(world, "Oracle", given.tolist(), gives_probabilities=True)
    round = world.round(State.CLOSED, tools=["Oracle"])
    load_outcomes(world)
    result = as_json(known_outcomes(world.admin, round))
    tool, scored = result["tools"]["Oracle"], TRUTH[:30]
    assert (tool["unscored"], tool["unscored_positives"]) == (30, 1)
    assert tool["ranking"]["auc"]["value"] == pytest.approx(roc_auc_score(TRUTH, [*given, *[-1] * 30]))
    assert tool["risk_profile"]["brier"] == pytest.approx(brier_score_loss(scored, given))
    assert tool["risk_profile"]["accuracy"] == pytest.approx(gmean(np.where(scored, given, 1 - given)))
    assert any("given no probability" in section.lead for section in sections(from_json(KnownOutcomes, result)))


def delong_p(a, b):
    """DeLong, DeLong and Clarke-Pearson (1988), from every pair of a positive and a negative."""
    gaps = np.subtract(*((np.sign(s[TRUTH, None] - s[~TRUTH]) + 1) / 2 for s in (a, b)))
    variance = sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1))
    return 2 * norm.sf(abs(gaps.mean()) / variance**0.5)


def test_tools_are_compared_in_pairs_allowing_for_their_number(world):
    shifts = {TOOL: 0, "Lantern": 20, "Sieve": 41}
    for name in ("Lantern", "Sieve"):
        world.add_tool(name, shifts[name])
    round = world.round(State.CLOSED, tools=shifts)
    load_outcomes(world)
    scores = {name: -((EVERYONE - shift) % 60) for name, shift in shifts.items()}
    pairs = as_json(known_outcomes(world.admin, round))["comparisons"]
    assert len(pairs) == 3
    for pair in pairs:
        a, b = scores[pair["a"]], scores[pair["b"]]
        assert pair["auc_difference"]["value"] == pytest.approx(roc_auc_score(TRUTH, a) - roc_auc_score(TRUTH, b))
        assert pair["p_delong"] == pytest.approx(delong_p(a, b))
    adjusted = multipletests([pair["p"] for pair in pairs], method="holm")[1]
    assert [pair["p_holm"] for pair in pairs] == pytest.approx(adjusted)


def test_the_panel_is_measured_on_the_cases_that_it_rated(world):
    round = world.round(State.CLOSED, flagged=10, controls=10)
    load_outcomes(world, EVERYONE[1:])
    answers = world.answers(round)
    rated = {label: person for label, person in world.persons(round).items() if person}
    truth = [person in CONFIRMED for person in rated.values()]
    panel = as_json(known_outcomes(world.admin, round))["panel"]
    assert (panel["cases"], panel["unknown"]) == (19, 1)
    assert panel["decision"]["confusion"] == cells(truth, [answers[label].of_interest for label in rated])
    assert panel["ranking"]["auc"]["value"] == pytest.approx(roc_auc_score(truth, [answers[c].rating for c in rated]))


def test_pairs_count_where_just_one_person_was_confirmed(world):
    round = world.usual_round(State.OPEN, "pairs")
    world.rate_all(round, of_interest=lambda person: person < 5)
    world.advance(round, State.CLOSED)
    persons = world.persons(round)
    control_of = dict(sorted(persons[label] for label in item.cases) for item in documents.draw_of(round).items)
    # Right twice and wrong once; then both confirmed, and one unknown.
    load_outcomes(world, np.delete(EVERYONE, 4), {0, 1, control_of[2], 3, control_of[3]})
    panel = as_json(known_outcomes(world.admin, round))["panel"]
    assert (panel["pairs"], panel["alike"], panel["unknown"]) == (3, 1, 1)
    chose = panel["chose_confirmed"]
    assert [chose["value"], chose["low"], chose["high"]] == pytest.approx([2 / 3, *binomtest(2, 3).proportion_ci()])
    assert "Chose the confirmed person" in client_of(world.admin).get(round.url("outcomes")).text


def test_a_limited_analyst_sees_nothing_of_a_rival_or_its_cases(world):
    world.add_tool("Lantern", 20)
    vendor = world.join("Val", Role.ANALYST, tool=TOOL)
    round = world.round(State.CLOSED, tools=[TOOL, "Lantern"])
    load_outcomes(world)
    whole, own = as_json(known_outcomes(world.admin, round)), as_json(known_outcomes(vendor, round))
    assert (whole["panel"]["cases"], own["panel"]["cases"]) == (15, 10)
    assert own["tools"] == {TOOL: whole["tools"][TOOL]}
    assert "Lantern" not in json.dumps(own) + client_of(vendor).get(round.url("outcomes")).text
    for slug in {c.slug for s in sections(from_json(KnownOutcomes, whole)) for c in s.charts} - {
        c.slug for s in sections(from_json(KnownOutcomes, own)) for c in s.charts
    }:
        assert client_of(vendor).get(round.url("result-chart", slug)).status_code == 404


def test_nothing_points_to_a_person(world):
    round = world.usual_round(State.CLOSED)
    load_outcomes(world)
    shown = (
        json.dumps(as_json(known_outcomes(world.analyst, round)))
        + client_of(world.analyst).get(round.url("outcomes")).text
    )
    assert [code for code in documents.frozen_population(round).codes if code in shown] == []
    assert '"threshold"' not in shown


def test_the_result_follows_the_outcomes_and_says_when_they_are_too_few(world):
    round = world.usual_round(State.CLOSED)

    def page():
        return client_of(world.auditor).get(round.url("outcomes")).text

    assert "No outcome is known yet" in page()
    load_outcomes(world, confirmed=set())
    assert "None of the 60 known outcomes" in page()
    load_outcomes(world, sorted(CONFIRMED))
    assert "All 7 known outcomes are confirmed" in page()
    assert as_json(known_outcomes(world.admin, round))["tools"][TOOL]["ranking"]["auc"]["value"] is None
    load_outcomes(world)
    assert headline(known_outcomes(world.admin, round)).startswith("Of 7 confirmed cases among 60 people")


def test_outcomes_wait_for_close_and_need_the_right_to_see_results(world):
    round = world.usual_round(State.OPEN)
    load_outcomes(world)
    with pytest.raises(WrongState):
        known_outcomes(world.admin, round)
    world.advance(round, State.CLOSED)
    for actor in (world.custodian, world.raters[0]):
        with pytest.raises(Forbidden):
            known_outcomes(actor, round)
    with pytest.raises(WrongState, match="scenarios"):
        known_outcomes(world.admin, world.round(State.CLOSED, "scenarios"))


def test_the_report_gains_the_outcomes_and_every_chart_is_served(world):
    add_tool(world, "Oracle", np.linspace(0.95, 0.05, 60).tolist(), gives_probabilities=True)
    round = world.round(State.CLOSED, tools=[TOOL, "Oracle"])
    assert "Appendix: known outcomes" not in [part.section.title for part in report_of(world.admin, round).parts]
    load_outcomes(world)
    (part,) = [part for part in report_of(world.admin, round).parts if part.section.title == "Appendix: known outcomes"]
    slugs, client = [chart.slug for section in part.subsections for chart in section.charts], client_of(world.admin)
    assert len(set(slugs)) == len(slugs) == 9
    assert {client.get(round.url("result-chart", slug)).status_code for slug in slugs} == {200}
    assert report_pdf(world.admin, round)[0].startswith(b"%PDF")


@pytest.mark.parametrize("found", ["through_tools", None])
def test_tools_are_not_ranked_on_cases_that_they_may_have_found(world, found):
    world.add_tool("Runner-up", shift=20)
    round = world.round(State.CLOSED, tools=(TOOL, "Runner-up"))
    load_outcomes(world)
    assert known_outcomes(world.admin, round).comparisons
    load_outcomes(world, found=found)
    assert not known_outcomes(world.admin, round).comparisons
    assert "The tools are not ranked" in client_of(world.admin).get(round.url("outcomes")).text
