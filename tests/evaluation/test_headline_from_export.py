"""Every number in a headline, recomputed from the exported tables with none of the product's own arithmetic.

Counts and points come from the single answers in ratings.csv. A range either comes from statsmodels,
or is the unrounded interval of figures.csv, which must hold the recomputed point.
"""

import csv
import io
import re
from collections import defaultdict
from math import ceil, floor
from statistics import correlation

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from blindpanel.studies.roles import Role
from evaluation.exports import export
from evaluation.openings import opening_of
from panel.core.answers import Answer, Choice
from panel.models import State
from panel.rounds import actions
from tests.world import TOOL, World

PEOPLE, RIVAL = 400, "Rivalscope"


def table(actor, round, name):
    return list(csv.DictReader(io.StringIO(export(actor, round, f"{name}.csv").data.decode("utf-8-sig"))))


def numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def limits(actor, round, figure):
    (row,) = (row for row in table(actor, round, "figures") if row["figure"] == figure)
    return float(row["low"]), float(row["high"])


def outwards(low, high):
    return [floor(100 * low), ceil(100 * high)]


def tallies(actor, round, tool):
    """For the tool's list and the controls: the people, those surely of interest, and those who could be."""
    votes, found = defaultdict(list), defaultdict(lambda: [0, 0, 0])
    for row in table(actor, round, "ratings"):
        votes[row["code"]].append(row["of_interest"])
    for row in table(actor, round, "cases"):
        if row["tool"] == tool:
            own = votes[row["code"]]
            found[row["arm"]][0] += 1
            found[row["arm"]][1] += own.count("1") > len(own) / 2
            found[row["arm"]][2] += len(own) - own.count("0") > len(own) / 2
    return found["flagged"], found["control"]


def closed(world, round, of_interest):
    world.rate_all(round, of_interest=of_interest)
    actions.close_round(world.admin, round)
    return opening_of(world.admin, round)


def test_a_list_with_money(db):
    world = World(people=PEOPLE, raters=1)
    round = world.round(flagged=20, controls=30, review_cost=900.0, tool_price=2000.0, price_months=12, currency="EUR")
    controls = sorted(world.persons(round).values())[20:25]
    opening = closed(world, round, lambda person: person < 14 or person in controls)

    (listed, hits, _), (drawn, control_hits, _) = tallies(world.admin, round, TOOL)
    rest = PEOPLE - listed
    everyone = hits + rest * control_hits / drawn
    ratios = confint_proportions_2indep(hits, listed, control_hits, drawn, "score", "ratio", correction=False)
    low, high = (listed * ratio / (listed * ratio + rest) for ratio in ratios)
    reviews = [float(f"{listed / hits:.1f}"), int(PEOPLE / everyone + 0.5)]
    assert numbers(opening.evidence) == [hits, listed, control_hits, drawn, *reviews]
    finds = int(100 * hits / everyone + 0.5)
    *shares, price, months, least, most = numbers(opening.finds_and_misses)
    assert shares == [finds, 100 - finds, *outwards(1 - high, 1 - low)]
    # Finding as many people at random takes recall × everyone reviews.
    worth = [(share * PEOPLE - listed) * 900 - 2000 for share in (low, high)]
    assert (price, months) == (2000, 12)
    assert 0.9 * worth[0] < least <= worth[0] and worth[1] <= most < 1.1 * worth[1]


def test_an_unfinished_list(db):
    world = World(people=PEOPLE)
    round = world.round(flagged=10, controls=10)
    answers = world.answers(round, lambda person: person < 7 or person % 4 == 0)
    for rater, most in zip(world.raters, (20, 14, 0), strict=True):
        world.rate(round, rater, answers, most)
    actions.close_round(world.admin, round)
    opening = opening_of(world.admin, round)

    flagged, controls = tallies(world.admin, round, TOOL)
    unsettled = sum(could - sure for _, sure, could in (flagged, controls))
    assert numbers(opening.unfinished) == [unsettled, 20, 2 * unsettled] == [6, 20, 12]
    expected = [*dict.fromkeys(flagged[1:]), flagged[0], *dict.fromkeys(controls[1:]), controls[0]]
    assert numbers(opening.evidence)[: len(expected)] == expected
    low, high = outwards(*limits(world.admin, round, f"finding.tools.{TOOL}.recall"))
    assert set(numbers(opening.finds_and_misses)) <= {low, high, 100 - low, 100 - high} - {0, 100}
    assert "about" not in opening.finds_and_misses


def test_several_tools_and_the_analyst_of_one(db):
    world = World(people=PEOPLE, raters=1)
    world.add_tool(RIVAL, shift=10)
    vendor = world.join("Vic", Role.ANALYST, tool=RIVAL)
    round = world.round(tools=(TOOL, RIVAL), flagged=15, controls=15)
    control = max(world.persons(round).values())
    closed(world, round, lambda person: person < 12 or person in (20, control))

    for actor, tool, figure in ((world.admin, TOOL, "finding.leader"), (vendor, RIVAL, f"finding.tools.{RIVAL}")):
        opening = opening_of(actor, round)
        (listed, hits, _), (drawn, control_hits, _) = tallies(actor, round, tool)
        assert opening.tool == tool
        assert numbers(opening.evidence)[:4] == [hits, listed, control_hits, drawn]
        low, high = limits(actor, round, f"{figure}.recall")
        # 13 people are of interest on the two lists, and each control stands for 375 / 15.
        assert low < hits / (13 + control_hits * 375 / drawn) < high
        assert sorted(numbers(opening.finds_and_misses)) == sorted([*outwards(low, high), *outwards(1 - high, 1 - low)])
    low, high = limits(world.admin, round, "finding.leader.reviews_per_find_at_random")
    reviews, least, most = numbers(opening_of(world.admin, round).evidence)[4:]
    assert (reviews, least) == (pytest.approx(15 / 12, abs=0.051), floor(low)) and high <= most < 1.1 * high
    assert TOOL not in repr(opening_of(vendor, round))


@pytest.mark.parametrize("stop_early", [False, True])
def test_pairs(db, stop_early):
    world = World(raters=2)
    round = world.round(method="pairs", flagged=10, controls=10, stop_early=stop_early)
    answers = world.answers(round, lambda person: person < 8 or person % 5 == 0)
    undecided = answers | dict.fromkeys(list(answers)[:3], Answer(choice=Choice.TIE))
    for _ in range(3):
        world.rate(round, world.raters[0], answers)
        world.rate(round, world.raters[1], undecided)
    actions.close_round(world.admin, round)

    rows = [row for row in table(world.admin, round, "ratings") if row["status"] == "judged"]
    chosen = ["tie" if row["choice"] == "tie" else row["chosen_arm"] for row in rows]
    shares = [100 * chosen.count(arm) / len(chosen) for arm in ("flagged", "control", "tie")]
    assert numbers(opening_of(world.admin, round).evidence) == [len({row["pair"] for row in rows}), *shares]


def test_scenarios(world):
    round = world.usual_round(State.CLOSED, "scenarios")
    cases = table(world.admin, round, "cases")
    scores = {row["scenario"]: float(row["score"]) for row in cases if row["tool"] == "model"}
    rows = table(world.admin, round, "ratings")
    fit = correlation([scores[row["scenario"]] for row in rows], [float(row["rating"]) for row in rows])
    low, high = limits(world.admin, round, "finding.models.model.r_squared")
    assert low <= fit**2 <= high
    written = [limit for limit in outwards(low, high) if 0 < limit < 100]
    assert numbers(opening_of(world.admin, round).evidence) == [len(scores), *written]
