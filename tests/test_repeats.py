"""A form that is sent twice acts once, and the second sending gets the first one's answer."""

import base64
import re
import threading
from contextlib import contextmanager
from copy import deepcopy
from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from blindpanel.accounts import gate
from blindpanel.accounts.models import FormReply
from blindpanel.models import Study
from blindpanel.studies import membership
from blindpanel.web import repeats
from deidentify.models import Attempts
from panel.models import State
from panel.rounds import documents
from restapi import tokens
from restapi.models import Token
from tests.blindpanel.signing import having_shown
from tests.forms import hidden_fields, post_forms
from tests.test_access import ROUTES
from tests.test_faults import at_once
from tests.world import PASSPHRASE, PASSWORD, World, client_of, make_user, roster_file, unlock

# These are spared the mechanism. Each is safe to run twice, which its own tests show.
REPEATABLE = {"sign-out", "rate", "undo", "resume", "practice", "material-piece"}
NEW = "another handful of invented words"
TYPED = {
    "passphrase": PASSPHRASE,
    "new_passphrase": NEW,
    "again": NEW,
    "current_password": PASSWORD,
    "password": NEW,
    "password_again": NEW,
    "study_name": "Invented study",
}
BY_TYPE = {"email": "someone.new@example.org", "date": "2999-01-01", "number": "5", "checkbox": "on"}


def addresses(world, round=None):
    """Every page's address, by name."""
    membership.invite(world.admin, email="new@example.org", role="auditor")
    drawn = round and round.state not in (State.DRAFT, State.FROZEN)
    values = {
        "study_id": world.study.pk,
        "label": documents.draw_of(round).items[0].label if drawn else "BB-100",
        "tool_id": world.tool.pk,
        "member_id": world.analyst.members[0].pk,
        "user_id": world.analyst.user.pk,
        "invitation_id": world.study.invitations.get().pk,
        "name": "roc",
        "taken_at": "freeze",
    }
    return {name: reverse(name, kwargs={part: values.get(part, 1) for part in parts}) for name, parts in ROUTES.items()}


def filled(form):
    values = dict(form.hidden)
    for control in form.controls:
        name, kind = control["name"], control.get("type")
        if kind == "file":
            values[name] = SimpleUploadedFile("people.csv", roster_file(60))
        elif name in TYPED or "required" in control or "checked" in control or kind not in ("checkbox", "radio"):
            suggested = BY_TYPE.get(kind, "Some invented words") if "required" in control else ""
            values.setdefault(name, TYPED.get(name) or control.get("value") or suggested)
    return values


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def twin(client):
    """The same browser, whose cookies the answer does not reach."""
    other = Client(enforce_csrf_checks=client.handler.enforce_csrf_checks)
    other.cookies = deepcopy(client.cookies)
    return other


def send_twice(client, action, values):
    """As in a double click, the first answer never reaches the browser. The second may only look it up."""
    first = twin(client).post(action, deepcopy(values))
    with CaptureQueriesContext(connection) as queries:
        second = client.post(action, deepcopy(values))
    assert [query["sql"][:6] for query in queries] == ["SELECT"], action
    for part in ("status_code", "content", "cookies"):
        assert getattr(second, part) == getattr(first, part), action
    assert second.get("Location") == first.get("Location")
    return second


def token_form(world, client):
    page = reverse("tokens", args=[world.study.pk])
    return page, hidden_fields(client.get(page)) | {"name": "A script", "days": 30}


def secret_in(response):
    return re.search(r'id="secret">([^<]+)', response.text)[1]


def age(**by):
    FormReply.objects.update(answered_at=F("answered_at") - timedelta(**by))


def test_no_address_lets_a_repeat_through_unless_it_is_listed(world):
    client, spared = client_of(world.admin), set()
    for name, address in addresses(world).items():
        if hasattr(resolve(address).func, "repeatable"):
            spared.add(name)
            continue
        with rolled_back():
            send_twice(twin(client), address, {repeats.TOKEN: "a" * 64})
    assert spared <= REPEATABLE


@pytest.mark.parametrize(
    ("state", "must_succeed"),
    [
        (State.DRAFT, {"start-study", "tokens", "invite", "new-account", "replace-recovery-code", "change-password"}),
        (State.DRAWN, {"prepare", "worklist", "lock-key", "load-roster"}),
        (State.OPEN, {"close", "abandon", "deadline"}),
    ],
)
def test_every_form_on_every_page_acts_once(world, state, must_succeed):
    world.admin.user.is_operator = True
    world.admin.user.save()
    pages, tried, succeeded = addresses(world, world.round(state)), set(), set()
    if state != State.DRAFT:
        pages = {name: address for name, address in pages.items() if "/rounds/" in address or name in must_succeed}
    for client in (having_shown(world.admin, gate.PASSKEY), unlock(client_of(world.custodian), world.study)):
        for address in pages.values():
            page = twin(client).get(address)
            is_page = page.status_code == 200 and page["Content-Type"].startswith("text/html")
            for form in post_forms(page) if is_page else []:
                match = resolve(form.action.partition("?")[0].partition("#")[0])
                if match.url_name in tried | REPEATABLE:
                    continue
                tried.add(match.url_name)
                sender = twin(client)
                sender.cookies.update(page.cookies)
                with rolled_back():
                    if send_twice(sender, form.action, filled(form)).status_code < 400:
                        succeeded.add(match.url_name)
    assert must_succeed <= succeeded


def test_a_double_click_on_join_signs_the_new_member_in(world):
    link = reverse("invitation", args=[membership.invite(world.admin, email="new@example.org", role="auditor")])
    client = Client(enforce_csrf_checks=True)
    page = client.get(link).url
    send_twice(client, page, filled(post_forms(client.get(page))[-1]))
    assert client.get(world.study.get_absolute_url()).status_code == 200


def test_other_values_from_the_same_page_act_and_so_do_the_first_ones_after_them(world):
    client = client_of(world.admin)
    page, form = token_form(world, client)
    for name in ("One", "Two", "One", "One"):
        client.post(page, form | {"name": name})
    assert list(Token.objects.values_list("name", flat=True)) == ["One", "Two", "One"]


def test_another_file_from_the_same_page_is_read(world):
    client, page = client_of(world.custodian), reverse("load-roster", args=[world.study.pk])
    form = hidden_fields(client.get(page))
    for people in (41, 43):
        assert (
            f">{people}<" in client.post(page, form | {"file": SimpleUploadedFile("a.csv", roster_file(people))}).text
        )


def test_a_double_click_counts_one_wrong_passphrase_and_a_later_try_another(world):
    client, page = client_of(world.custodian), reverse("unlock-key", args=[world.study.pk])
    form = hidden_fields(client.get(page)) | {"passphrase": "a wrong guess"}
    send_twice(client, page, form)
    assert Attempts.objects.get().count == 1
    age(seconds=6)
    client.post(page, form)
    assert Attempts.objects.get().count == 2


def test_what_is_stored_holds_neither_the_answer_nor_its_key(world):
    client = client_of(world.admin)
    page, form = token_form(world, client)
    secret = secret_in(client.post(page, form))
    (row,) = FormReply.objects.values()
    stored = bytes(row.pop("sealed")) + repr(row).encode()
    for readable in (secret, form[repeats.TOKEN][0], base64.b64encode(b"<!doctype").decode(), "text/html"):
        assert readable.encode() not in stored
    # The page's token is not enough, without all that was typed.
    guess = {repeats.TOKEN: form[repeats.TOKEN], repeats.ASKING_AFTER: row["request"]}
    assert secret not in client.post(page, guess).text


@pytest.mark.parametrize("since", ["sign-out", "ten minutes"])
def test_a_later_reload_shows_no_secret_and_makes_no_second_one(world, since):
    client = client_of(world.admin)
    page, form = token_form(world, client)
    secret = secret_in(client.post(page, form))
    assert secret_in(client.post(page, form)) == secret
    if since == "sign-out":
        client.post(reverse("sign-out"))
    else:
        age(minutes=10)
        repeats.sweep()
        assert not FormReply.objects.get().sealed
    assert "Already sent" in client.post(page, form).text
    assert Token.objects.count() == 1


def test_a_large_download_is_not_kept(world, monkeypatch):
    monkeypatch.setattr(repeats, "LARGEST_ANSWER", 100)
    client, page = unlock(client_of(world.custodian), world.study), world.round(State.DRAWN).url("worklist")
    form = hidden_fields(client.get(page))
    assert client.post(page, form).content == client.post(page, form).content
    assert not FormReply.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_four_at_once_act_once():
    client, page = client_of(make_user("Ada", may_start_studies=True)), reverse("start-study")
    form = hidden_fields(client.get(page)) | {"name": "Invented study"}
    answers = at_once(*(partial(twin(client).post, page, form) for _ in range(4)))
    assert {answer["Location"] for answer in answers} == {answers[0]["Location"]}
    assert Study.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_repeat_of_a_slow_request_frees_its_thread_and_gets_the_answer_later(monkeypatch):
    world = World(loaded=False)
    client = client_of(world.admin)
    page, form = token_form(world, client)
    began, go_on, create = threading.Event(), threading.Event(), tokens.create_token

    def slowly(*args, **kwargs):
        began.set()
        go_on.wait(30)
        return create(*args, **kwargs)

    def impatiently():
        began.wait(30)
        waiting = client.post(page, form)
        go_on.set()
        return waiting

    monkeypatch.setattr(tokens, "create_token", slowly)
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0.2)
    first, waiting = at_once(partial(twin(client).post, page, form), impatiently)
    assert "Still working" in waiting.text
    assert secret_in(client.post(page, hidden_fields(waiting))) == secret_in(first)
