import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from blindpanel.errors import BadInput, Forbidden, WrongState
from blindpanel.models import Parcel
from blindpanel.studies import membership
from blindpanel.studies.access import actor_in
from blindpanel.studies.roles import Role
from deidentify import decoding
from panel.models import State
from panel.rounds import documents
from panel.studies.decoding import request_decode
from panel.studies.members import remove_member
from tests.deidentify.snapshots import back_up, opened
from tests.world import full_name, personal_id

REASON = "Counsel wants to speak to Ottoline."


def ask(world):
    """Person 0 is flagged in every round."""
    world.usual_round(State.CLOSED)
    (code,) = world.key.codes([personal_id(0)])
    request_decode(world.admin, codes=[code.lower(), code], reason=REASON)
    return code


def approved(world):
    ask(world)
    return decoding.approve(world.custodian, 1, world.key)


def test_an_approved_request_is_shown_once_and_every_step_is_audited(world):
    code = ask(world)
    assert decoding.waiting_requests(world.study) == 1
    assert decoding.reason_of(world.custodian, 1, world.key) == REASON
    ticket = decoding.approve(world.custodian, 1, world.key)

    shown = decoding.show(world.admin, 1, ticket=f" {ticket[:40]}\n{ticket[40:]} ")

    assert shown == [decoding.Identity(code, personal_id(0), full_name(0))]
    with pytest.raises(WrongState, match="already been shown"):
        decoding.show(world.admin, 1, ticket=ticket)
    assert not Parcel.objects.exists()
    assert decoding.waiting_requests(world.study) == 0
    entries = world.study.audit_trail.filter(action__startswith="decode.")
    assert list(entries.values_list("action", "actor__name", "data")) == [
        (f"decode.{step}", name, {"request": 1, "people": 1})
        for step, name in [("requested", "Ada"), ("approved", "Cy"), ("shown", "Ada")]
    ]
    (listed,) = decoding.requests_of(world.study)
    assert (listed.standing, listed.people) == ("shown", 1)
    assert (listed.requester.user.name, listed.decider.user.name) == ("Ada", "Cy")


def test_the_server_keeps_neither_reason_nor_identity_nor_ticket_readable(world):
    ticket = approved(world)
    stored = b"".join([*opened(world.study, back_up(world.study)).values(), Parcel.objects.get().sealed])
    for secret in ("Ottoline", "Zephyrine", personal_id(0), ticket[32:]):
        assert secret.encode() not in stored
        assert secret.encode().hex().encode() not in stored
    assert bytes.fromhex(ticket[32:]) not in stored


def test_a_code_in_a_blind_round_is_refused_like_one_that_was_never_drawn(world):
    closed = set(documents.draw_of(world.usual_round(State.CLOSED)).codes.values())
    world.add_tool("Lookout", shift=30)
    blind = set(documents.draw_of(world.round(tools=["Lookout"])).codes.values()) - closed
    messages = set()
    for code in (blind.pop(), "P" + "0" * 20, full_name(0)):
        with pytest.raises(BadInput) as refusal:
            request_decode(world.admin, codes=[code], reason=REASON)
        messages.add(str(refusal.value))
    assert len(messages) == 1


def test_a_request_needs_a_closed_round_a_reason_and_few_codes(world):
    with pytest.raises(WrongState, match="none yet"):
        request_decode(world.admin, codes=[], reason=REASON)
    codes = list(documents.draw_of(world.round(State.CLOSED, flagged=13, controls=13)).codes.values())
    for wanted, reason in [(codes, REASON), ([], REASON), (codes[:1], " ")]:
        with pytest.raises(BadInput):
            request_decode(world.admin, codes=wanted, reason=reason)
    for actor in (world.custodian, world.analyst, world.auditor, world.raters[0]):
        with pytest.raises(Forbidden):
            request_decode(actor, codes=codes[:1], reason=REASON)


def test_an_admin_who_is_also_custodian_cannot_decide_their_own_request(world):
    ask(world)
    membership.become_custodian(world.admin)
    for decide in (decoding.approve, decoding.decline):
        with pytest.raises(Forbidden, match="own request"):
            decide(world.admin, 1, world.key)


def test_only_the_requester_is_shown_and_a_wrong_ticket_spends_nothing(world):
    ticket = approved(world)
    for actor in (world.join("Abe", Role.ADMIN), world.custodian, world.auditor):
        with pytest.raises(Forbidden):
            decoding.show(actor, 1, ticket=ticket)
    for wrong in ("", ticket[:-2], ticket[:32] + "0" * 64, "no ticket at all"):
        with pytest.raises(BadInput, match="ticket"):
            decoding.show(world.admin, 1, ticket=wrong)
    assert decoding.show(world.admin, 1, ticket=ticket)


def test_a_ticket_opens_only_its_own_request(world):
    ticket = approved(world)
    request_decode(world.admin, codes=world.key.codes([personal_id(1)]), reason=REASON)
    decoding.approve(world.custodian, 2, world.key)
    with pytest.raises(BadInput):
        decoding.show(world.admin, 2, ticket=ticket)


def test_a_declined_request_stays_declined(world):
    ask(world)
    decoding.decline(world.custodian, 1, world.key)
    with pytest.raises(WrongState, match="declined"):
        decoding.approve(world.custodian, 1, world.key)


def test_withdrawing_spoils_the_ticket(world):
    ticket = approved(world)
    decoding.withdraw(world.admin, 1)
    with pytest.raises(WrongState, match="withdrawn"):
        decoding.show(world.admin, 1, ticket=ticket)
    assert json.loads(opened(world.study, back_up(world.study))["decode/1"])["lock"] == ""


def test_approvals_and_requests_expire(world, later):
    ticket = approved(world)
    request_decode(world.admin, codes=world.key.codes([personal_id(1)]), reason=REASON)
    later(hours=decoding.APPROVAL_HOURS)
    with pytest.raises(WrongState, match="expired"):
        decoding.show(world.admin, 1, ticket=ticket)
    assert decoding.waiting_requests(world.study) == 1
    later(days=decoding.REQUEST_DAYS)
    with pytest.raises(WrongState, match="expired"):
        decoding.approve(world.custodian, 2, world.key)


def test_a_request_lapses_when_its_admin_is_removed(world):
    ask(world)
    remove_member(world.join("Abe", Role.ADMIN), world.admin.members[0].pk)
    assert decoding.waiting_requests(world.study) == 0


def test_of_several_showings_at_once_exactly_one_succeeds(committed):
    ticket, start = approved(committed), Barrier(4)

    def race(_):
        actor = actor_in(committed.admin.user, committed.study.pk)
        start.wait()
        try:
            return len(decoding.show(actor, 1, ticket=ticket))
        except WrongState:
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(race, range(4))) == [0, 0, 0, 1]
    assert committed.study.audit_trail.filter(action="decode.shown").count() == 1
