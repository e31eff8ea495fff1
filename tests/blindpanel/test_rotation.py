"""Replacing the site secret."""

from contextlib import nullcontext

import pytest
from allauth.mfa.models import Authenticator
from django.urls import reverse

from blindpanel.accounts import actions
from blindpanel.accounts.adapters import SecondFactorAdapter
from blindpanel.accounts.models import Site
from blindpanel.errors import WrongState
from blindpanel.ops import home, rotation
from blindpanel.ops.keyfolder import SITE_SECRET
from blindpanel.studies import membership
from tests.blindpanel.signing import browser, is_in, pair_app, sign_in, submit
from tests.world import make_user


class Killed(BaseException):
    pass


@pytest.fixture
def secret_file(db, settings, key_folder, monkeypatch):
    """The suite's database as a site's. Its tables are current, and nobody else uses it."""
    monkeypatch.setattr(home, "sole_access", nullcontext)
    monkeypatch.setattr(home, "_migrate", lambda back_up: None)
    # Through the fixture, so that it is put back afterwards.
    settings.SECRET_KEY = "the first secret"
    Site.objects.create(secret_digest=home.secret_digest(settings.SECRET_KEY))
    (key_folder / SITE_SECRET).write_text(settings.SECRET_KEY)
    return key_folder / SITE_SECRET


@pytest.fixture
def paired(secret_file, operator, second_factor):
    """The operator's browser, the key in their app, and their spare codes."""
    client = browser()
    return client, *pair_app(client, sign_in(client, operator))


def stored_app_key():
    return SecondFactorAdapter().decrypt(Authenticator.objects.get(type="totp").data["secret"])


def test_sessions_end_and_second_factors_go_on_working(secret_file, paired, operator):
    client, key, codes = paired
    rotation.rotate_site_secret()
    assert "the first secret" not in secret_file.read_text()
    assert not is_in(client)
    assert stored_app_key() == key.replace(" ", "")
    client = browser()
    submit(client, sign_in(client, operator), code=codes[0])
    assert is_in(client)


@pytest.mark.parametrize(("module", "step", "call"), [(rotation, "_seal_again", 1), (home, "keep_only", 2)])
def test_after_a_crash_a_start_keeps_the_secret_that_opens_the_database(
    secret_file, paired, monkeypatch, settings, module, step, call
):
    real, calls = getattr(module, step), []

    def crash(*args):
        calls.append(args)
        if len(calls) == call:
            raise Killed
        real(*args)

    monkeypatch.setattr(module, step, crash)
    with pytest.raises(Killed):
        rotation.rotate_site_secret()
    old, new = secret_file.read_text().splitlines()
    with home.migrated():
        assert secret_file.read_text() == settings.SECRET_KEY == (new if step == "keep_only" else old)
    assert stored_app_key() == paired[1].replace(" ", "")


def test_a_process_with_the_old_secret_answers_nobody_and_stores_no_factor(secret_file, paired, operator, settings):
    rotation.rotate_site_secret()
    settings.SECRET_KEY = "the first secret"
    page = paired[0].get(reverse("home"))
    assert (page.status_code, "needs a restart" in page.text) == (503, True)
    assert browser().get("/health/").status_code == browser().get("/api/v1/").status_code == 503
    with pytest.raises(WrongState, match="restarted"), actions.as_signed_in(operator):
        pass


def test_the_demo_keeps_its_secret(secret_file):
    membership.start_study(make_user("Ada", may_start_studies=True), name="Invented study", simulated=True)
    with pytest.raises(WrongState, match="demo"):
        rotation.rotate_site_secret()
    assert secret_file.read_text() == "the first secret"
