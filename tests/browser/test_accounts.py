from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.urls import reverse

from blindpanel.accounts.actions import first_account_token
from blindpanel.studies import membership
from panel.rating import comments, queue, ratings
from panel.rounds import actions
from tests.blindpanel.provider import running_provider, use_provider
from tests.blindpanel.signing import NEW_PASSWORD, app_code
from tests.world import PASSWORD, World, make_user

CHOSEN = {"New password": NEW_PASSWORD, "The same again": NEW_PASSWORD}


def pair_app(person):
    """Return the spare codes."""
    assert person.page.get_by_alt_text("QR code").evaluate("picture => picture.naturalWidth") > 0
    person.look("second-factor").fill({"Six-digit code": app_code(person.page.inner_text("#key"))})
    codes = person.page.inner_text("#secret").split()
    person.press("Use this app")
    return codes


def link_shown(person):
    return urlsplit(person.page.inner_text("#secret"))._replace(scheme="", netloc="").geturl()


def test_from_an_empty_site_to_a_second_account_and_its_reset(tab, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    opal = tab().go("/").look("sign-in-no-account")
    opal.go(reverse("first-account", args=[first_account_token()])).look("first-account")
    opal.fill({"Your name": "Opal", "E-mail": "opal@example.org", **CHOSEN}).press("Make the account")
    codes = pair_app(opal)
    opal.press("Opal").look("account").press("Change password").look("confirm")
    opal.fill({"Password": NEW_PASSWORD, "Code": codes[1]}).press("Confirm").look("change-password").press("Cancel")
    opal.press("See your sign-ins").look("sign-ins").press("Back to your account")
    opal.press("Replace the app").look("replace-authenticator").press("Cancel")
    opal.press("Make new codes").look("new-spare-codes").press("Sign out").look("sign-in")
    opal.fill({"E-mail": "opal@example.org", "Password": "a wrong one"}).press("Sign in").look("sign-in-refused")
    opal.fill({"Password": NEW_PASSWORD}).press("Sign in").look("code").fill({"Code": codes[0]}).press("Sign in")

    opal.press("Accounts").press("Make an account").fill({"Password": NEW_PASSWORD, "Code": codes[2]})
    opal.press("Confirm").look("new-account")
    opal.fill({"E-mail": "newt@example.org"}).press("Make the link").look("account-link-shown")
    newt = tab().go(link_shown(opal)).look("account-link")
    assert "#" not in newt.page.url
    opal.press("Done").look("accounts")
    pair_app(newt.fill({"Your name": "Newt", **CHOSEN}).press("Continue"))
    assert "Your studies" in newt.text

    opal.press("Accounts").press("Change Newt").look("change-account").fill({"May start studies": True}).press("Save")
    opal.press("Reset Newt").look("reset").fill({"Reset the second factor": True}).press("Reset")
    newt.go(link_shown(opal)).look("reset-link").press("Continue")
    pair_app(newt.fill({"E-mail": "newt@example.org", "Password": NEW_PASSWORD}).press("Sign in"))
    assert "Start a study" in newt.text


def test_invitations_by_password_and_by_single_sign_on(tab, settings):
    team, bea = World(raters=0, auditor=False, loaded=False), make_user("Bea")

    def invitation(email):
        return reverse("invitation", args=[membership.invite(team.admin, email=email, role="rater", discipline="hr")])

    link = invitation(bea.email)
    person = tab(team.admin).go(link).look("invitation-for-another").press("Sign out and continue")
    person.look("invitation-sign-in").fill({"Password": PASSWORD})
    assert "You have joined" in person.press("Sign in and join").text

    with running_provider() as issuer:
        use_provider(settings, issuer)
        person = tab()
        # The provider's own page asks for a stylesheet from elsewhere.
        person.context.route(lambda url: urlsplit(url).hostname != "localhost", lambda route: route.abort())
        person.go("/").look("sign-in-sso").go(invitation("newt@example.org")).look("invitation")
        person.press("Continue with Invented ID").page.get_by_placeholder("sub").fill("newt@example.org")
        assert team.study.name in person.press("Authorize").text
    assert team.study.members.filter(user__email="newt@example.org").exists()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_raters_answer_and_comment_outlive_the_sign_in(tab, world, scripts):
    round, rater, comment = world.usual_round(), world.raters[0], "Worth a <second> look.\nAsk HR & legal."
    label = queue.resume_label(rater, queue.own_seat(rater, round.number))
    ray = tab(rater, java_script_enabled=scripts).go(round.url("rate", label))
    # axe is itself a script.
    look = ray.look if scripts else lambda name: ray
    ray.page.locator("[name=rating][value='7']").check(force=True)
    ray.page.locator("[name=of_interest][value=true]").check(force=True)
    ray.page.get_by_text("Add a comment").click()
    ray.page.fill("[name=comment]", comment)
    Session.objects.all().delete()

    assert "Not saved yet" in ray.press("Save and go on").text
    look("sign-in-unsaved").fill({"E-mail": rater.user.email, "Password": PASSWORD}).press("Sign in")
    assert "Ask HR & legal." in look("unsaved-form").text
    assert ratings.all_ratings(round) == []
    assert f"Saved {label}" in ray.press("Save it now").text

    [saved] = ratings.all_ratings(round)
    assert (saved.item, saved.answer.rating, saved.answer.of_interest) == (label, 7, True)
    assert "Nothing is waiting" in ray.go(reverse("unsent-form")).text
    look("nothing-unsaved")
    for other in world.raters[1:]:
        world.rate(round, other, world.answers(round))
    world.rate(round, rater, world.answers(round))
    actions.close_round(world.admin, round)
    assert [each.text for each in comments.open_comments(world.custodian, round, world.key)] == [comment]


def test_a_fault_is_explained_and_reloading_sends_the_form_again(tab, monkeypatch):
    def locked(*args, **kwargs):
        raise OperationalError

    ada = tab(make_user("Ada", may_start_studies=True)).go("/no-such-page/").look("not-found")
    with monkeypatch.context() as patch:
        patch.setattr(membership, "start_study", locked)
        ada.go(reverse("start-study")).fill({"Name": "Typed once"}).press("Start the study")
    assert "Not saved" in ada.look("cannot-store").text
    assert "Typed once" in ada.leave_by(ada.page.reload).text
