from datetime import timedelta
from urllib.parse import quote, urlsplit

import pytest
from django.urls import reverse
from django.utils import timezone

from blindpanel.accounts import actions
from blindpanel.accounts.links import link_address
from blindpanel.models import Invitation, User
from blindpanel.studies import membership
from deidentify.roster import raters
from tests.blindpanel.signing import CHOSEN, app_code, between, browser, fill, is_in, open_link, pair_app, submit, where
from tests.world import PASSWORD, client_of, make_user


def invite(team, email):
    return reverse("invitation", args=[membership.invite(team.admin, email=email, role="rater", discipline="hr")])


def is_member(team, email):
    return team.study.members.filter(user__email=email).exists()


def test_the_first_account_is_an_operator_and_its_link_works_once(db, second_factor):
    client, link = browser(), reverse("first-account", args=[actions.first_account_token()])
    late = browser()
    late_page = late.get(link, follow=True)
    pair_app(client, fill(client, link, name="Opal", email="Opal@example.org", **CHOSEN))
    assert is_in(client)
    assert submit(late, late_page, name="Late", email="late@example.org", **CHOSEN).status_code == 404
    assert list(User.objects.values_list("email", "is_operator", "may_start_studies")) == [
        ("opal@example.org", True, True)
    ]


def test_a_stranger_cannot_make_the_first_account(db, client):
    assert actions.first_account_token() not in client.get("/", follow=True).text
    typed = {"name": "Stranger", "email": "stranger@example.org", **CHOSEN}
    assert client.post(reverse("first-account", args=["0" * 64]), typed, follow=True).status_code == 404
    assert not User.objects.exists()


@pytest.mark.parametrize("path", ["/admin/", "/accounts/signup/", "/accounts/password/reset/", "/accounts/email/"])
def test_there_is_no_sign_up_admin_or_change_of_address(operator, path):
    assert client_of(operator).get(path).status_code == 404


def test_an_invitation_makes_a_plain_account_and_works_once(team):
    client, link = browser(), invite(team, "New@example.org")
    page = fill(client, link, name="Newt", **CHOSEN)
    assert where(page) == team.study.get_absolute_url()
    user = User.objects.get(email="new@example.org")
    assert (user.name, user.is_operator, user.may_start_studies) == ("Newt", False, False)
    assert is_member(team, user.email)
    assert browser().get(link, follow=True).status_code == 404


@pytest.mark.parametrize("typed", [{"password": "short", "password_again": "short"}, CHOSEN | {"password_again": "x"}])
def test_a_refused_password_leaves_the_invitation_open(team, typed):
    link = invite(team, "new@example.org")
    assert fill(browser(), link, name="Newt", **typed).status_code == 400
    assert not User.objects.filter(name="Newt").exists()
    assert browser().get(link, follow=True).status_code == 200


def test_an_invitation_never_opens_an_existing_account(team, client):
    bea = make_user("Bea")
    client.post(invite(team, bea.email), {"name": "Impostor", **CHOSEN}, follow=True)
    bea.refresh_from_db()
    assert bea.check_password(PASSWORD)
    assert not is_in(client)
    assert not is_member(team, bea.email)


def test_an_existing_account_signs_in_and_accepts_without_the_token_being_stored(team):
    client, bea = browser(), make_user("Bea")
    link = invite(team, bea.email)
    page = client.get(link, follow=True)
    assert link not in page.text
    submit(client, page, email=bea.email, password="a wrong one")
    assert not is_member(team, bea.email)
    assert where(fill(client, link, email=bea.email, password=PASSWORD)) == team.study.get_absolute_url()
    assert is_member(team, bea.email)


def test_signing_in_elsewhere_does_not_accept_an_invitation_that_was_only_opened(team):
    client, bea = browser(), make_user("Bea")
    client.get(invite(team, bea.email))
    fill(client, reverse("account_login"), email=bea.email, password=PASSWORD)
    assert not is_member(team, bea.email)


def test_someone_else_who_is_signed_in_must_sign_out_first(team):
    client, link = client_of(team.admin), invite(team, "new@example.org")
    page = client.post(link, {"name": "Newt", **CHOSEN}, follow=True)
    assert not is_member(team, "new@example.org")
    assert "You will sign in as" in submit(client, page).text


def test_an_expired_invitation_says_so(team):
    link = invite(team, "new@example.org")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    page = browser().get(link, follow=True)
    assert page.status_code == 404
    assert "expired" in page.text


def test_a_new_rater_lands_on_the_briefing_of_their_open_round(world, second_factor):
    token = membership.invite(world.admin, email="new@example.org", role="rater", discipline="hr")
    client = browser()
    second_screen = fill(client, reverse("invitation", args=[token]), name="Newt", **CHOSEN)
    raters.check_raters(world.custodian, world.key)
    round = world.round()
    page = submit(client, second_screen, new_code=app_code(between(second_screen.text, 'id="key">')))
    assert where(page) == round.url("queue")


def test_a_links_token_is_in_no_address_that_the_server_is_asked_for(team):
    client, token = browser(), membership.invite(team.admin, email="new@example.org", role="auditor")
    link = "https://panel.example.org" + link_address("invitation", token)
    assert (urlsplit(link).path, urlsplit(link).query) == (reverse("open-link"), "")
    page = open_link(client, link)
    joined = submit(client, page, name="Newt", **CHOSEN)
    assert is_member(team, "new@example.org")
    assert token not in str([page.redirect_chain, joined.redirect_chain, page.text])


@pytest.mark.parametrize(
    ("pasted", "status"),
    [("Join at <{link}>.", 200), ("https://filter.example.org/?url={quoted}&n=1", 200), ("{cut}", 404), ("hello", 400)],
)
def test_a_link_is_pasted_clumsily(team, pasted, status):
    link = link_address("invitation", membership.invite(team.admin, email="new@example.org", role="auditor"))
    page = open_link(browser(), pasted.format(link=link, quoted=quote(link, safe=""), cut=link[:-3]))
    assert page.status_code == status


def test_a_form_does_not_act_on_a_link_that_was_opened_after_it(team):
    client = browser()
    first = client.get(invite(team, "first@example.org"), follow=True)
    client.get(invite(team, "second@example.org"))
    assert where(submit(client, first, name="Newt", **CHOSEN)) == reverse("open-link")
    assert not User.objects.filter(name="Newt").exists()


def test_a_password_alone_accepts_no_invitation(team, second_factor):
    bea = make_user("Bea")
    assert where(client_of(bea).post(invite(team, bea.email), follow=True)) == reverse("second-factor")
    assert not is_member(team, bea.email)
