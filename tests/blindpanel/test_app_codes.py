"""Authenticator apps that follow the QR code's request for SHA-256, and those that use SHA-1 regardless."""

import base64
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from cryptography.hazmat.primitives.hashes import SHA1, SHA256
from django.urls import reverse

from blindpanel.accounts import app_codes
from tests.blindpanel.signing import app_code, between, browser, having_shown, is_in, sign_in, submit

RFC_SEED = b"12345678901234567890123456789012"


def pair(user, algorithm):
    client = browser()
    page = sign_in(client, user)
    key = between(page.text, 'id="key">')
    return client, key, submit(client, page, new_code=app_code(key, algorithm=algorithm))


def gets_in(user, code):
    client = browser()
    submit(client, sign_in(client, user), code=code)
    return is_in(client)


@pytest.mark.parametrize(("length", "code", "algorithm"), [(20, "081804", "sha1"), (32, "084774", "sha256")])
def test_the_codes_of_rfc_6238_tell_their_algorithm(ada, monkeypatch, length, code, algorithm):
    """Appendix B, cut to six digits."""
    monkeypatch.setattr(time, "time", lambda: 1111111109)
    assert app_codes.paired(ada, base64.b32encode(RFC_SEED[:length]).decode(), code).data["algorithm"] == algorithm


def test_the_qr_code_asks_for_sha_256(ada):
    asked = parse_qs(urlsplit(app_codes.pairing_address(ada, "ABCD" * 8)).query)
    assert asked == {"secret": ["ABCD" * 8], "issuer": ["Blind Panel"], "algorithm": ["SHA256"]}


@pytest.mark.parametrize(("own", "other"), [(SHA256, SHA1), (SHA1, SHA256)])
def test_an_app_is_held_to_the_algorithm_that_it_paired_with(ada, second_factor, own, other):
    _, key, _ = pair(ada, own)
    assert not gets_in(ada, app_code(key, 1, other))
    assert gets_in(ada, app_code(key, 1, own))


def test_a_code_cannot_be_used_again_in_wide_digits(ada, paired):
    code = app_code(paired[1], 1)
    assert gets_in(ada, code)
    assert not gets_in(ada, code.translate(str.maketrans("0123456789", "０１２３４５６７８９")))


def test_a_strict_site_pairs_no_sha_1_app(ada, second_factor, settings):
    settings.STRICT = True
    client, _, page = pair(ada, SHA1)
    assert "which this site does not allow" in page.text
    assert not is_in(client)
    assert is_in(pair(ada, SHA256)[0])


def test_a_site_that_turns_strict_keeps_earlier_apps_and_marks_them(ada, operator, second_factor, settings):
    _, key, _ = pair(ada, SHA1)
    assert "SHA-1" not in having_shown(operator).get(reverse("accounts")).text
    settings.STRICT = True
    assert gets_in(ada, app_code(key, 1, SHA1))
    assert having_shown(operator).get(reverse("accounts")).text.count("App uses SHA-1") == 1
