"""Ordinary habits on the rating page. None may store an answer that the rater did not mean."""

import string

import pytest

from panel.core.answers import Answer, Choice
from panel.core.protocol import Method
from panel.rating import ratings
from tests.browser.test_rater import lengthen_cases, saved, start

SENTENCE = "Just a junior, but really should not be near those records. Sent 3 by e-mail"
YES = Answer(rating=6, of_interest=True)


def chosen(page):
    return page.locator("#answer [name]:checked").evaluate_all("all => all.map(one => one.value)")


def click(page, *names):
    for name in names:
        page.get_by_role("radio", name=name, exact=True).click()


def test_a_sentence_goes_into_the_box_however_it_was_begun(tab, world):
    round = world.usual_round()
    rater = start(tab, world, round)
    summary = rater.page.get_by_text("Add a comment")

    for begin in (summary.click, summary.dblclick, lambda: None):
        click(rater.page, "6", "Yes")
        begin()
        rater.page.keyboard.type(SENTENCE + "\n")
        assert chosen(rater.page) == ["6", "true"]
        assert rater.page.locator("[name=comment]").input_value() == SENTENCE + "\n"
        rater.key("Control+Enter")

    assert saved(round) == [YES] * 3


def test_a_sentence_is_told_from_the_shortcuts_before_it(tab, world):
    rater = start(tab, world, world.usual_round())

    for shortcuts, sentence in [("6y", "Not sure"), ("", "3 files went out"), ("", "SENT TO TRY")]:
        rater.page.keyboard.type(shortcuts + sentence)
        assert (chosen(rater.page), rater.page.locator("[name=comment]").input_value()) == (["6", "true"], sentence)
        rater.page.locator("[name=comment]").fill("")
        rater.page.keyboard.press("Escape")


def test_a_sentence_changes_nothing_where_there_is_no_box(tab, world):
    rater = start(tab, world, world.usual_round(method=Method.SCENARIOS))

    click(rater.page, "6")
    rater.page.keyboard.type(SENTENCE)

    assert chosen(rater.page) == ["6"]
    assert "takes no text" in rater.text


def test_no_single_key_saves_or_leaves_the_page(tab, world):
    round = world.usual_round()
    rater, sent = start(tab, world, round), []
    rater.page.on("request", lambda request: sent.append(request.url))

    for key in ["Enter", *string.ascii_lowercase, *string.digits, "Space", "Escape", "Backspace"]:
        rater.page.keyboard.press(key)
        rater.page.locator("h1").click()

    assert (sent, saved(round)) == ([], [])


@pytest.mark.parametrize("method", [Method.LIST, Method.PAIRS])
def test_arrows_scroll_and_change_no_answer(tab, world, method):
    round = world.usual_round(method=method)
    rater = start(tab, world, round, viewport={"width": 1366, "height": 657})
    page, paired = rater.page, method == Method.PAIRS
    keys, names = ("1", ["Person 1"]) if paired else ("6y", ["6", "Yes"])

    def by_tabbing():
        page.keyboard.type(keys)
        page.get_by_role("radio", name=names[-1], exact=True).focus()

    for choose in (lambda: page.keyboard.type(keys), lambda: click(page, *names), by_tabbing):
        lengthen_cases(rater)
        choose()
        page.keyboard.press("ArrowDown")
        page.wait_for_function("() => scrollY > 0")
        # Someone who tabs to a question chooses with Left and Right, as everywhere.
        for key in ["ArrowDown", "ArrowUp"] + ([] if choose is by_tabbing else ["ArrowRight", "Space"]):
            page.keyboard.press(key)
        rater.key("Enter")

    assert saved(round) == [Answer(choice=Choice.LEFT) if paired else YES] * 3


def test_on_a_slow_network_double_clicks_and_typing_ahead_save_one_answer(tab, world):
    round = world.usual_round()
    rater, held = start(tab, world, round), []
    page = rater.page
    page.keyboard.type("6ycA thought")
    page.keyboard.press("Escape")
    box = page.get_by_role("button", name="Save and go on").bounding_box()
    page.route("**/rate/*/", lambda route: held.append(route) if route.request.method == "POST" else route.continue_())

    page.mouse.dblclick(box["x"] + 20, box["y"] + 10)
    page.keyboard.type("2n\n\n")
    while not held:
        page.wait_for_timeout(50)
    page.wait_for_timeout(200)
    (request,) = held
    request.continue_()

    page.get_by_role("heading", name="Case 2").wait_for()
    # The second click of a slow double click lands on the next page.
    page.wait_for_load_state()
    page.mouse.click(box["x"] + 20, box["y"] + 10)
    assert "Choose a rating first." in rater.text
    assert saved(round) == [YES]


def test_a_save_can_be_undone(tab, world):
    round = world.usual_round()
    rater = start(tab, world, round)
    rater.page.keyboard.type("6y")
    assert ": 6, yes. Undo" in rater.key("Enter").look("rate-saved").text

    rater.page.keyboard.press("u")

    assert "has no answer now" in rater.key("Enter").text
    assert "Case 1" in rater.text
    assert (chosen(rater.page), ratings.current_ratings(round)) == ([], [])


def test_a_change_is_asked_about_before_any_way_out(tab, world):
    round = world.usual_round()
    rater, dialogs = start(tab, world, round), []
    rater.page.keyboard.type("6y")
    rater.key("Enter").leave_by(rater.page.go_back)
    assert chosen(rater.page) == ["6", "true"]

    click(rater.page, "No")
    rater.page.once("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.dismiss()))
    rater.page.get_by_role("link", name="Overview").click(no_wait_after=True)
    assert "not saved yet" in rater.press("Next").look("rate-unsaved").text
    assert (dialogs, chosen(rater.page)) == (["beforeunload"], ["6", "false"])
    rater.key("Enter")

    assert saved(round) == [YES, Answer(rating=6, of_interest=False)]


def test_a_second_tab_does_not_silently_replace_the_first_ones_answer(tab, world):
    round = world.usual_round()
    first, second = start(tab, world, round), start(tab, world, round)
    first.page.keyboard.type("6y")
    first.key("Enter")

    second.page.keyboard.type("2n")

    assert "There you said: 6, yes" in second.key("Enter").look("rate-two-tabs").text
    assert saved(round) == [YES]
    second.key("Enter")
    assert saved(round) == [YES, Answer(rating=2, of_interest=False)]
