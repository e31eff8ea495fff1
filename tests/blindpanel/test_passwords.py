import random
import string

import pytest
from django.urls import reverse

from blindpanel.accounts.passwords import Hasher, check_strength
from blindpanel.errors import BadInput
from blindpanel.models import User
from tests.blindpanel.signing import NEW_PASSWORD, browser, confirm, fill, sign_in, where
from tests.world import PASSWORD, client_of

QUILLA = User(name="Quilla Brandvold", email="q.brandvold@hexworthy.example")


def test_passwords_are_hashed_with_argon2id():
    encoded = Hasher().encode(PASSWORD, Hasher().salt())
    assert encoded.startswith("argon2$argon2id$v=19$m=19456,t=3,p=1$")
    assert Hasher().verify(PASSWORD, encoded)
    assert not Hasher().verify(NEW_PASSWORD, encoded)


@pytest.mark.parametrize(
    ("weak", "cause"),
    [
        ("short one", "at least 12"),
        ("qwertyuiop123", "leaked"),
        ("ManchesterUnited", "leaked"),
        ("BlindPanel2026", "too easy"),
        ("QuillaBrandvold1!", "too easy"),
        ("Quilla Brandvold 2026", "too easy"),
        ("blind-panel-password", "too easy"),
        ("Hexworthy-2026", "too easy"),
        ("q.brandvold@hexworthy.example", "too easy"),
        ("walnut" * 80, "too easy"),
        ("3112202631122026", "too easy"),
    ],
)
def test_a_weak_secret_is_refused_with_its_cause(weak, cause):
    with pytest.raises(BadInput, match=f"passphrase .*{cause}"):
        check_strength(weak, QUILLA, called="passphrase")


def test_words_in_any_script_and_random_characters_of_any_length_pass():
    chance = random.Random(1)
    drawn = ["".join(chance.choices(string.printable[:95], k=length)) for length in (12, 20, 64, 500)]
    for secret in [*drawn, "lantern otter gravel mint", "Ölkanne Fähre Zwirn", "雨傘 鉛筆 灯台 蜜柑 階段 切手"]:
        check_strength(secret, QUILLA)


def test_a_weak_password_is_not_taken_but_one_from_before_still_works(ada):
    weak = "qwertyuiop123"
    client = client_of(ada)
    confirm(client)
    assert "leaked" in fill(client, reverse("change-password"), password=weak, password_again=weak).text
    assert sign_in(browser(), ada, weak).status_code == 400
    ada.set_password(weak)
    ada.save()
    assert where(sign_in(browser(), ada, weak)) == "/"
