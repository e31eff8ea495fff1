"""Changing how one signs in, and ending sign-ins. Both take all that signing in takes."""

import time

import pytest
from django.test import Client
from django.urls import reverse

from blindpanel.accounts import gate, spare_codes
from blindpanel.accounts.own_sessions import sign_ins_of
from tests.blindpanel.signing import (
    CHOSEN,
    NEW_PASSWORD,
    app_code,
    between,
    browser,
    confirm,
    fill,
    having_shown,
    is_in,
    pair_app,
    sign_in,
    submit,
    where,
)
from tests.world import PASSWORD, client_of, make_user

CONFIRM = reverse("confirm")
GUARDED = [reverse(name) for name in ("change-password", "second-factor", "spare-codes", "add-passkey", "end-sessions")]
GUARDED += [reverse("remove-passkey", args=[1]), reverse("end-sign-in", args=["any"])]
FIREFOX = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0"


def is_confirmed(client):
    return client.get(reverse("end-sessions")).status_code == 200


def gets_in(user, code):
    client = browser()
    submit(client, sign_in(client, user), code=code)
    return is_in(client)


def test_having_just_signed_in_changes_nothing(paired):
    client = Client()
    client.cookies = paired[0].cookies
    for url in GUARDED:
        assert {where(send(url, follow=True)) for send in (client.get, client.post)} == {CONFIRM}


def test_confirming_takes_both_factors_renews_the_session_and_lasts_ten_minutes(paired, monkeypatch):
    client, _, spares = paired
    before = client.session.session_key
    for password, code in [(PASSWORD, ""), ("", spares[0]), (PASSWORD, "123456"), ("a wrong one", spares[0])]:
        assert confirm(client, password, code=code).status_code == 400
        assert not is_confirmed(client)
    assert where(fill(client, reverse("spare-codes"), password=PASSWORD, code=spares[0])) == reverse("spare-codes")
    assert client.session.session_key != before
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert (is_in(client), is_confirmed(client)) == (True, False)


@pytest.mark.parametrize(("factor", "enough"), [(gate.PASSKEY, True), (gate.PROVIDER_BOTH, True), (gate.CODE, False)])
def test_what_stands_for_both_factors(ada, paired, factor, enough):
    assert is_confirmed(having_shown(ada, factor)) == enough


def test_single_sign_on_stands_for_the_password_and_a_code_must_follow(ada, paired):
    client = having_shown(ada, gate.PROVIDER)
    page = client.get(reverse("end-sessions"), follow=True)
    assert list(page.context["form"].fields) == ["code"]
    assert where(submit(client, page, code=paired[2][0])) == reverse("end-sessions")


def test_a_password_does_not_confirm_an_account_whose_second_factor_is_the_providers(ada, second_factor):
    client = having_shown(ada)
    assert confirm(client).status_code == 400
    assert not is_confirmed(client)


def test_changing_the_password_needs_the_old_one_and_ends_other_sign_ins(ada):
    here, elsewhere = having_shown(ada, gate.PASSKEY), client_of(ada)
    for typed in ({}, {"current_password": "a wrong one"}):
        assert fill(here, reverse("change-password"), **typed, **CHOSEN).status_code == 400
    assert is_in(elsewhere)
    fill(here, reverse("change-password"), current_password=PASSWORD, **CHOSEN)
    assert (is_in(here), is_in(elsewhere)) == (True, False)
    assert where(sign_in(browser(), ada, NEW_PASSWORD)) == "/"


def test_a_new_app_replaces_the_old_one_and_its_spare_codes(ada, paired):
    client, old_key, spares = paired
    key, new_spares = pair_app(client, fill(client, reverse("second-factor"), password=PASSWORD, code=spares[0]))
    codes = [app_code(old_key, 1), spares[1], app_code(key, 1), new_spares[0]]
    assert [gets_in(ada, code) for code in codes] == [False, False, True, True]


def test_new_spare_codes_replace_the_old(ada, paired):
    client, _, spares = paired
    confirm(client, code=spares[0])
    new_code = between(fill(client, reverse("spare-codes")).text, 'id="secret"><li>')
    assert [gets_in(ada, code) for code in (spares[1], new_code)] == [False, True]
    assert "You have 9 spare" in client.get(reverse("account")).text


def test_an_account_with_no_password_or_single_sign_on_gets_no_spare_codes(ada, paired):
    spare_codes.of(ada).delete()
    ada.set_unusable_password()
    ada.save()
    having_shown(ada, gate.PASSKEY).post(reverse("spare-codes"))
    assert not spare_codes.left(ada)


def test_a_user_lists_their_sign_ins_and_ends_one_or_all_others(ada):
    here, lost, third, bea = browser(), Client(HTTP_USER_AGENT=FIREFOX), browser(), browser()
    for client in (here, lost, third):
        sign_in(client, ada)
    sign_in(bea, make_user("Bea"))
    page = here.get(reverse("sign-ins"))
    assert len(page.context["sign_ins"]) == 3
    assert lost.session.session_key not in page.text
    [url] = [
        reverse("end-sign-in", args=[each.handle]) for each in sign_ins_of(ada) if each.browser == "Firefox on Windows"
    ]

    assert fill(bea, url, password=PASSWORD).status_code == 404
    submit(here, fill(here, url, password=PASSWORD))
    assert [is_in(client) for client in (here, lost, third)] == [True, False, True]
    assert len(fill(here, reverse("end-sessions")).context["sign_ins"]) == 1
    assert [is_in(client) for client in (here, third, bea)] == [True, False, True]


def test_a_sign_in_that_has_timed_out_is_not_listed(ada, monkeypatch):
    sign_in(browser(), ada)
    assert sign_ins_of(ada)
    later = time.time() + 31 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert not sign_ins_of(ada)
