import hmac

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.db.models.signals import post_migrate

from blindpanel import crypto
from blindpanel.accounts import app_codes
from blindpanel.ops import memory
from blindpanel.web import rates
from tests.copied_world import usual_world
from tests.world import World

# Folders and files that take long. They start early, so that the workers end together.
SLOW = {"released", "test_access.py", "test_backups.py", "test_schema.py", "test_simulated_site.py"}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole file, and one takes all browser tests, so that they share what they set up.

    The browser tests take longest of all, so they start first.
    """
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}/{item.path.name}"))
    items.sort(key=lambda item: (item.path.parent.name != "browser", SLOW.isdisjoint(item.path.parts[-2:])))


def pytest_collection_finish():
    """As the server does: the collector passes over what is imported, and arrays reuse memory."""
    memory.settle()
    memory.collect_seldom()


@pytest.fixture(scope="session", autouse=True)
def no_permissions():
    """The product uses none of Django's, which would be made again after each test that commits."""
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


@pytest.fixture(autouse=True)
def key_folder(settings, tmp_path):
    settings.KEY_FOLDER = tmp_path / "keys"
    settings.KEY_FOLDER.mkdir(mode=0o700)
    return settings.KEY_FOLDER


@pytest.fixture(autouse=True)
def quick_passphrases(request, monkeypatch):
    """Argon2id is slow on purpose. A test marked `real_argon2` pays for it."""
    if not request.node.get_closest_marker("real_argon2"):
        monkeypatch.setattr(
            crypto, "stretch", lambda passphrase, salt: hmac.digest(salt, passphrase.encode(), "sha256")
        )


@pytest.fixture(autouse=True)
def fresh_rates():
    rates.forget()


@pytest.fixture(autouse=True)
def patient_codes(monkeypatch):
    """Else a test would fail whenever the app's code changed while it ran. One test has the product's own window."""
    monkeypatch.setattr(app_codes, "TOLERANCE", 1)


@pytest.fixture
def world(db, request):
    return World() if request.node.get_closest_marker("real_argon2") else usual_world()
