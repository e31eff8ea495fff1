"""Stopping rules, replacing raters, adjudication and reminders."""

from datetime import date, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from blindpanel.errors import BadInput, NotFound, WrongState
from deidentify.roster import raters
from panel import startup
from panel.core.answers import Answer, Choice
from panel.core.protocol import Method
from panel.rating import answering, queue, ratings, reminders, seats
from panel.rounds import actions, closed, documents
from panel.studies.members import remove_member
from panel.studies.steps import round_steps
from tests.world import World, client_of, personal_id

YES, NO = Answer(rating=9, of_interest=True), Answer(rating=1, of_interest=False)


def member(actor):
    return actor.members[0].pk


def reserve(world, name="Lou", **ids):
    late = world.join(name, "rater", discipline="legal")
    raters.check_raters(world.custodian, world.key, {member(late): ids["id"]} if ids else None)
    return late


def test_a_decided_case_goes_to_nobody_else_but_a_fifth_go_to_everyone(db):
    world = World(raters=5)
    round = world.round(stop_at_majority=True)

    given = [world.rate(round, rater, world.answers(round)) for rater in world.raters]

    assert [len(labels) for labels in given] == [10, 10, 10, 2, 2]
    assert sorted(given[4]) == documents.draw_of(round).for_everyone


def test_an_undecided_case_reaches_whoever_is_there(db):
    world = World(raters=5)
    round = world.round(stop_at_majority=True)
    drawn = documents.draw_of(round)
    disputed = next(label for label in drawn.codes if label not in drawn.for_everyone)
    for rater in world.raters[:3]:
        world.rate(round, rater, dict.fromkeys(drawn.codes, NO))

    # The third rater changes their mind, and the fourth never comes.
    answering.save_answer(world.raters[2], 1, disputed, YES)

    assert set(world.rate(round, world.raters[4], dict.fromkeys(drawn.codes, NO))) == {disputed, *drawn.for_everyone}


def test_pairs_that_may_stop_come_in_shared_blocks_which_lock_once_counted(world):
    round = world.round(method=Method.PAIRS, flagged=20, controls=20, stop_early=True)
    order, answers = [item.label for item in documents.draw_of(round).items], world.answers(round, lambda n: n < 20)
    ray = world.raters[0]
    with pytest.raises(NotFound):
        queue.card(queue.own_seat(ray, 1), order[5])

    assert world.rate(round, ray, answers, most=5) == order[:5]
    answering.save_answer(ray, 1, order[0], Answer(choice=Choice.TIE))
    for rater in world.raters[1:]:
        assert world.rate(round, rater, answers, most=5) == order[:5]

    with pytest.raises(WrongState, match="counted"):
        answering.save_answer(ray, 1, order[0], answers[order[0]])
    round.refresh_from_db()
    assert (round.blocks_counted, round.enough_evidence) == (1, False)

    for rater in world.raters:
        world.rate(round, rater, answers, most=5)
    round.refresh_from_db()
    assert [step.text for step in round_steps(world.admin, round)] == ["Enough evidence: you may close round 1."]
    for other in (world.analyst, world.custodian):
        assert "Enough evidence" not in client_of(other).get(round.get_absolute_url()).text
    assert "vidence" not in client_of(ray).get(round.url("queue")).text


def test_releasing_an_absent_rater_lets_the_blocks_be_counted(world):
    round = world.round(method=Method.PAIRS, flagged=10, controls=10, stop_early=True)
    for rater in world.raters[:2]:
        world.rate(round, rater, world.answers(round, lambda n: n < 10))

    remove_member(world.admin, member(world.raters[2]))

    round.refresh_from_db()
    # The absent rater's answers count against the tool, and ten pairs won two to one are not enough.
    assert (round.blocks_counted, round.enough_evidence) == (2, False)


def test_a_replacement_takes_over_the_unanswered_cases(world):
    round = world.usual_round()
    answers = world.answers(round)
    done, lou = world.rate(round, world.raters[0], answers, most=4), reserve(world)

    seats.replace_rater(world.admin, round, seat_number=1, member_id=member(lou))

    assert sorted(done + world.rate(round, lou, answers)) == sorted(answers)
    with pytest.raises(NotFound):
        queue.own_seat(world.raters[0], 1)
    assert {saved.seat for saved in ratings.current_ratings(round)} == {"R1", "R4"}


def test_a_replacement_must_have_been_checked_against_the_roster(world):
    round = world.usual_round()
    lou = world.join("Lou", "rater", discipline="legal")

    with pytest.raises(WrongState, match="on the roster"):
        seats.replace_rater(world.admin, round, seat_number=1, member_id=member(lou))


@pytest.mark.parametrize("was_drawn", [True, False])
def test_a_late_rater_never_judges_themselves_and_cannot_tell_whether_they_were_drawn(world, was_drawn):
    round = world.usual_round()
    persons = world.persons(round)
    person = 0 if was_drawn else min(set(range(60)) - set(persons.values()))
    lou = reserve(world, id=personal_id(person))

    seats.replace_rater(world.admin, round, seat_number=1, member_id=member(lou))
    given = world.rate(round, lou, world.answers(round))

    assert len(given) == 9
    assert person not in map(persons.get, given)
    actions.close_round(world.admin, round)
    assert raters.late_raters(world.study) == {}


def test_the_adjudicator_gets_the_tied_cases_and_no_others(world):
    round = world.round(adjudicate=True)
    ray, rita, rex = world.raters
    all_no = dict.fromkeys(documents.draw_of(round).codes, NO)
    tied = min(all_no)
    world.rate(round, ray, all_no)
    world.rate(round, rita, all_no | {tied: YES})
    assert world.rate(round, rex, all_no) == []

    assert [seats.refer_ties(world.admin, round), seats.refer_ties(world.admin, round)] == [1, 0]

    assert world.rate(round, rex, {tied: YES}) == [tied]
    actions.close_round(world.admin, round)
    assert [rater.adjudicator for rater in closed.record_of(world.admin, round).raters] == [False, False, True]


def test_opening_needs_as_many_raters_as_the_protocol_gives_a_case(world):
    round = world.round("drawn", raters_per_case=3)

    with pytest.raises(BadInput, match="at least 3"):
        actions.open_round(world.admin, round, raters=[member(rater) for rater in world.raters[:2]])
    assert not round.cases.exists()


def test_a_repeat_shows_the_same_material_under_its_own_label(world):
    round = world.round(repeats=1)
    repeat, seat = documents.draw_of(round).items[-1], queue.own_seat(world.raters[0], 1)

    (again,), (first,) = (queue.card(seat, label).cases for label in (repeat.label, repeat.cases[0]))

    assert again == first | {"label": repeat.label}


@pytest.mark.parametrize("sends_mail", [True, False])
def test_only_raters_with_cases_left_are_reminded(world, settings, mailoutbox, sends_mail):
    settings.SENDS_MAIL = sends_mail
    round = world.round()
    world.rate(round, world.raters[0], world.answers(round))
    reminders.set_deadline(world.admin, round, deadline=date(2127, 3, 1))

    reminders.remind(world.admin, round)

    assert sorted(mail.to[0] for mail in mailoutbox) == ["rex@example.org", "rita@example.org"] * sends_mail
    assert all("1 March 2127" in mail.body and round.url("queue") in mail.body for mail in mailoutbox)
    done, behind = (client_of(rater).get(world.study.get_absolute_url()).text for rater in world.raters[:2])
    assert "Reminder" not in done
    assert "Reminder" in behind
    assert "finish by 1 March 2127" in behind


def test_the_raters_are_reminded_once_as_the_deadline_comes_near(world, settings, mailoutbox):
    settings.SENDS_MAIL = True
    round, sent = world.round(), []

    for days in (3, 2, 2):
        reminders.set_deadline(world.admin, round, deadline=timezone.localdate() + timedelta(days))
        startup.do_chores()
        sent.append(len(mailoutbox))

    assert sent == [0, 3, 3]
    assert "Reminded the raters" in client_of(world.auditor).get(reverse("audit", args=[world.study.pk])).text
    world.study.rounds.update(reminded_at=timezone.now() - timedelta(days=1))
    reminders.remind_before_deadlines()
    assert len(mailoutbox) == 6
