"""Passkeys, with Chromium's virtual authenticator."""

import json
from urllib.parse import parse_qsl

import pytest
from allauth.mfa.models import Authenticator
from django.urls import reverse

from blindpanel.accounts import actions, passkeys
from blindpanel.accounts.actions import first_account_token
from blindpanel.models import User
from blindpanel.studies import membership
from tests.blindpanel.signing import NEW_PASSWORD
from tests.world import World

CHOSEN = {"New password": NEW_PASSWORD, "The same again": NEW_PASSWORD}
DEVICE = {"protocol": "ctap2", "hasResidentKey": True, "hasUserVerification": True, "isUserVerified": True}


class Device:
    def __init__(self, person):
        self.cdp = person.context.new_cdp_session(person.page)
        self.cdp.send("WebAuthn.enable")
        self.id = self.plug_in()

    def plug_in(self):
        added = self.cdp.send("WebAuthn.addVirtualAuthenticator", {"options": DEVICE | {"transport": "internal"}})
        return {"authenticatorId": added["authenticatorId"]}

    def swap(self):
        self.cdp.send("WebAuthn.removeVirtualAuthenticator", self.id)
        self.id = self.plug_in()

    def stop_verifying(self):
        self.cdp.send("WebAuthn.setResponseOverrideBits", self.id | {"isBadUV": True})


@pytest.fixture
def team(transactional_db):
    return World(raters=0, auditor=False, loaded=False)


@pytest.fixture
def newt(tab, team, settings):
    """At the page behind a rater's invitation, on a device that can hold a passkey."""
    settings.SECOND_FACTOR_REQUIRED = True
    person = tab()
    person.device = Device(person)
    token = membership.invite(team.admin, email="newt@example.org", role="rater", discipline="hr")
    return person.go(reverse("invitation", args=[token]))


def join(newt):
    return newt.fill({"Your name": "Newt"}).press("Use a passkey")


def reset_link(**what):
    token = actions.reset(None, User.objects.get(name="Newt").pk, **{"password": False, "second_factor": False} | what)
    return reverse("account-link", args=[token])


def test_a_rater_joins_on_one_screen_signs_in_and_changes_devices(newt):
    assert "Your cases" in join(newt.look_everywhere("join")).text
    assert not {"API", "Plan", "Analyse"} & set(newt.text.split())
    newt.press("Sign out").look_everywhere("sign-in-passkey").press("Use a passkey")
    assert not {"API", "Plan", "Analyse"} & set(newt.text.split())

    newt.press("Newt").look_everywhere("account-passkey").press("Remove Passkey 1")
    newt.look("confirm-passkey").press("Use a passkey").press("Remove it")
    assert "Add another one first" in newt.look("remove-passkey").text
    newt.press("Cancel").press("Add a passkey").look_everywhere("add-passkey")
    newt.page.get_by_role("button", name="Add the passkey").click()
    newt.page.get_by_text("This device already has a passkey").wait_for()
    newt.device.swap()
    newt.fill({"A name for it": "Tablet"}).key("Enter").press("Remove Passkey 1").press("Remove it")
    assert "Your studies" in newt.press("Sign out").press("Use a passkey").text
    assert [str(each) for each in Authenticator.objects.all()] == ["Tablet"]


def test_a_device_that_does_not_verify_its_user_neither_joins_nor_signs_in(newt):
    newt.device.stop_verifying()
    assert passkeys.REFUSED in join(newt).text
    assert not User.objects.filter(name="Newt").exists()
    newt.device.swap()
    newt.press("Use a passkey").press("Sign out").device.stop_verifying()
    assert passkeys.REFUSED in newt.press("Use a passkey").text


def test_a_copy_of_a_passkey_that_has_fallen_behind_in_counting_is_refused(newt):
    join(newt).press("Sign out")
    cdp, device = newt.device.cdp, newt.device.id
    [copy] = cdp.send("WebAuthn.getCredentials", device)["credentials"]
    newt.press("Use a passkey").press("Sign out").device.swap()
    cdp.send("WebAuthn.addCredential", newt.device.id | {"credential": copy})
    assert "seems to have been copied" in newt.press("Use a passkey").text


def test_an_answer_works_once_and_only_in_its_own_browser(newt, tab):
    join(newt).press("Sign out")
    with newt.page.expect_request(lambda request: request.method == "POST") as sent:
        newt.press("Use a passkey")
    answer = dict(parse_qsl(sent.value.post_data))
    # Signing in renewed the browser's CSRF cookie, so put back the one that the challenge was made for.
    cookies = dict(pair.split("=", 1) for pair in sent.value.all_headers()["cookie"].split("; "))
    for csrf_cookie in (cookies["csrftoken"], "a" * 32):
        headers = {"Cookie": f"csrftoken={csrf_cookie}"}
        form = answer | {"csrfmiddlewaretoken": csrf_cookie}
        assert "open for too long" in tab().context.request.post("/sign-in/", form=form, headers=headers).text()
    assert json.loads(answer["passkey"])["response"]["signature"]


def test_resets_and_disabling(newt):
    join(newt)
    link = reset_link(password=True)
    assert "This account has been reset" in newt.go("/").press("Use a passkey").look("shut").text
    # The link alone must not get round the second factor.
    assert "Use a passkey" not in newt.go(link).text
    assert "Finish with your passkey" in newt.fill(CHOSEN).press("Continue").look_everywhere("finish").text
    assert "Your studies" in newt.press("Use a passkey").text

    link = reset_link(password=True, second_factor=True)
    assert "does not know that passkey" in newt.go("/").press("Use a passkey").text
    assert "Your studies" in newt.go(link).press("Use a passkey").text
    assert len(newt.device.cdp.send("WebAuthn.getCredentials", newt.device.id)["credentials"]) == 1

    User.objects.filter(name="Newt").update(is_active=False)
    assert "has disabled this account" in newt.go("/").press("Use a passkey").text


def test_a_password_can_be_followed_by_a_passkey_in_place_of_an_app(newt):
    newt.fill({"Your name": "Newt", **CHOSEN}).key("Enter").look_everywhere("second-step")
    assert "Your cases" in newt.press("Use a passkey").text
    newt.press("Newt").press("Make new codes").press("Use a passkey").press("Make them")
    spare = newt.page.inner_text("#secret").split()[0]
    newt.press("Sign out").fill({"E-mail": "newt@example.org", "Password": NEW_PASSWORD}).key("Enter")
    assert "Your studies" in newt.fill({"Code": spare}).key("Enter").text


def test_the_first_account_can_take_a_passkey(tab, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    opal = tab()
    Device(opal)
    opal.go(reverse("first-account", args=[first_account_token()])).look_everywhere("first-account")
    assert "Start a study" in opal.fill({"Your name": "Opal", "E-mail": "opal@example.org"}).press("Use a passkey").text
