"""The rater's page: its weight, its keys, and its use on a tablet and without JavaScript."""

import re

import pytest
from playwright.sync_api import expect

from panel.core.answers import Answer, Choice, Kind
from panel.core.protocol import Method
from panel.core.protocol_choices import with_usual_questions
from panel.rating import queue, ratings
from panel.rounds import actions
from panel.uploads.scenarios import ScenariosUpload
from tests.world import scenarios_file, upload


def start(tab, world, round, **options):
    return tab(world.raters[0], **options).go(round.url("queue")).press("Start with the first")


def saved(round):
    return [rating.answer for rating in ratings.all_ratings(round)]


@pytest.mark.parametrize("method", list(Method))
def test_the_first_load_is_light_and_stays_on_the_site(tab, world, live_server, method):
    round = world.usual_round(method=method)
    (_, label, _), *_ = queue.overview(queue.own_seat(world.raters[0], 1))
    rater, responses = tab(world.raters[0]), []
    rater.page.on("response", lambda response: responses.append(response))

    rater.go(round.url("rate", label)).page.wait_for_load_state("networkidle")

    assert 4 <= len(responses) <= 5, "a sixth is left for the icon, which a headless browser does not fetch"
    assert all(response.ok and response.url.startswith(live_server.url) for response in responses)
    assert sum(len(response.body()) for response in responses) < 150_000
    rater.look(f"rate-{method}-first")


def test_each_key_records_the_value_beside_it(tab, world):
    round = world.round(flagged=6, controls=6)
    rater = start(tab, world, round)

    for keys in [*(f"{digit}n" for digit in range(10)), "Ty", "10y"]:
        rater.page.keyboard.type(keys)
        rater.key("Enter")

    assert [(answer.rating, answer.of_interest) for answer in saved(round)] == [
        *((digit, False) for digit in range(10)),
        (10, True),
        (10, True),
    ]


def test_typing_a_comment_triggers_no_key(tab, world):
    round = world.usual_round()
    rater = start(tab, world, round)

    rater.page.keyboard.type("7yc")
    rater.page.keyboard.type("no 3 jrsb\nsecond line")
    rater.look("rate-comment").key("Control+Enter")

    (rating,) = ratings.all_ratings(round)
    assert rating.answer == Answer(rating=7, of_interest=True)
    comment = world.key.unseal(rating.sealed_comment, ratings.comment_purpose(round, "R1", rating.item))
    assert comment == b"no 3 jrsb\nsecond line"


def test_skipping_going_back_stepping_aside_and_resuming(tab, world):
    round = world.usual_round()
    rater = start(tab, world, round)

    for key, then in [("s", "Case 2"), ("j", "Case 3"), ("r", "Case 4"), ("b", "Your saved answer: recognised")]:
        rater.page.keyboard.press(key)
        assert then in rater.key("Enter").text
    rater.look("rate-recognised")
    assert saved(round) == [Answer(Kind.CANNOT_JUDGE), Answer(Kind.RECOGNISED)]

    later = tab(world.raters[0]).go(world.study.get_absolute_url()).press("Continue").look("queue-midway")
    assert "Case 4" in later.press("Continue where you stopped").text


def test_an_unfinished_answer_is_not_sent_and_keys_can_be_turned_off(tab, world):
    round = world.usual_round()
    rater = start(tab, world, round)

    rater.page.keyboard.type("7\n")
    assert "Choose yes or no first." in rater.text
    rater.fill({"Use keys": False}).page.keyboard.type("3y")

    assert rater.page.locator("#answer :checked").evaluate_all("all => all.map(one => one.value)") == ["7"]
    assert saved(round) == []


def lengthen_cases(rater):
    rater.page.locator(".case").evaluate_all("all => all.forEach(one => one.append('A long note. '.repeat(1000)))")


@pytest.mark.parametrize("method", [Method.LIST, Method.PAIRS, Method.SCENARIOS])
def test_the_answers_are_in_reach_of_a_finger_and_leave_room_for_the_case(tab, world, method):
    round = actions.start_round(world.admin, with_usual_questions(world.protocol(method)))
    if method == Method.SCENARIOS:
        upload(ScenariosUpload(world.admin, round), scenarios_file())
    world.advance(round, "open")
    taps, meant = {
        Method.LIST: (["10", "Yes", "Access"], Answer(Kind.JUDGED, 10, True, reasons=(1,))),
        Method.PAIRS: (["Person 2"], Answer(choice=Choice.RIGHT)),
        Method.SCENARIOS: (["10"], Answer(rating=10)),
    }[method]

    for width, height in [(390, 664), (820, 1100), (1366, 657)]:
        size = {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": width < 1000}
        rater = tab(world.raters[0], **size).go(round.url("queue")).press(re.compile("Start with|Continue where"))
        page, save = rater.page, rater.page.get_by_role("button", name="Save and go on")
        lengthen_cases(rater)
        case, dock, place = page.locator(".case").first.bounding_box(), page.locator("#answer").bounding_box(), None
        covered_from = height if dock["x"] > case["x"] + case["width"] else dock["y"]
        assert covered_from - case["y"] > 0.5 * height

        for name, scrolled in zip(taps, (0, 2000, 2000), strict=False):
            page.evaluate("y => scrollTo(0, y)", scrolled)
            control = page.locator("#answer label", has_text=re.compile(rf"^{name}\b")).locator("input")
            for each in (control, save):
                expect(each).to_be_in_viewport(ratio=1)
            assert place in (None, save.bounding_box()) or width > 1000, "Save stays where the finger expects it"
            control.tap()
            place = save.bounding_box()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        rater.look(f"rate-{method}-{width}").leave_by(save.tap)

    assert saved(round) == [meant] * 3


def test_a_new_rater_agrees_practises_and_begins(tab, world):
    round = world.advance(actions.start_round(world.admin, with_usual_questions(world.protocol())), "drawn")
    actions.open_round(world.admin, round)
    rater = tab(world.raters[0], viewport={"width": 390, "height": 664}).go(round.url("queue")).look("briefing")

    rater.press("Agree and practise").look("practice")
    for number in (1, 2, 3):
        assert f"Practice case {number} of 3" in rater.text
        rater.page.keyboard.type("8y")
        rater.key("Enter")

    assert "From here on, your answers count" in rater.text
    assert "0 of 10 answered" in rater.text
    assert saved(round) == []


def test_it_works_without_javascript(tab, world):
    round = world.usual_round()
    page = tab(world.raters[0], java_script_enabled=False).go(round.url("queue")).page

    page.get_by_role("button", name="Start with the first").click()
    page.get_by_role("radio", name="4", exact=True).check()
    page.get_by_role("radio", name="No", exact=True).check()
    page.get_by_role("button", name="Save and go on").click()

    page.get_by_role("heading", name="Case 2").wait_for()
    assert saved(round) == [Answer(rating=4, of_interest=False)]

    page.get_by_role("button", name="Back").click()
    page.get_by_role("radio", name="Can't judge").check()
    page.get_by_role("button", name="Next").click()
    page.get_by_text("This answer is not saved yet").wait_for()
    page.get_by_role("button", name="Save and go on").click()
    page.get_by_role("button", name="Undo").click()

    page.get_by_text("is now: 4, no").wait_for()
    assert [answer.kind for answer in saved(round)] == [Kind.JUDGED, Kind.CANNOT_JUDGE, Kind.JUDGED]
