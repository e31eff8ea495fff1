import time

import pytest
from django.test import Client

from blindpanel.web import rates
from tests.world import client_of


@pytest.fixture(autouse=True)
def now(settings, monkeypatch):
    """Three pages a minute, and a clock that stands at a quarter past one."""
    settings.PAGE_RATE = 3
    clock = [time.time() // 60 * 60 + 15]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    return clock


def statuses(client, count, path="/"):
    return [client.get(path).status_code for _ in range(count)]


def test_an_account_has_one_allowance_in_all_its_browsers_and_a_new_one_each_minute(team, now):
    first, second = client_of(team.admin), client_of(team.admin)
    assert statuses(first, 2) + statuses(second, 2) + statuses(first, 1) == [200, 200, 200, 429, 429]
    refused = first.get("/")
    assert ("Too many requests" in refused.text, refused["Retry-After"]) == (True, "45")
    assert statuses(client_of(team.raters[0]), 1) == [200]
    now[0] += 45
    assert statuses(first, 1) == [200]


def test_a_flood_stops_its_own_address_and_nobody_who_is_signed_in_there(team, django_assert_num_queries):
    assert statuses(Client(), 4, "/sign-in/") == [200, 200, 200, 429]
    with django_assert_num_queries(0):
        assert Client().post("/sign-in/", {"csrfmiddlewaretoken": "a" * 64}).status_code == 429
    assert statuses(Client(HTTP_COOKIE="sessionid=invented"), 1) == [429]
    assert statuses(client_of(team.raters[0]), 3) == [200] * 3
    assert statuses(Client(REMOTE_ADDR="192.0.2.7"), 1, "/sign-in/") == [200]
    assert "192.0.2.7" not in repr(vars(rates._this_minute()))


def test_a_machine_gains_nothing_by_changing_its_ipv6_address(db):
    found = [Client(REMOTE_ADDR=f"2001:db8::{number}").get("/sign-in/").status_code for number in range(4)]
    assert found == [200, 200, 200, 429]


def test_wrong_tokens_count_against_their_address(db):
    client = Client(headers={"Authorization": "Bearer bp_wrong"})
    assert statuses(client, 4, "/api/v1/studies/") == [401, 401, 401, 429]
