"""Double clicks, reloads and Back, and what helps someone who has a secret to keep."""

import time

import pytest
from django.urls import reverse

from blindpanel.models import Study, User
from blindpanel.studies import membership
from blindpanel.web import repeats
from deidentify import decoding
from deidentify.keys import custody
from panel.models import State
from restapi.models import Token
from tests.blindpanel.signing import NEW_PASSWORD, app_code
from tests.world import PASSPHRASE, World, full_name, make_user, personal_id, roster_file

pytestmark = pytest.mark.usefixtures("slow_answers")


@pytest.fixture
def slow_answers(monkeypatch):
    """Each first answer is late, so that the second click surely drops it. Lists the addresses that were posted to."""
    posted, act, call = [], repeats.ActOnce._act, repeats.ActOnce.__call__

    def counted(self, request):
        if request.method == "POST":
            posted.append(request.path)
        return call(self, request)

    def late(self, form, reply):
        for _ in range(40):
            if posted.count(form.request.path) % 2:
                time.sleep(0.05)
        return act(self, form, reply)

    monkeypatch.setattr(repeats.ActOnce, "__call__", counted)
    monkeypatch.setattr(repeats.ActOnce, "_act", late)
    return posted


def double_click(person, name):
    button = person.page.get_by_role("button", name=name).first
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    return person.leave_by(lambda: person.page.mouse.dblclick(box["x"] + 9, box["y"] + 9, delay=150))


def secret(person):
    return person.page.inner_text("#secret")


@pytest.mark.parametrize("scripts", [True, False])
def test_creating_the_key_shows_its_one_recovery_code(tab, slow_answers, scripts):
    world = World(raters=0, loaded=False)
    cy = tab(world.custodian, java_script_enabled=scripts).go(reverse("create-key", args=[world.study.pk]))
    code = secret(double_click(cy.fill({"New passphrase": PASSPHRASE, "The same again": PASSPHRASE}), "Create the key"))
    assert len(slow_answers) == 2
    assert secret(cy.leave_by(cy.page.reload)) == code
    with cy.page.expect_download() as download:
        cy.page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text().split()[-1] == code
    assert "Names are unlocked" in cy.press("I have stored the code").text
    custody.recover(world.custodian, code=code, new_passphrase="another handful of invented words")


def test_joining_takes_two_screens_with_an_app(tab, slow_answers, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    world = World(raters=0, loaded=False)
    token = membership.invite(world.admin, email="newt@example.org", role="rater", discipline="hr")
    newt = tab().go(reverse("invitation", args=[token]))
    double_click(newt.fill({"Your name": "Newt", "New password": NEW_PASSWORD, "The same again": NEW_PASSWORD}), "Join")
    spare = secret(newt).split()[0]
    double_click(newt.fill({"Six-digit code": app_code(newt.page.inner_text("#key"))}), "Use this app")
    assert "Your cases" in newt.text
    assert len(slow_answers) == 4
    newt.press("Sign out").fill({"E-mail": "newt@example.org", "Password": NEW_PASSWORD})
    assert "Your studies" in double_click(double_click(newt, "Sign in").fill({"Code": spare}), "Sign in").text


def test_a_decode_loses_neither_ticket_nor_names(tab, world):
    world.usual_round(State.CLOSED)
    decoding.file_request(world.admin, codes=world.key.codes([personal_id(0)]), reason="Counsel asks.")
    page = reverse("decode", args=[world.study.pk, 1])
    cy = double_click(tab(world.custodian).go(page).fill({"Passphrase": PASSPHRASE}), "Continue")
    double_click(cy.fill({"Approve": True}), "Record the decision").look_everywhere("unlock-afresh")
    ticket = secret(double_click(cy.fill({"Passphrase": PASSPHRASE}), "Continue"))
    ada = double_click(tab(world.admin).go(page).fill({"Ticket": ticket}), "Show the people")
    assert full_name(0) in ada.text
    assert world.study.audit_trail.filter(action="decode.shown").count() == 1


def test_a_file_is_loaded_once(tab, world):
    cy = tab(world.custodian).go(reverse("load-roster", args=[world.study.pk]))
    double_click(cy.fill({"File": ("roster.csv", roster_file(61))}).press("Preview"), "Confirm and load")
    before = world.study.audit_trail.filter(action="roster.loaded").count()
    assert "is loaded" in double_click(cy.fill({"Passphrase": PASSPHRASE}), "Continue").text
    assert world.study.audit_trail.filter(action="roster.loaded").count() == before + 1


def test_back_with_other_values_acts_again_and_a_secret_can_be_copied(tab):
    ada = tab(make_user("Ada", may_start_studies=True), permissions=["clipboard-read", "clipboard-write"])
    double_click(ada.go(reverse("start-study")).fill({"Name": "One"}), "Start the study")
    ada.page.go_back()
    double_click(ada.fill({"Name": "Two"}), "Start the study")
    assert sorted(Study.objects.values_list("name", flat=True)) == ["One", "Two"]

    double_click(ada.press("API").fill({"What it is for": "A script"}), "Make a token").look_everywhere("secret")
    ada.page.get_by_role("button", name="Copy").click()
    ada.page.get_by_text("Copied.").wait_for()
    assert ada.page.evaluate("navigator.clipboard.readText()") == secret(ada)
    assert Token.objects.count() == 1


def test_members_fit_a_phone_and_times_are_the_readers_own(tab):
    world = World(loaded=False)
    membership.invite(world.admin, email="a.very.long.address.indeed@subsidiary.example.org", role="auditor")
    User.objects.filter(name="Ray").update(is_active=False)
    ada = tab(world.admin, timezone_id="Asia/Tokyo").go(reverse("members", args=[world.study.pk]))
    assert "Account disabled" in ada.look_everywhere("members").text
    in_utc = world.study.audit_trail.last().time
    assert f", {(in_utc.hour + 9) % 24:02}:{in_utc:%M:%S} JST" in ada.press("Audit trail").text
