"""Guessing is bounded, and a stranger's guesses keep nobody out."""

from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.test import Client
from django.urls import reverse

from blindpanel.accounts import actions, checks, tries
from blindpanel.accounts.models import Tries
from blindpanel.errors import Problem
from blindpanel.ops import home
from deidentify.keys import custody
from tests.blindpanel.signing import (
    NEW_PASSWORD,
    app_code,
    browser,
    confirm,
    fill,
    is_in,
    pair_app,
    sign_in,
    submit,
    where,
)
from tests.world import PASSWORD, client_of, make_user

TOO_MANY = "Too many wrong tries"


def guess(user, times=5, **typed):
    """Each time from another address."""
    typed = {"email": user.email, "password": "not the password"} | typed
    for number in range(times):
        page = Client(REMOTE_ADDR=f"192.0.2.{number}").post(reverse("account_login"), typed)
    return page


def wait_out_the_window():
    Tries.objects.update(expires_at=F("expires_at") - timedelta(minutes=15))


def cached():
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM sign_in_attempts")
        return [key for (key,) in cursor.fetchall()]


def test_after_five_wrong_passwords_from_anywhere_a_password_alone_gets_no_answer(ada):
    assert TOO_MANY not in guess(ada).text
    assert TOO_MANY in guess(ada, 1).text
    assert TOO_MANY in sign_in(browser(), ada).text
    assert where(sign_in(browser(), make_user("Bea"))) == "/"
    wait_out_the_window()
    assert where(sign_in(browser(), ada)) == "/"


def test_the_owners_sign_ins_neither_count_nor_give_a_guesser_fresh_tries(ada):
    guess(ada, 4)
    assert all(where(sign_in(browser(), ada)) == "/" for _ in range(6))
    assert TOO_MANY in guess(ada, 2).text


def test_whatever_a_stranger_tries_the_owner_gets_in_with_password_and_code(ada, paired):
    _, key, spares = paired
    for code in (app_code(key, 1), spares[0]):
        guess(ada, 6)
        guess(ada, 6, code="1" * len(code))
        client = browser()
        page = sign_in(client, ada)
        assert 'name="code"' in page.text
        submit(client, page, email=ada.email, password=PASSWORD, code=code)
        assert is_in(client)


def test_with_a_code_the_answer_does_not_tell_whether_the_password_was_right(ada, paired):
    answers = []
    for password in ["not the password", PASSWORD] * 7:
        page = guess(ada, 1, password=password, code="123456")
        answers.append((page.status_code, page.context["form"].errors))
    assert answers == [answers[0]] * 14
    assert guess(ada, 1, password=PASSWORD, code=paired[2][0]).status_code == 400


def test_a_code_that_someone_has_found_buys_one_guess_at_the_password(ada, paired):
    _, key, spares = paired
    for code in (app_code(key, 1), spares[0]):
        guess(ada, 1, code=code)
        assert guess(ada, 1, password=PASSWORD, code=code).status_code == 400
    assert guess(ada, 1, password=PASSWORD, code=spares[1]).status_code == 302


def test_the_owner_loses_no_spare_code_while_codes_are_blocked(ada, paired):
    guess(ada, 5, password=PASSWORD, code="12345")
    assert guess(ada, 1, password=PASSWORD, code=paired[2][0]).status_code == 400
    wait_out_the_window()
    assert guess(ada, 1, password=PASSWORD, code=paired[2][0]).status_code == 302


def test_a_code_that_the_account_cannot_have_does_not_get_round_the_limit(ada):
    assert guess(ada, 1, password=PASSWORD, code="123456").status_code == 400


def test_five_wrong_codes_stop_someone_who_has_the_password(ada, paired):
    for _ in range(5):
        client = browser()
        page = submit(client, sign_in(client, ada), code="12345")
    assert TOO_MANY in submit(client, page, code=paired[2][0]).text
    wait_out_the_window()
    assert where(submit(client, page, code=paired[2][1])) == "/"


def test_someone_whose_second_factor_was_reset_gets_in_during_an_attack(ada, paired):
    token = actions.reset(None, ada.pk, password=False, second_factor=True)
    guess(ada, 6)
    client = browser()
    fill(client, reverse("account-link", args=[token]))
    pair_app(client, sign_in(client, ada))
    assert is_in(client)


def test_someone_who_put_off_their_second_factor_gets_in_during_an_attack(ada, second_factor):
    client = browser()
    sign_in(client, ada)
    del client.cookies["sessionid"]
    guess(ada, 6)
    assert TOO_MANY in sign_in(browser(), ada).text
    pair_app(client, sign_in(client, ada))
    assert is_in(client)


def test_a_known_browser_has_five_tries_too_and_only_for_its_own_account(ada, second_factor):
    client, bea = browser(), make_user("Bea")
    sign_in(client, ada)
    del client.cookies["sessionid"]
    guess(bea)
    assert TOO_MANY in sign_in(client, bea).text
    for _ in range(5):
        assert TOO_MANY not in sign_in(client, ada, "not the password").text
    assert TOO_MANY in sign_in(client, ada).text


def test_trying_many_accounts_from_one_address_is_stopped(ada, client, monkeypatch):
    monkeypatch.setattr(checks, "WRONG_PER_ADDRESS", 3)
    for number in range(3):
        client.post(reverse("account_login"), {"email": f"guess{number}@example.org", "password": PASSWORD})
    assert TOO_MANY in sign_in(browser(), ada).text
    assert where(sign_in(Client(REMOTE_ADDR="192.0.2.1"), ada)) == "/"


def test_a_machine_gets_no_fresh_tries_by_changing_its_ipv6_address(ada, monkeypatch):
    monkeypatch.setattr(checks, "WRONG_PER_ADDRESS", 3)
    for number in range(4):
        typed = {"email": f"guess{number}@example.org", "password": PASSWORD}
        page = Client(REMOTE_ADDR=f"2001:db8::{number}").post(reverse("account_login"), typed)
    assert TOO_MANY in page.text


def test_choosing_a_passphrase_is_no_way_to_guess_the_password(team):
    def answer(guessed):
        with pytest.raises(Problem) as refusal:
            custody.change_passphrase(team.custodian, passphrase="not known", new_passphrase=guessed)
        return str(refusal.value)

    actions.change_password(team.custodian.user, NEW_PASSWORD)
    Tries.objects.all().delete()
    assert "differ from your sign-in password" in answer(NEW_PASSWORD)
    for number in range(checks.COMPARISONS):
        answer(f"walnut harbour cello {number}")
    assert "differ from your sign-in password" not in answer(NEW_PASSWORD)


def test_guesses_in_a_stolen_sign_in_are_bounded_and_do_not_stop_the_owner(ada):
    thief, owner = client_of(ada), client_of(ada)
    for _ in range(5):
        confirm(thief, "not the password")
    assert TOO_MANY in confirm(thief).text
    assert where(confirm(owner)) == reverse("account")


def test_no_address_is_stored_and_what_has_expired_is_swept(ada):
    # The cache's table is no model, so tests that commit leave rows in it.
    cache.clear()
    guess(ada, 1)
    cache.set("still/192.0.2.0", True, 60)
    cache.set("expired/192.0.2.0", True, -5)
    stored = [*Tries.objects.values_list("key", flat=True), *cached()]
    assert [len(bytes.fromhex(key)) for key in stored] == [32] * 4
    home.sweep()
    assert (Tries.objects.count(), len(cached()), cache.get("still/192.0.2.0")) == (2, 1, True)
    wait_out_the_window()
    home.sweep()
    assert not Tries.objects.exists()


def test_a_stored_key_cannot_be_matched_to_an_address_without_the_site_secret(settings):
    key = tries.hidden_key("address/192.0.2.0")
    settings.SECRET_KEY = "another site's"
    assert tries.hidden_key("address/192.0.2.0") != key
