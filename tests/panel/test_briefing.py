"""What raters are told, their undertaking, and the practice."""

import pytest

from evaluation.report.people import panel_part
from panel.core.protocol import Method
from panel.core.protocol_choices import choices_of, protocol_from, suggested_protocol
from panel.models import Rating, State
from panel.rating import seats
from panel.rounds import actions
from tests.panel.test_rating import YES, labels
from tests.restapi.api import Api
from tests.world import client_of


def opened(world, **choices):
    """A round in which nobody has given their undertaking yet."""
    round = world.round(State.DRAWN, **choices)
    actions.open_round(world.admin, round)
    return round


def test_no_case_is_shown_before_the_undertaking_which_is_recorded_once(world):
    round, ray = opened(world), client_of(world.raters[0])
    first = round.url("rate", labels(world.raters[0], round)[0])
    assert ray.get(first).url == ray.post(round.url("resume")).url == round.url("queue")

    assert ray.post(round.url("resume"), {"agree": "practise"}).url == round.url("practice", 1)
    assert ray.post(round.url("resume"), {"agree": "start"}).url == first

    assert ray.get(first).status_code == 200
    (entry,) = world.study.audit_trail.filter(action="round.undertaken")
    assert (entry.actor, entry.data) == (world.raters[0].user, {"round": 1, "seat": "R1"})


def test_a_page_that_was_open_before_undertakings_existed_still_saves_and_then_asks(world):
    round, ray = opened(world), client_of(world.raters[0])

    page = ray.post(round.url("rate", labels(world.raters[0], round)[0]), YES, follow=True)

    assert Rating.objects.count() == 1
    assert "Agree and continue" in page.text


def test_a_program_can_answer_without_the_undertaking_and_the_report_says_so(world):
    round = opened(world)
    ray, rita = map(Api, world.raters[:2])

    def report():
        return panel_part(world.admin, round).section.lead

    for rater in (ray, rita):
        rater("save_answer", {"rating": 1, "of_interest": False}, label=rater("next_card")["card"]["label"])
    assert "No undertaking of confidentiality is on record" in report()
    ray("undertake")
    assert "R2 answered with no undertaking on record" in report()
    rita("undertake")
    assert f"Everyone who answered undertook: “{rita('get_queue')['undertaking']}”" in report()


@pytest.mark.parametrize(
    ("method", "typed"), [("list", YES), ("pairs", {"choice": "left"}), ("scenarios", {"rating": 3})]
)
def test_practice_checks_three_answers_and_keeps_none(world, method, typed):
    round, ray = world.usual_round(method=method), client_of(world.raters[0])
    entries = world.study.audit_trail.count()

    assert ray.post(round.url("practice", 1), {}).status_code == 400
    led_to = [ray.post(round.url("practice", position), typed, follow=True) for position in (1, 2, 3)]

    first = round.url("rate", labels(world.raters[0], round)[0])
    assert [page.request["PATH_INFO"] for page in led_to] == [round.url("practice", 2), round.url("practice", 3), first]
    assert ray.get(round.url("practice", 4)).status_code == 404
    assert world.study.audit_trail.count() == entries


@pytest.mark.parametrize(
    ("choices", "said", "not_said"),
    [
        ({}, ["[subject]", "[device 1]", "I recognise", "until the round closes"], ["Can't choose"]),
        ({"method": "pairs", "stop_early": True}, ["blocks of five", "Can't choose"], ["until the round closes"]),
        ({"method": "scenarios"}, ["Rate each scenario"], ["[subject]", "I recognise", "of interest"]),
        ({"named_review": True}, ["your own systems"], ["I recognise"]),
    ],
)
def test_the_briefing_and_the_page_fit_the_round(world, choices, said, not_said):
    round, ray = world.round(instructions="Look.", **choices), client_of(world.raters[0])

    briefing = ray.get(round.url("queue")).text
    case = ray.get(round.url("rate", labels(world.raters[0], round)[0])).text

    assert [words for words in said if words not in briefing] == []
    assert [words for words in not_said if words in briefing + case] == []


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"method": Method.SCENARIOS}, "Judge each scenario"),
        ({"method": Method.PAIRS}, "Choose the one"),
        ({"named_review": True}, "your own systems"),
        ({"method": Method.SCENARIOS, "instructions": "My own words"}, "My own words"),
    ],
)
def test_instructions_that_nobody_edited_follow_the_kind_of_round(choices, said):
    assert said in protocol_from(choices_of(suggested_protocol()) | choices, {}).instructions


def test_the_adjudicator_a_replaced_rater_and_one_who_has_finished_are_told_what_is_happening(world):
    round = world.round(adjudicate=True)
    ray, rita, rex = map(client_of, world.raters)
    case, home = round.url("rate", labels(world.raters[0], round)[0]), world.study.get_absolute_url()
    seats.replace_rater(world.admin, round, seat_number=1, member_id=None)
    world.rate(round, world.raters[1], world.answers(round))

    for url in (home, round.url("queue")):
        assert "You are this round's adjudicator" in rex.get(url).text
    for page in (ray.get(home), ray.get(round.url("queue")), ray.post(case, YES)):
        assert "taken you off the panel" in page.text
        assert "Not found" not in page.text
    finished = rita.get(round.url("queue")).text
    assert finished.index("You have finished. Thank you.") < finished.index("What you are asked")
