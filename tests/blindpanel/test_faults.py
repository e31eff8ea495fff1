import errno
import logging
import re

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.urls import reverse

from blindpanel.ops.keyfolder import SITE_SECRET
from blindpanel.ops.logs import Formatter
from blindpanel.studies import membership
from tests.restapi.api import Api
from tests.world import client_of, make_user


@pytest.fixture
def failing(db, monkeypatch):
    """Post a form whose action raises this error."""

    def post(error):
        def fail(*args, **kwargs):
            raise error

        monkeypatch.setattr(membership, "start_study", fail)
        client = client_of(make_user("Ada", may_start_studies=True))
        client.raise_request_exception = False
        return client.post(reverse("start-study"), {"name": "Quexbury"})

    return post


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(Formatter())
    return lambda: caplog.text


@pytest.mark.parametrize("error", [OperationalError("database is locked"), OSError(errno.ENOSPC, "No space left")])
def test_a_full_disk_or_locked_database_is_never_a_success(failing, error):
    page = failing(error)
    assert page.status_code == 503
    assert "Not saved" in page.text


def test_a_database_that_takes_no_write_is_not_called_a_lock_out(db, client):
    def full(execute, sql, *args):
        if sql.startswith("INSERT"):
            raise OperationalError
        return execute(sql, *args)

    client.raise_request_exception = False
    with connection.execute_wrapper(full):
        page = client.post(reverse("account_login"), {"email": "ada@example.org", "password": "any"})
    assert page.status_code == 503


def test_a_fault_is_shown_and_logged_without_its_text(failing, log):
    page = failing(ValueError("Quexbury"))
    assert page.status_code == 500
    assert "status=500 page=start-study" in log()
    assert "ValueError" in log()
    assert "Quexbury" not in page.text + log()


def test_logs_hold_no_token_address_or_host(db, client, log):
    client.get(reverse("invitation", args=["Quexbury"]), follow=True)
    client.get("/Quexbury/")
    client.get("/", headers={"Host": "quexbury.invalid"})
    client.post(reverse("account_login"), {"email": "quexbury@example.org", "password": "Quexbury"})
    logging.getLogger("waitress").error("Exception while serving /invitations/Quexbury/")
    assert "status=404 page=at-link" in log()
    assert "password refused" in log()
    assert "quexbury" not in log().lower()


def test_a_line_says_who_asked_for_which_page_and_marks_their_address_without_giving_it(team, log):
    for address in ("192.0.2.77", "192.0.2.78", "192.0.2.77"):
        Client(REMOTE_ADDR=address).post(reverse("account_login"), {"email": "ada@example.org", "password": "wrong"})
    refused = rf"password refused: user={team.admin.user.pk} page=account_login account=None source=(\w+)"
    first, other, first_again = re.findall(refused, log())
    assert first == first_again != other
    assert "192.0.2" not in log()

    rater = team.raters[0]
    client_of(rater).get(reverse("accounts"))
    Api(rater).refused(403, "list_members")
    for page in ("accounts", "api-list_members"):
        assert f"status=403 page={page} account={rater.user.pk} source=" in log()


@pytest.mark.parametrize("path", ["/sign-in/", "/", "/no-such-page/", "/health/"])
def test_every_answer_carries_the_strict_headers(db, client, path):
    headers = client.get(path).headers
    assert headers["Cache-Control"] == "no-store"
    assert (headers["X-Content-Type-Options"], headers["Referrer-Policy"]) == ("nosniff", "same-origin")
    policy = headers["Content-Security-Policy"]
    assert {"default-src 'none'", "script-src 'self'", "style-src 'self'"} <= set(policy.split("; "))
    assert "unsafe" not in policy


def test_another_host_name_is_refused(db, client):
    page = client.get("/sign-in/", headers={"Host": "elsewhere.invalid"})
    assert page.status_code == 400
    assert "could not be read" in page.text


def test_health_needs_no_sign_in_and_notices_a_lost_key_folder(db, client, settings, key_folder):
    assert client.get("/health/").status_code == 503
    (key_folder / SITE_SECRET).write_text(settings.SECRET_KEY)
    assert client.get("/health/").json() == {"status": "ok"}
