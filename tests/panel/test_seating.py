"""Reserves, adjudicators who leave, and what the admin is told of the panel."""

import re
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

import pytest
from django.urls import reverse
from django.utils import timezone

from blindpanel.errors import BadInput
from deidentify.roster import raters
from evaluation.findings import results_of
from evaluation.report import report_of
from panel.core.protocol import Method
from panel.core.protocol_choices import choices_of, suggested_protocol
from panel.models import State
from panel.rating import answering, queue, reminders, seats
from panel.rounds import actions, documents
from panel.views.protocol_form import ProtocolForm
from tests.panel.test_guidance import steps
from tests.panel.test_running import NO, YES, member, reserve
from tests.restapi.api import Api
from tests.world import World, client_of


def test_a_rater_who_was_invited_as_a_reserve_stays_one(world):
    lou = world.join("Lou", "rater", discipline="legal", reserve=True)
    raters.check_raters(world.custodian, world.key)
    round, ada = world.round(State.DRAWN), client_of(world.admin)

    ticked = re.findall(r'name="raters" value="(\d+)"[^>]* checked', ada.get(round.url("open")).text)
    actions.open_round(world.admin, round)

    assert list(map(int, ticked)) == [seat.member_id for seat in round.seats.all()] == list(map(member, world.raters))
    assert f'value="{member(lou)}" selected' in ada.get(round.url("replace-rater", 1)).text
    assert "You are in reserve" in client_of(lou).get(world.study.get_absolute_url()).text
    assert "Legal, in reserve" in ada.get(reverse("members", args=[world.study.pk])).text


@pytest.mark.parametrize("way", ["page", "API"])
def test_another_adjudicator_can_be_seated_and_gets_the_ties_that_are_left(world, way):
    round, (ray, rita, rex) = world.round(adjudicate=True), world.raters
    tied = sorted(world.answers(round))[:3]
    for label in tied:
        answering.save_answer(ray, 1, label, YES)
        answering.save_answer(rita, 1, label, NO)
    seats.refer_ties(world.admin, round)
    for label in tied[:2]:
        answering.save_answer(rex, 1, label, YES)
    answering.undo_save(rex, 1, tied[1], version=1)
    seats.replace_rater(world.admin, round, seat_number=3, member_id=None)
    lou = reserve(world)
    assert "Choose who settles the ties" in steps(world.admin)

    if way == "page":
        client_of(world.admin).post(round.url("seat-adjudicator"), {"adjudicator": member(lou)})
    else:
        Api(world.admin)("seat_adjudicator", {"member": member(lou)})
    seats.refer_ties(world.admin, round)

    assert sorted(world.rate(round, lou, dict.fromkeys(tied, NO))) == tied[1:]
    assert "Choose who settles the ties" not in steps(world.admin)


def test_a_repeat_that_no_successor_can_take_is_accounted_for(world):
    round, ray = world.round(repeats=1), world.raters[0]
    answering.save_answer(ray, 1, documents.draw_of(round).items[-1].cases[0], NO)
    lou = reserve(world)

    page = client_of(world.admin).post(round.url("replace-rater", 1), {"member_id": member(lou)}, follow=True)

    assert "10 cases had no answer. Repeats among them that nobody takes over: 1." in page.text
    assert queue.standing(queue.own_seat(lou, 1)).total == 9
    world.advance(round, State.CLOSED)
    assert results_of(world.admin, round)["cases"] == 10
    assert "Nobody took over 1 repeated case" in str(report_of(world.admin, round))


def test_a_rater_whom_the_majority_spared_has_finished(world, settings, mailoutbox):
    settings.SENDS_MAIL = True
    round = world.round(stop_at_majority=True, repeats=2)
    world.rate_all(round)

    last = seats.progress(world.admin, round)[-1]
    page = client_of(world.admin).get(round.get_absolute_url()).text

    assert last.answered < last.assigned
    assert (page.count("Finished"), "of at most" in page) == (3, False)
    assert "The raters are done" in steps(world.admin)
    assert reminders.remind(world.admin, round).emails == 0


def test_each_reminder_is_tried_and_those_not_reached_are_named(world, settings, monkeypatch, mailoutbox):
    settings.SENDS_MAIL = True
    round, ada, send = world.round(), client_of(world.admin), reminders.send_mail

    def refuse_rita(subject, text, sender, to):
        if to == ["rita@example.org"]:
            raise SMTPRecipientsRefused({})
        send(subject, text, sender, to)

    with monkeypatch.context() as patch:
        patch.setattr(reminders, "send_mail", refuse_rita)
        page = ada.post(round.url("remind"), follow=True).text
        assert [mail.to for mail in mailoutbox] == [["ray@example.org"], ["rex@example.org"]]
        assert Api(world.admin)("remind") == {"emails": 2, "not_reached": [2]}

    assert "2 e-mails went out" in page
    assert "did not take the last reminder for Rita (rita@example.org)." in page
    assert "did not take" not in ada.post(round.url("remind"), follow=True).text


def test_a_deadline_in_the_past_is_refused_before_anything_is_done(world):
    round, yesterday = world.usual_round(State.DRAWN), timezone.localdate() - timedelta(days=1)
    typed = {"raters": list(map(member, world.raters)), "deadline": yesterday}

    assert "That day has passed" in client_of(world.admin).post(round.url("open"), typed).text
    with pytest.raises(BadInput, match="has passed"):
        reminders.set_deadline(world.admin, round, deadline=yesterday)
    assert (round.state, round.deadline) == (State.DRAWN, None)


@pytest.mark.parametrize("cut_off", ["", "15"])
@pytest.mark.parametrize(("rule", "saved"), [("majority", True), ("mean", False)])
def test_the_cut_off_matters_only_while_it_is_shown(rule, saved, cut_off):
    usual = {name: value for name, value in choices_of(suggested_protocol()).items() if isinstance(value, str | float)}
    typed = usual | {"flagged": 5, "controls": 5, "repeats": 0, "verdict_rule": rule, "cut_off": cut_off}

    assert ProtocolForm(typed, tools=[]).is_valid() == saved


def test_a_study_of_scenarios_is_asked_for_no_custodian_and_no_tool(db):
    world = World(loaded=False)
    world.study.members.filter(role="custodian").update(removed_at=timezone.now())
    round = world.round(State.DRAFT, Method.SCENARIOS)
    assert steps(world.admin) == "Freeze round 1, which locks its rules."

    world.advance(round, State.CLOSED)

    assert steps(world.admin) == ""
