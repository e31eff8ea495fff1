from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from blindpanel.accounts import actions
from blindpanel.errors import BadInput
from blindpanel.models import Study, User
from blindpanel.studies.roles import Role
from panel.studies.members import remove_member
from restapi import tokens
from restapi.guards import TokenThrottle
from restapi.models import Reply, Token
from tests.restapi.api import Api, token_of
from tests.world import World, client_of, make_user


@pytest.fixture
def world(db):
    return World(loaded=False, raters=1)


def stored():
    return repr([*Token.objects.values(), *Reply.objects.values()])


def test_the_page_shows_a_token_once_and_revokes_it(world):
    browser, page = client_of(world.raters[0]), reverse("tokens", args=[world.study.pk])
    secret = browser.post(page, {"name": "My notebook", "days": 2}).context["secret"]
    api = Api(world.raters[0], token=secret)
    assert [member["role"] for member in api("get_study")["you"]] == ["rater"]
    assert secret[3:] not in stored() + browser.get(page).text

    token = Token.objects.get()
    revoke = reverse("revoke-token", args=[world.study.pk, token.pk])
    assert client_of(world.admin).post(revoke).status_code == 404
    browser.post(revoke)
    api.refused(401, "get_study")
    trail = world.study.audit_trail.filter(action__startswith="token")
    assert [(entry.action, entry.data["token"]) for entry in trail] == [
        ("token.created", token.pk),
        ("token.revoked", token.pk),
    ]


def expire(world, operator):
    Token.objects.update(expires_at=timezone.now())


def remove_and_invite_again(world, operator):
    remove_member(world.admin, world.analyst.members[0].pk)
    world.join("Ann", Role.ANALYST)


def remove(world, operator):
    remove_member(world.admin, world.analyst.members[0].pk)


def reset(world, operator):
    actions.reset(operator, world.analyst.user.pk, password=False, second_factor=True)


def disable_in_the_database(world, operator):
    User.objects.filter(pk=world.analyst.user.pk).update(is_active=False)


def disable_and_enable(world, operator):
    for is_active in (False, True):
        actions.change_account(
            operator, world.analyst.user.pk, is_active=is_active, is_operator=False, may_start_studies=False
        )


def change_password(world, operator):
    actions.change_password(world.analyst.user, "quite another invented phrase")


@pytest.mark.parametrize(
    "event",
    [expire, remove, remove_and_invite_again, reset, disable_in_the_database, disable_and_enable, change_password],
)
def test_a_token_dies(world, event):
    api = Api(world.analyst)
    api("get_study")
    event(world, make_user("Olga", is_operator=True))
    api.refused(401, "get_study")


def test_only_the_header_authenticates(world):
    address, secret = Api(world.admin).address("get_study"), token_of(world.admin)
    for response in (client_of(world.admin).get(address), Api().client.get(address, {"token": secret})):
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_session_that_awaits_its_second_factor_does_not_get_in_the_way(world, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    api = Api(world.raters[0])
    api.client.force_login(world.admin.user)
    assert api("get_study")["you"][0]["role"] == "rater"


def test_a_member_has_a_limited_number(world):
    for _ in range(tokens.MAX_TOKENS):
        token_of(world.admin)
    with pytest.raises(BadInput, match="Revoke one"):
        token_of(world.admin)


def test_a_new_study_comes_with_its_own_token_that_lasts_no_longer(world):
    api = Api(world.admin)
    started = api("start_study", {"name": "Second"})
    assert api("start_study", {"name": "Second"}) == started
    assert started["token"][3:] not in stored()

    second = Api(token=started["token"], study_id=started["study"]["id"])
    assert second.all("list_tokens")[0]["expires_at"] == api.all("list_tokens")[0]["expires_at"]
    api.refused(404, "get_study", study_id=started["study"]["id"])
    second.refused(404, "get_study", study_id=world.study.pk)
    Api(world.join("Abe", Role.ADMIN)).refused(403, "start_study", {"name": "Third"})
    assert Study.objects.count() == 2


def test_processes_share_an_allowance_and_seldom_write(world, settings, monkeypatch):
    settings.API_RATE, now = 40, timezone.now().replace(second=15) + timedelta(minutes=1)
    api, other = Api(world.admin), Api(world.auditor)
    monkeypatch.setattr(timezone, "now", lambda: now)
    with CaptureQueriesContext(connection) as queries:
        for _ in range(2):
            # A process of its own has nothing left from the last.
            monkeypatch.setattr(TokenThrottle, "_left", {})
            assert {api.send("get_study").status_code for _ in range(20)} == {200}
        writes = sum(query["sql"].startswith("UPDATE") for query in queries.captured_queries)
    assert writes == 2
    monkeypatch.setattr(TokenThrottle, "_left", {})
    refusal = api.send("get_study")
    assert (refusal.status_code, refusal["Retry-After"], list(refusal.json())) == (429, "45", ["detail"])
    other("get_study")
    now += timedelta(seconds=45)
    api("get_study")
