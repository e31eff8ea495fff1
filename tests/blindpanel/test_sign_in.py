import json
import time

from allauth.mfa.models import Authenticator
from django.contrib.auth.hashers import check_password
from django.contrib.sessions.models import Session
from django.urls import reverse

from blindpanel.accounts import actions, app_codes, gate, spare_codes
from blindpanel.accounts.second_factor import PAIRING_COOKIE
from tests.blindpanel.signing import (
    app_code,
    between,
    browser,
    fill,
    is_in,
    pair_app,
    sign_in,
    submit,
    where,
)
from tests.world import PASSWORD, client_of, make_user

PRODUCTS_TOLERANCE = app_codes.TOLERANCE


def test_the_address_is_read_in_any_case_and_the_page_asked_for_follows(ada):
    page = fill(browser(), reverse("account"), email="ADA@Example.org", password=PASSWORD)
    assert where(page) == reverse("account")


def test_sign_in_never_leads_to_another_site(ada):
    url = reverse("account_login", query={"next": "https://elsewhere.invalid/"})
    assert fill(browser(), url, email=ada.email, password=PASSWORD).redirect_chain == [("/", 302)]


def test_a_wrong_password_and_an_unknown_address_get_the_same_answer(ada):
    for email in (ada.email, "nobody@example.org"):
        page = fill(browser(), reverse("account_login"), email=email, password="not the password")
        assert page.status_code == 400
        assert "The e-mail address or the password is wrong." in page.text


def test_a_whole_panel_signs_in_from_one_address(db):
    assert all(where(sign_in(browser(), make_user(f"Rater{n}"))) == "/" for n in range(35))


def test_signing_out_ends_the_session_on_the_server(ada):
    client = client_of(ada)
    assert client.get(reverse("sign-out")).status_code == 405
    client.post(reverse("sign-out"))
    assert not Session.objects.exists()


def test_nothing_opens_before_the_second_factor_is_set_up(team, second_factor):
    client = browser()
    assert where(sign_in(client, team.admin.user)) == reverse("second-factor")
    for name in ("home", "account", "start-study", "spare-codes"):
        assert where(client.get(reverse(name), follow=True)) == reverse("second-factor")


def test_a_wrong_first_code_keeps_the_key_that_was_scanned(ada, second_factor):
    client = browser()
    page = sign_in(client, ada)
    again = submit(client, page, new_code="12345")
    assert again.status_code == 400
    for shown in ('id="key">', 'id="secret"><li>'):
        assert between(again.text, shown) == between(page.text, shown)
    pair_app(client, again)
    assert is_in(client)


def test_a_reload_keeps_the_key_that_was_scanned_until_it_is_in_use(ada, second_factor):
    client, other = browser(), browser()
    page = sign_in(client, ada)
    again = client.get(reverse("second-factor"))
    for shown in ('id="key">', 'id="secret"><li>'):
        assert between(again.text, shown) == between(page.text, shown)

    key, waiting = between(page.text, 'id="key">'), client.cookies[PAIRING_COOKIE].value
    other.cookies[PAIRING_COOKIE] = waiting
    assert between(sign_in(other, ada).text, 'id="key">') != key

    codes = pair_app(client, again)[1]
    assert not client.cookies[PAIRING_COOKIE].value
    client.cookies[PAIRING_COOKIE] = waiting
    replacing = fill(client, reverse("second-factor"), password=PASSWORD, code=codes[0])
    assert between(replacing.text, 'id="key">') != key


def test_the_password_alone_is_not_enough_and_each_code_works_once(ada, paired):
    _, key, codes = paired
    for code in (app_code(key, 1), codes[0]):
        for works in (True, False):
            client = browser()
            page = sign_in(client, ada)
            assert not is_in(client)
            submit(client, page, code=code)
            assert is_in(client) == works


def test_a_session_that_knew_only_the_password_gains_nothing_when_another_sets_up_the_app(ada, second_factor):
    waiting, owner = browser(), browser()
    page = sign_in(waiting, ada)
    pair_app(owner, sign_in(owner, ada))
    assert not is_in(waiting)
    assert where(submit(waiting, page, new_code=app_code(between(page.text, 'id="key">')))) == reverse("account_login")


def test_a_reset_between_password_and_code_stops_the_sign_in(ada, paired):
    client = browser()
    page = sign_in(client, ada)
    actions.reset(None, ada.pk, password=True, second_factor=False)
    submit(client, page, code=paired[2][0])
    assert not is_in(client)


def test_an_apps_code_works_only_in_its_own_thirty_seconds(ada, paired, monkeypatch):
    monkeypatch.setattr(app_codes, "TOLERANCE", PRODUCTS_TOLERANCE)
    later = (time.time() // 30 + 4) * 30
    monkeypatch.setattr(time, "time", lambda: later)
    for steps_ahead in (-1, 1, 0):
        client = browser()
        submit(client, sign_in(client, ada), code=app_code(paired[1], steps_ahead))
        assert is_in(client) == (steps_ahead == 0)


def test_the_database_holds_no_authenticator_key_and_only_hashes_of_spare_codes(ada, second_factor):
    client = browser()
    page = sign_in(client, ada)
    stored = [session.get_decoded() for session in Session.objects.all()]
    key, codes = pair_app(client, page)
    stored += Authenticator.objects.values_list("data", flat=True)
    assert not any(secret in json.dumps(stored) for secret in [key.replace(" ", ""), *codes])
    spares = spare_codes.of(ada).get().data
    assert spares.keys() == {"salt", "hashes"}
    assert len(set(codes)) == 10
    assert all(check_password(code, code_hash) for code, code_hash in zip(codes, spares["hashes"], strict=True))


def test_a_spare_code_may_be_typed_in_groups(ada, paired):
    client, code = browser(), paired[2][0]
    submit(client, sign_in(client, ada), code=f" {code[:4]} {code[4:8]}-{code[8:]}")
    assert is_in(client)


def test_a_pause_ends_the_sign_in_and_steady_work_does_so_only_after_twelve_hours(ada, monkeypatch):
    busy, idle, began = browser(), browser(), time.time()
    sign_in(busy, ada), sign_in(idle, ada)
    for minutes in [*range(29, 720, 29), 721]:
        monkeypatch.setattr(time, "time", lambda minutes=minutes: began + 60 * minutes)
        assert is_in(busy) == (minutes < 720)
        if minutes == 58:
            assert not is_in(idle)


def test_a_request_costs_two_reads_and_no_write(paired, django_assert_num_queries):
    client = paired[0]
    # The session, the user, and the page's own list of studies.
    with django_assert_num_queries(3):
        assert is_in(client)
    assert client.session[gate.SECOND_FACTOR_GIVEN]
