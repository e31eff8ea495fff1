"""Spare sign-in codes as 0.1.0 stored them. Its code made these, under the tests' site secret."""

from contextlib import nullcontext

from allauth.mfa.models import Authenticator

from blindpanel.accounts import spare_codes
from blindpanel.ops import home
from panel import startup
from tests.blindpanel.signing import browser, is_in, pair_app, sign_in, submit
from tests.world import make_user

SEED = (
    "AZ1Hh9OkfhCTEb-Zp6EJ6atx_8E0CkS7XuVLG0qiubCBHEHmjOTEOrS2aePo-LNew85KAbW4qrkg6qYh68OGmap8vebJeLktNkp3ObeMRUkQ79F9"
    "ky5LHINbj24YMbWdDQYNK0szOD2tsbNrBA=="
)
USED, SECOND, LAST = "643845708568", "744095789169", "963224222977"


def test_the_upgrade_hashes_them_and_those_that_were_left_work_once(db, monkeypatch):
    ada, client = make_user("Ada"), browser()
    sign_in(client, ada)
    pair_app(client, client.get("/account/second-factor/"))
    spare_codes.of(ada).update(data={"seed": SEED, "used_mask": 1})
    monkeypatch.setattr(home, "migrated", nullcontext)
    for _ in range(2):
        startup.prepare()
    assert SEED not in str(list(Authenticator.objects.values()))
    assert spare_codes.left(ada) == 9
    for code, works in [(USED, False), (SECOND, True), (SECOND, False), (LAST, True)]:
        client = browser()
        submit(client, sign_in(client, ada), code=code)
        assert is_in(client) == works
