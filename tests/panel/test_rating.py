"""A rater's pages, through the test client."""

import re

import pytest

from panel.core.answers import Answer, Choice, Kind
from panel.core.protocol import Method
from panel.models import Rating, State
from panel.rating import answering, queue, ratings
from panel.rounds import actions, closed
from tests.world import client_of

YES = {"rating": "7", "of_interest": "true"}


def labels(rater, round):
    return [label for _, label, _ in queue.overview(queue.own_seat(rater, round.number))]


def without_tokens(response):
    return re.sub(r'name="(csrfmiddlewaretoken|form_author)" value="[^"]*"', "", response.text)


@pytest.fixture
def round(world):
    return world.usual_round()


@pytest.fixture
def ray(world):
    return client_of(world.raters[0])


def test_saving_goes_on_to_the_next_case(world, round, ray):
    first, second, *_ = labels(world.raters[0], round)

    page = ray.post(round.url("rate", first), YES, follow=True)

    assert page.redirect_chain == [(round.url("rate", second), 302)]
    assert f"Saved {first}" in page.text
    assert "1 of 10 answered" in page.text
    assert [(saved.item, saved.answer) for saved in ratings.all_ratings(round)] == [
        (first, Answer(Kind.JUDGED, 7, True))
    ]


def test_a_double_submit_is_one_answer_and_a_change_is_a_new_version(world, round, ray):
    url = round.url("rate", labels(world.raters[0], round)[0])

    for answer in (YES, YES, {"rating": "0", "of_interest": "false"}):
        ray.post(url, answer)

    assert [(saved.version, saved.answer.rating) for saved in ratings.all_ratings(round)] == [(1, 7), (2, 0)]
    assert [saved.answer.rating for saved in ratings.current_ratings(round)] == [0]
    assert re.search(r'value="0"[^>]* checked', ray.get(url).text)


@pytest.mark.parametrize(
    "typed", [{}, {"rating": "7"}, YES | {"rating": "11"}, YES | {"rating": "x"}, YES | {"choice": "left"}]
)
def test_an_incomplete_answer_is_refused_and_keeps_the_comment(world, round, ray, typed):
    page = ray.post(round.url("rate", labels(world.raters[0], round)[0]), typed | {"comment": "A <b>long</b> thought"})

    assert page.status_code == 400
    assert "Not saved" in page.text
    assert "A &lt;b&gt;long&lt;/b&gt; thought" in page.text
    assert not Rating.objects.exists()


def test_an_empty_answer_to_a_pair_is_refused(world, ray):
    round = world.round(method=Method.PAIRS)
    url = round.url("rate", labels(world.raters[0], round)[0])

    assert ray.post(url, {}).status_code == 400
    assert ray.post(url, {"choice": "tie"}).status_code == 302
    assert ratings.all_ratings(round)[0].answer.choice == Choice.TIE


@pytest.mark.parametrize("kind", [Kind.CANNOT_JUDGE, Kind.RECOGNISED])
def test_stepping_aside_drops_a_half_given_rating(world, round, ray, kind):
    ray.post(round.url("rate", labels(world.raters[0], round)[0]), {"kind": kind, "rating": "9"})

    assert ratings.all_ratings(round)[0].answer == Answer(kind)


def test_a_skipped_case_comes_back_at_the_end_and_resuming_goes_on_after_the_last_answer(world, round, ray):
    first, *rest = labels(world.raters[0], round)

    assert ray.post(round.url("rate", first), {"go": "next"}).url == round.url("rate", rest[0])
    ray.post(round.url("rate", rest[0]), YES)
    assert ray.post(round.url("resume")).url == round.url("rate", rest[1])
    assert [ray.post(round.url("rate", label), YES).url for label in rest[1:]][-1] == round.url("rate", first)
    assert ray.post(round.url("rate", first), YES).url == round.url("queue")


def test_a_comment_is_never_shown_again_and_stays_until_replaced_or_removed(world, round, ray):
    label = labels(world.raters[0], round)[0]
    url = round.url("rate", label)

    def stored():
        sealed = ratings.current_ratings(round)[0].sealed_comment
        return sealed and world.key.unseal(sealed, ratings.comment_purpose(round, "R1", label))

    ray.post(url, YES | {"comment": "First thought"})
    assert "First thought" not in ray.get(url).text
    ray.post(url, YES | {"rating": "8"})
    assert stored() == b"First thought"
    ray.post(url, YES | {"comment": "Second thought"})
    assert stored() == b"Second thought"
    ray.post(url, YES | {"remove_comment": "on"})
    assert not stored()


@pytest.mark.parametrize("choices", [{}, {"method": Method.PAIRS}, {"stop_at_majority": True}])
def test_other_raters_answers_change_nothing_that_a_rater_can_fetch(world, ray, choices):
    round = world.round(**choices)
    ray.post(round.url("resume"))
    urls = [
        world.study.get_absolute_url(),
        round.url("queue"),
        *(round.url("rate", x) for x in labels(world.raters[0], round)),
    ]
    before = [without_tokens(ray.get(url)) for url in urls]

    for other in world.raters[1:]:
        world.rate(round, other, world.answers(round))

    assert [without_tokens(ray.get(url)) for url in urls] == before


def test_what_an_answer_says_changes_nobodys_pages_before_close(world, round):
    label = labels(world.raters[0], round)[0]
    answering.save_answer(world.raters[0], 1, label, Answer(rating=0, of_interest=False))
    clients = [client_of(actor) for actor in (world.admin, world.custodian, world.analyst, world.auditor)]

    def pages():
        return [
            without_tokens(client.get(page.get_absolute_url())) for client in clients for page in (world.study, round)
        ]

    before = pages()
    answering.save_answer(world.raters[0], 1, label, Answer(rating=10, of_interest=True))

    assert pages() == before
    assert len({len(rating.sealed) for rating in Rating.objects.all()}) == 1


def test_a_rater_cannot_reach_a_case_that_was_dealt_to_others(world, ray):
    round = world.round(raters_per_case=1)
    url = round.url("rate", labels(world.raters[1], round)[0])

    assert ray.get(url).status_code == ray.post(url, YES).status_code == 404
    assert (
        ray.get(url).text.count("no such case") == ray.get(round.url("rate", "BB-000")).text.count("no such case") == 1
    )


def test_an_answer_after_close_is_refused_and_never_called_saved(world, round, ray):
    url = round.url("rate", labels(world.raters[0], round)[0])
    actions.close_round(world.admin, round)

    page = ray.post(url, YES, follow=True)

    assert (page.status_code, round.state) == (409, State.CLOSED)
    assert "no answer can be saved" in page.text
    assert closed.record_of(world.admin, round).answers == {}
