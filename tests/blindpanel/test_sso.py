import time
from urllib.parse import urlsplit

import pytest
import requests
from django.urls import reverse

from blindpanel.accounts import actions
from blindpanel.models import User
from blindpanel.studies import membership
from tests.blindpanel.provider import running_provider, use_provider
from tests.blindpanel.signing import browser, is_in, pair_app, sign_in, submit, where
from tests.world import PASSWORD, make_user

START = reverse("sso")


@pytest.fixture(scope="module")
def issuer():
    with running_provider() as issuer:
        yield issuer


@pytest.fixture
def sso(issuer, settings, db):
    """Sign in at the provider as someone with these claims, and come back."""
    use_provider(settings, issuer)

    def go(client, email, subject="s-1", back_in=None, action="", **claims):
        requests.put(f"{issuer}/users/{subject}", json={"email": email, "name": "Newt", **claims}).raise_for_status()
        at_provider = client.get(START).url
        assert "code_challenge_method=S256" in at_provider
        answer = requests.post(at_provider, {"sub": subject, "action": action}, allow_redirects=False)
        back = urlsplit(answer.headers["Location"])
        return (back_in or client).get(f"{back.path}?{back.query}", follow=True)

    return go


def opened_invitation(team, email):
    client = browser()
    page = client.get(reverse("invitation", args=[membership.invite(team.admin, email=email, role="auditor")]))
    assert "Continue with Invented ID" in client.get(page.url).text
    return client


def test_an_invited_person_joins_without_a_password_and_still_needs_the_second_factor(sso, team, second_factor):
    client = opened_invitation(team, "new@example.org")
    _, codes = pair_app(client, sso(client, "New@example.org", email_verified=True))
    user = team.study.members.get(role="auditor").user
    assert (user.name, user.email, user.has_usable_password()) == ("Newt", "new@example.org", False)
    client = browser()
    page = sso(client, "renamed@example.org")
    assert not is_in(client)
    submit(client, page, code=codes[0])
    assert is_in(client)


def test_no_app_is_asked_for_where_the_provider_has_a_second_factor(sso, team, second_factor, settings):
    settings.SSO_SECOND_FACTOR = True
    page = sso(opened_invitation(team, "new@example.org"), "new@example.org", amr=["mfa"])
    assert where(page) == team.study.get_absolute_url()
    assert where(sso(browser(), "new@example.org", amr=["mfa"])) == "/"


def test_a_password_alone_does_not_open_an_account_that_relies_on_the_provider(sso, second_factor, settings):
    settings.SSO_SECOND_FACTOR = True
    ada, client = make_user("Ada"), browser()
    assert where(submit(client, sso(client, ada.email), email=ada.email, password=PASSWORD)) == reverse("second-factor")
    assert where(sso(browser(), ada.email, amr=["mfa"])) == "/"
    assert sign_in(browser(), ada).status_code == 403


def test_without_a_link_the_provider_makes_no_account(sso, team):
    membership.invite(team.admin, email="new@example.org", role="auditor")
    assert sso(browser(), "new@example.org").status_code == 403
    assert not User.objects.filter(name="Newt").exists()


@pytest.mark.parametrize(("email", "verified"), [("other@example.org", True), ("new@example.org", False)])
def test_an_invitation_is_for_its_own_verified_address(sso, team, email, verified):
    assert sso(opened_invitation(team, "new@example.org"), email, email_verified=verified).status_code == 403
    assert not User.objects.filter(name="Newt").exists()


def test_an_existing_account_is_linked_only_with_its_own_password(sso):
    ada, client = make_user("Ada"), browser()
    for _ in range(2):
        page = sso(client, ada.email)
        assert (where(page), is_in(client)) == (reverse("account_login"), False)
    assert "is now linked" in submit(client, page, email=ada.email, password=PASSWORD).text
    assert where(sso(browser(), ada.email)) == "/"
    assert where(sso(browser(), ada.email, subject="s-2")) == reverse("account_login")


def test_an_identity_that_was_left_waiting_in_a_browser_is_not_linked_later(sso, monkeypatch):
    ada, client = make_user("Ada"), browser()
    sso(client, ada.email)
    later = time.time() + 6 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    sign_in(client, ada)
    assert is_in(client)
    assert not User.objects.exclude(sso_identity="").exists()


def test_an_identity_is_not_linked_to_whoever_signs_in_next(sso):
    ada, bea, client = make_user("Ada"), make_user("Bea"), browser()
    sso(client, ada.email)
    sign_in(client, bea)
    assert not User.objects.exclude(sso_identity="").exists()


def test_another_identity_with_the_same_address_does_not_get_in(sso, team):
    sso(opened_invitation(team, "new@example.org"), "new@example.org")
    assert sso(browser(), "new@example.org", subject="s-2").status_code == 403


def test_a_reset_shuts_single_sign_on_until_its_link_is_used(sso, team):
    sso(opened_invitation(team, "new@example.org"), "new@example.org")
    token = actions.reset(None, User.objects.get(name="Newt").pk, password=True, second_factor=False)
    client = browser()
    assert sso(client, "new@example.org").status_code == 403
    client.get(reverse("account-link", args=[token]))
    assert where(sso(client, "new@example.org")) == "/"


def test_a_disabled_account_stays_out(sso, team):
    sso(opened_invitation(team, "new@example.org"), "new@example.org")
    User.objects.filter(name="Newt").update(is_active=False)
    assert sso(browser(), "new@example.org").status_code == 403


def test_an_answer_that_is_refused_or_meant_for_another_browser_signs_nobody_in(sso, team):
    sso(opened_invitation(team, "new@example.org"), "new@example.org")
    other = browser()
    assert "began in another browser" in sso(browser(), "new@example.org", back_in=other).text
    assert "was cancelled" in sso(other, "new@example.org", action="deny").text
    assert not is_in(other)


def test_a_provider_that_does_not_answer_gets_a_clear_page(db, issuer, settings, client):
    use_provider(settings, f"{issuer}/nothing-here")
    assert client.get(START).status_code == 502
