import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse

from blindpanel.accounts.actions import first_account_token
from tests.blindpanel.signing import CHOSEN, browser, fill, pair_app, submit


@pytest.fixture
def https(settings):
    """The session's and CSRF cookies are tried on a real server, in `test_nginx`."""
    settings.COOKIE_PREFIX = "__Host-"
    settings.SESSION_COOKIE_SECURE = True


def test_over_https_every_cookie_is_secure_and_bound_to_the_host(db, https, second_factor, settings):
    client = browser()
    link = reverse("first-account", args=[first_account_token()])
    pair_app(client, fill(client, link, name="Opal", email="opal@example.org", **CHOSEN))
    page = client.get(reverse("start-study"))
    Session.objects.all().delete()
    assert "What you typed is kept" in submit(client, page, name="Typed too late").text

    names = client.cookies.keys() - {settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME}
    assert {name.split("-")[1] for name in names} == {"known", "link", "messages", "pairing", "spare", "unsent"}
    for name in names:
        cookie = client.cookies[name]
        assert name.startswith("__Host-")
        assert (cookie["secure"], cookie["path"], cookie["domain"]) == (True, "/", "")
