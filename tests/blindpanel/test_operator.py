from datetime import timedelta
from io import StringIO
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from blindpanel.accounts import actions, gate
from blindpanel.accounts.models import Link, Site
from blindpanel.errors import Forbidden, WrongState
from blindpanel.models import AuditEntry, User
from blindpanel.ops import home
from blindpanel.studies import membership
from tests.blindpanel.signing import (
    CHOSEN,
    between,
    browser,
    confirm,
    fill,
    having_shown,
    is_in,
    open_link,
    pair_app,
    sign_in,
    submit,
    where,
)
from tests.world import client_of, make_user


def confirmed(operator):
    return having_shown(operator, gate.PASSWORD)


def link_on(page):
    """In the form that needs no script."""
    return "/" + urlsplit(between(page.text, 'id="secret">')).fragment + "/"


def reset_link(operator, user, **what):
    return reverse(
        "account-link", args=[actions.reset(operator, user.pk, **{"password": False, "second_factor": False} | what)]
    )


def test_only_operators_manage_accounts(team, operator):
    client = client_of(team.admin)
    assert client.get(reverse("accounts")).status_code == 403
    assert client.post(reverse("new-account"), {"email": "new@example.org"}).status_code == 403
    for name in ("change-account", "reset-account", "withdraw-account-link"):
        assert client.post(reverse(name, args=[operator.pk]), {"forgotten": "on"}).status_code == 403


def test_an_operators_open_browser_changes_no_account(ada, operator):
    urls = [reverse("new-account"), reverse("change-account", args=[ada.pk]), reverse("reset-account", args=[ada.pk])]
    for url in urls:
        page = client_of(operator).post(url, {"email": "new@example.org", "forgotten": "on"}, follow=True)
        assert where(page) == reverse("confirm")
    assert not Link.objects.exists()


def test_an_operator_sees_accounts_and_no_study(team, operator):
    client = client_of(operator)
    page = client.get(reverse("accounts"))
    assert team.admin.user.email in page.text
    assert team.study.name not in page.text
    assert client.get(team.study.get_absolute_url()).status_code == 404


def test_an_account_exists_only_once_its_link_is_used(operator):
    link = link_on(fill(confirmed(operator), reverse("new-account"), email="New@example.org", may_start_studies="on"))
    assert User.objects.count() == 1
    client = browser()
    fill(client, link, name="Newt", **CHOSEN)
    user = User.objects.get(email="new@example.org")
    assert (is_in(client), user.may_start_studies, user.is_operator) == (True, True, False)
    assert browser().get(link, follow=True).status_code == 404


def test_an_unused_link_dies_when_an_invitation_makes_the_account_and_lends_it_no_rights(team, operator):
    link = link_on(fill(confirmed(operator), reverse("new-account"), email="new@example.org", is_operator="on"))
    token = membership.invite(team.admin, email="new@example.org", role="auditor")
    fill(browser(), reverse("invitation", args=[token]), name="Newt", **CHOSEN)
    assert browser().get(link, follow=True).status_code == 404
    assert not User.objects.get(email="new@example.org").is_operator


def test_no_link_is_made_for_an_existing_account(team, operator):
    assert fill(confirmed(operator), reverse("new-account"), email=team.admin.user.email.upper()).status_code == 409
    assert not Link.objects.exists()


def test_a_link_can_be_withdrawn(operator):
    client = confirmed(operator)
    link = link_on(fill(client, reverse("new-account"), email="new@example.org"))
    fill(client, reverse("accounts"))
    assert browser().get(link, follow=True).status_code == 404


def test_a_reset_shows_in_each_of_the_members_studies_and_ends_their_sessions(team, operator):
    ada = team.admin.user
    second = membership.start_study(ada, name="Second").study
    membership.start_study(make_user("Bea", may_start_studies=True), name="Not hers")
    session, before = client_of(ada), ada.credentials_changed_at
    fill(confirmed(operator), reverse("reset-account", args=[ada.pk]), forgotten="on")
    entries = AuditEntry.objects.filter(action="account.reset")
    assert {entry.study for entry in entries} == {team.study, second}
    for entry in entries:
        assert (entry.actor, entry.data) == (operator, {"user": ada.pk, "password": True, "second_factor": False})
    assert not is_in(session)
    assert sign_in(browser(), ada).status_code == 400
    assert User.objects.get(pk=ada.pk).credentials_changed_at > before


def test_a_password_reset_does_not_get_round_the_second_factor(operator, second_factor):
    ada, client = make_user("Ada"), browser()
    _, codes = pair_app(client, sign_in(client, ada))
    client = browser()
    page = fill(client, reset_link(operator, ada, password=True), **CHOSEN)
    assert not is_in(client)
    assert where(submit(client, page, code=codes[0])) == "/"


def test_a_second_factor_reset_needs_both_the_link_and_the_password(operator, second_factor):
    ada, client = make_user("Ada"), browser()
    pair_app(client, sign_in(client, ada))
    link = reset_link(operator, ada, second_factor=True)
    assert not is_in(client)
    assert sign_in(client, ada).status_code == 403
    assert where(fill(client, link, **CHOSEN)) == reverse("account_login")
    pair_app(client, sign_in(client, ada))
    assert is_in(client)


def test_a_reset_link_is_replaced_by_the_next_and_expires(operator):
    ada = make_user("Ada")
    first, second = (reset_link(operator, ada, password=True) for _ in range(2))
    assert (browser().get(first, follow=True).status_code, browser().get(second, follow=True).status_code) == (404, 200)
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert browser().get(second, follow=True).status_code == 404


def test_a_request_under_way_cannot_undo_a_reset(operator):
    ada = make_user("Ada")
    reset_link(operator, ada, password=True)
    with pytest.raises(Forbidden):
        actions.change_password(ada, CHOSEN["password"])


def test_an_operator_cannot_shut_themselves_out(db):
    opal = make_user("Opal", is_operator=True)
    client, page = confirmed(opal), reverse("reset-account", args=[opal.pk])
    assert "you cannot reset yourself" in client.post(page, {"forgotten": "on"}).text
    with pytest.raises(WrongState):
        actions.reset(opal, opal.pk, password=True, second_factor=False)
    assert is_in(client)


def test_the_command_resets_with_the_same_trace(team, monkeypatch):
    monkeypatch.setattr(home, "require_site", lambda: None)
    printed, client = StringIO(), browser()
    Site.objects.create(address="http://localhost:8123")
    call_command("reset", team.admin.user.email, "--password", "--second-factor", stdout=printed)
    entry = team.study.audit_trail.last()
    assert (entry.action, entry.actor, entry.data["user"]) == ("account.reset", None, team.admin.user.pk)
    assert "Reset a member" in client_of(team.join("Aud", "auditor")).get(reverse("audit", args=[team.study.pk])).text
    assert "http://localhost:8123/join/#links/" in printed.getvalue()
    submit(client, open_link(client, printed.getvalue()), **CHOSEN)
    assert is_in(client)


def test_disabling_shuts_the_account_and_shows_in_its_studies(team, operator):
    ray = team.raters[0].user
    session, url = client_of(ray), reverse("change-account", args=[ray.pk])
    fill(confirmed(operator), url)
    assert sign_in(browser(), ray).status_code == 403
    assert team.study.audit_trail.last().action == "account.disabled"
    fill(confirmed(operator), url, is_active="on", may_start_studies="on", email="opal2@example.org")
    assert not is_in(session)
    assert "Start a study" in sign_in(browser(), ray).text


def test_the_last_operator_stays(operator):
    for typed in ({"is_active": "on"}, {"is_operator": "on"}):
        assert fill(confirmed(operator), reverse("change-account", args=[operator.pk]), **typed).status_code == 409


def test_an_operator_signs_everyone_else_out(team, operator):
    here, url = client_of(operator), reverse("end-all-sessions")
    others, before = [client_of(who) for who in (operator, team.admin, team.raters[0])], timezone.now()
    assert where(here.post(url, follow=True)) == reverse("confirm")
    assert all(map(is_in, others))
    confirm(here)
    fill(here, url)
    assert is_in(here)
    assert not any(map(is_in, others))
    assert not User.objects.filter(credentials_changed_at__lt=before).exists()
