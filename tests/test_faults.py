"""Races between threads with their own connections, and writes that fail half-way. `benchmarks.faults` does the
same to real servers."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import pytest
from django.db import OperationalError, connection
from django.urls import reverse

from blindpanel.errors import WrongState
from blindpanel.studies.access import actor_in
from deidentify.keys import custody
from deidentify.keys.identity import keyring
from deidentify.roster import directory
from deidentify.storage import store
from evaluation.bundle import build_bundle
from evaluation.bundle.auditing import chain_state
from evaluation.bundle.verification import verify
from panel.core.answers import Answer
from panel.models import Assignment, Round, State
from panel.rating import answering, queue
from panel.rating.ratings import all_ratings, current_ratings
from panel.rounds import actions, documents
from panel.uploads.roster import RosterUpload
from tests.panel.test_uploads import as_shown, choose
from tests.restapi.api import Api
from tests.world import PASSPHRASE, RUBRIC, TOOL, World, client_of, material_file, roster_file, unlock, upload

pytestmark = pytest.mark.django_db(transaction=True)

YES, NO = Answer(rating=8, of_interest=True), Answer(rating=1, of_interest=False)


def at_once(*acts):
    """What each returned, or the `WrongState` that refused it."""
    start = threading.Barrier(len(acts))

    def run(act):
        try:
            start.wait(30)
            return act()
        except WrongState as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


def afresh(actor):
    """Two requests share no objects."""
    return actor_in(actor.user, actor.study.pk)


def step(action, world, round):
    return partial(action, afresh(world.admin), Round.objects.get(pk=round.pk))


def on_screen(rater, round):
    return queue.resume_label(rater, queue.own_seat(rater, round.number))


def entries(world, action):
    return world.study.audit_trail.filter(action=action).count()


def assert_verifies(world, round):
    round.refresh_from_db()
    if round.state != State.CLOSED:
        actions.close_round(world.admin, round)
    assert chain_state(world.admin).fault == ""
    assert verify(build_bundle(world.admin, round), [round.freeze_receipt, round.close_receipt]).verified


@pytest.mark.parametrize("choices", [{}, {"stop_at_majority": True}, {"method": "pairs", "stop_early": True}])
def test_a_panel_rating_at_once_loses_and_doubles_nothing(choices):
    world = World(raters=6)
    round = world.round(**choices)
    answers = world.answers(round)

    given = at_once(*(partial(world.rate, round, rater, answers) for rater in world.raters))

    told = [(f"R{seat}", label, answers[label]) for seat, labels in enumerate(given, 1) for label in labels]
    assert len(told) >= 3 * len(answers)
    assert sorted((saved.seat, saved.item, saved.answer) for saved in all_ratings(round)) == sorted(told)
    assert_verifies(world, round)


def test_the_same_answer_sent_four_times_at_once_is_stored_once(world):
    round, rater = world.usual_round(), world.raters[0]
    address = round.url("rate", on_screen(rater, round))

    replies = at_once(*(partial(client_of(rater).post, address, {"rating": 8, "of_interest": "true"}) for _ in "1234"))

    assert [reply.status_code for reply in replies] == [302] * 4
    assert [saved.answer for saved in all_ratings(round)] == [YES]
    assert entries(world, "rating.saved") == 1


def test_two_tabs_with_different_answers_leave_one_current(world):
    round, rater = world.usual_round(), world.raters[0]
    label = on_screen(rater, round)

    at_once(*(partial(answering.save_answer, afresh(rater), round.number, label, answer) for answer in (YES, NO)))

    first, second = all_ratings(round)
    assert {first.answer, second.answer} == {YES, NO}
    assert current_ratings(round) == [second]
    assert_verifies(world, round)


def test_two_tabs_asking_for_the_next_case_get_the_same_one(world):
    round, rater = world.round(stop_at_majority=True), world.raters[0]
    answering.save_answer(rater, round.number, on_screen(rater, round), YES)
    tabs = [afresh(rater) for _ in range(4)]

    handed = at_once(*(partial(queue.resume_label, tab, queue.own_seat(tab, round.number)) for tab in tabs))

    _, (_, second, _) = queue.overview(queue.own_seat(rater, round.number))
    assert handed == [second] * 4


def test_an_answer_racing_with_close_is_counted_or_refused(world):
    for _ in range(4):
        round = world.round()
        saves = [
            partial(answering.save_answer, rater, round.number, on_screen(rater, round), YES) for rater in world.raters
        ]

        closed, *outcomes = at_once(step(actions.close_round, world, round), *saves)

        saved = {f"R{seat}" for seat, outcome in enumerate(outcomes, 1) if not isinstance(outcome, WrongState)}
        assert closed is None
        assert {rating.seat for rating in all_ratings(round)} == saved
        assert world.study.audit_trail.filter(action="round.closed").last().data["answers"] == len(saved)
        assert_verifies(world, round)


def test_no_case_is_handed_over_when_close_comes_between_an_answer_and_the_next_case(world):
    round, rater = world.round(stop_at_majority=True), world.raters[0]
    saved = answering.save_answer(rater, round.number, on_screen(rater, round), YES)
    actions.close_round(world.admin, round)

    assert queue.next_label(rater, saved.seat, after=1) is None
    assert Assignment.objects.filter(seat=saved.seat, position__gt=0).count() == 1


@pytest.mark.parametrize(
    ("state", "action", "entry"),
    [
        (State.DRAFT, actions.freeze, "round.frozen"),
        (State.FROZEN, actions.make_draw, "round.drawn"),
        (State.DRAWN, actions.open_round, "round.opened"),
        (State.OPEN, actions.close_round, "round.closed"),
    ],
)
def test_a_step_taken_twice_at_once_happens_once(state, action, entry):
    world = World(auditor=False)
    round = world.round(state)

    outcomes = at_once(step(action, world, round), step(action, world, round))

    assert sorted(isinstance(outcome, WrongState) for outcome in outcomes) == [False, True]
    assert entries(world, entry) == 1
    round.refresh_from_db()
    if round.state == State.DRAWN:
        world.prepare(round)
    assert_verifies(world, world.advance(round, State.CLOSED))


def test_rotating_the_data_key_under_a_rating_panel_leaves_every_answer_readable(world):
    round = world.usual_round()
    answers = world.answers(round)

    def rotate():
        for _ in range(5):
            custody.rotate_data_key(world.custodian)

    at_once(rotate, *(partial(world.rate, round, rater, answers) for rater in world.raters))

    assert len(all_ratings(round)) == 3 * len(documents.draw_of(round).items)
    assert_verifies(world, round)


def full_after(writes):
    """The database takes so many writes, and then has no room."""
    made = count()

    def execute(run, sql, *arguments):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and next(made) >= writes:
            raise OperationalError("database or disk is full")
        return run(sql, *arguments)

    return connection.execute_wrapper(execute)


def test_an_import_that_runs_out_of_room_at_any_write_leaves_the_old_roster(world):
    old = directory.current(world.key).codes, sorted(store.names(world.study, ""))
    for writes in range(100):
        try:
            with full_after(writes):
                upload(RosterUpload(world.custodian), roster_file(80))
            break
        except OperationalError:
            assert (directory.current(world.key).codes, sorted(store.names(world.study, ""))) == old
            assert keyring(world.study).people == len(directory.population_codes(world.study)) == 60

    assert writes > 5
    assert keyring(world.study).people == 80
    assert chain_state(world.admin).fault == ""


def first_to_take_effect(send, has_taken_effect):
    """The response to the try with the least room that does the step. Each try before it must say that it failed."""
    for writes in range(100):
        with full_after(writes):
            response = send()
        if has_taken_effect():
            return response
        assert response.status_code == 503
    pytest.fail("The step never took effect.")


def patient(client):
    client.raise_request_exception = False
    return client


@pytest.mark.parametrize(("page", "file"), [("roster", roster_file), ("material", material_file)])
def test_a_file_that_was_loaded_with_the_last_of_the_room_is_reported_as_loaded(world, page, file):
    action = f"{page}.loaded"
    cy, address = unlock(client_of(world.custodian), world.study), reverse(f"load-{page}", args=[world.study.pk])
    confirming, before = as_shown(choose(cy, address, file(60))) | {"confirm": ""}, entries(world, action)
    response = first_to_take_effect(
        lambda: patient(cy).post(address, confirming), lambda: entries(world, action) > before
    )
    assert response.status_code == 302


def test_a_key_that_was_made_with_the_last_of_the_room_shows_its_recovery_code():
    world = World(loaded=False)
    cy, chosen = patient(client_of(world.custodian)), {"new_passphrase": PASSPHRASE, "again": PASSPHRASE}
    response = first_to_take_effect(
        lambda: cy.post(reverse("create-key", args=[world.study.pk]), chosen), lambda: entries(world, "key.created")
    )
    assert 'id="secret"' in response.text


def test_the_api_answers_a_request_that_took_the_last_of_the_room(world):
    api, sizes = Api(world.admin), count(5)
    patient(api.client)
    response = first_to_take_effect(
        lambda: api.send("start_round", {"tools": [TOOL], "flagged": 5, "controls": next(sizes), **RUBRIC}),
        world.study.rounds.exists,
    )
    assert response.status_code == 201


@pytest.mark.parametrize("writes", range(3))
def test_an_answer_that_finds_no_room_is_not_acknowledged_and_can_be_sent_again(world, writes):
    round, client = world.usual_round(), client_of(world.raters[0])
    address, typed = round.url("rate", on_screen(world.raters[0], round)), {"rating": 8, "of_interest": "true"}
    client.get(address)
    client.raise_request_exception = False

    with full_after(writes):
        assert client.post(address, typed).status_code == 503
    assert (all_ratings(round), entries(world, "rating.saved")) == ([], 0)

    assert client.post(address, typed).status_code == 302
    assert [saved.answer for saved in all_ratings(round)] == [YES]
