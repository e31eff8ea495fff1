"""Sending an answer twice, from a stale page, and undoing a save."""

import re

import pytest

from blindpanel.errors import WrongState
from evaluation.bundle import build_bundle
from evaluation.bundle.verification import verify
from panel.core.answers import Answer, Choice, Kind
from panel.core.protocol import Method
from panel.rating import answering, queue, ratings, seats
from panel.rounds import actions, closed
from tests.evaluation import second_verifier
from tests.panel.test_rating import labels
from tests.restapi.api import Api
from tests.world import client_of

YES, NO = Answer(rating=7, of_interest=True), Answer(rating=1, of_interest=False)
TYPED = {"rating": "7", "of_interest": "true"}


def versions(round):
    return [saved.answer for saved in ratings.all_ratings(round)]


@pytest.mark.parametrize("way", ["page", "API"])
def test_the_same_answer_and_comment_make_one_version_also_after_a_restart(world, monkeypatch, way):
    round, rater = world.usual_round(), world.raters[0]
    label, browser, api = labels(rater, round)[0], client_of(rater), Api(rater)
    browser.get(round.url("rate", label))

    for comment, process in [("A thought", b"one"), ("A thought", b"two"), ("Another", b"two")]:
        monkeypatch.setattr(answering, "_PROCESS_SECRET", process)
        if way == "page":
            assert browser.post(round.url("rate", label), TYPED | {"comment": comment}).status_code == 302
        else:
            api("save_answer", {"rating": 7, "of_interest": True, "comment": comment}, label=label)

    assert versions(round) == [YES, YES]


def test_a_stale_page_may_repeat_an_answer_but_not_replace_it(world):
    round, ray = world.usual_round(), client_of(world.raters[0])
    url = round.url("rate", labels(world.raters[0], round)[0])

    statuses = [ray.post(url, typed | {"version": 0}).status_code for typed in (TYPED, TYPED, TYPED | {"rating": 2})]

    assert (statuses, versions(round)) == ([302, 302, 409], [YES])


@pytest.mark.parametrize("change", [{"rating": "2"}, {"comment": "A thought"}, {"of_interest": "cannot_judge"}])
def test_leaving_a_changed_answer_asks_first(world, change):
    round, ray = world.usual_round(), client_of(world.raters[0])
    first, second = (round.url("rate", label) for label in labels(world.raters[0], round)[:2])
    ray.post(first, TYPED)

    assert "not saved yet" in ray.post(first, TYPED | change | {"go": "next"}).text
    assert ray.post(first, TYPED | change | {"go": "next-anyway"}).url == second
    assert ray.post(first, TYPED | {"go": "next"}).url == second
    assert versions(round) == [YES]


def test_undoing_brings_back_the_earlier_answer_and_a_double_click_undoes_once(world):
    round, rater = world.usual_round(), world.raters[0]
    label, ray = labels(rater, round)[0], client_of(rater)
    answering.save_answer(rater, 1, label, NO, comment="First")
    page = ray.post(round.url("rate", label), TYPED | {"comment": "Second"}, follow=True).text
    undo = re.search(r'action="([^"]*undo[^"]*)"', page)[1]

    for _ in range(2):
        assert "is now: 1, no" in ray.post(undo, follow=True).text

    first, _, last = ratings.all_ratings(round)
    assert (last.answer, last.sealed_comment) == (NO, first.sealed_comment)


def test_an_undone_first_answer_is_owed_again_and_keeps_its_comment(world):
    round, rater = world.usual_round(), world.raters[0]
    label, seat, api = labels(rater, round)[0], queue.own_seat(rater, 1), Api(rater)
    answering.save_answer(rater, 1, label, YES, comment="A thought")

    api("undo_save", {"version": api("get_card", label=label)["version"]}, label=label)

    assert (queue.standing(seat).answered, queue.resume_label(rater, seat)) == (0, label)
    assert api("get_card", label=label)["answer"] is None
    api.refused(400, "save_answer", {"kind": "withdrawn"}, label=label)
    answering.save_answer(rater, 1, label, NO)
    (now,) = ratings.current_ratings(round)
    assert (now.version, now.answer, bool(now.sealed_comment)) == (3, NO, True)


@pytest.mark.parametrize("released", [False, True])
def test_an_undone_answer_counts_for_nothing_and_the_bundle_verifies(world, released):
    round, (ray, rita, _) = world.usual_round(), world.raters
    label = labels(ray, round)[0]
    answering.save_answer(rita, 1, label, NO)
    answering.save_answer(ray, 1, label, YES, comment="A thought")
    answering.undo_save(ray, 1, label, version=1)
    if released:
        assert seats.replace_rater(world.admin, round, seat_number=1, member_id=None).unanswered == 10

    actions.close_round(world.admin, round)

    assert closed.record_of(world.admin, round).answers == {label: {"R2": NO}}
    assert (round.comments_waiting, seats.progress(world.admin, round)[0].answered) == (0, 0)
    assert versions(round) == [NO, YES, Answer(Kind.WITHDRAWN)]
    bundle = build_bundle(world.auditor, round)
    assert [fault for check in verify(bundle, []).checks for fault in check.differences] == []
    second_verifier.replay(bundle)


def test_undoing_a_deciding_vote_reopens_the_case(world):
    round = world.round(stop_at_majority=True)
    for rater in world.raters[:2]:
        world.rate(round, rater, dict.fromkeys(world.answers(round), NO))
    case = round.cases.filter(decided=True).first()

    answering.undo_save(world.raters[0], 1, case.label, version=1)

    assert not round.cases.get(pk=case.pk).decided


def test_a_counted_pair_cannot_be_undone_and_the_page_warns_of_that(world):
    round = world.round(method=Method.PAIRS, stop_early=True)
    order, last = labels(world.raters[0], round), client_of(world.raters[-1])
    assert ["may make those five answers final" in last.get(round.url("rate", each)).text for each in order[3:]] == [
        False,
        True,
    ]
    for rater in world.raters:
        world.rate(round, rater, dict.fromkeys(order, Answer(choice=Choice.LEFT)))

    with pytest.raises(WrongState, match="counted"):
        answering.undo_save(world.raters[0], 1, order[0], version=1)
