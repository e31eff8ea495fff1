import shutil
import tarfile

import pytest

from blindpanel.accounts.models import Site
from blindpanel.ops import home, keys_apart
from blindpanel.ops.keyfolder import SITE_SECRET
from tests.blindpanel.sites import empty_site
from tests.released.fixture import FOLDER

NETWORK = {"BLINDPANEL_URL": "https://panel.example.org", "BLINDPANEL_PROXY": "127.0.0.1"}


@pytest.fixture
def pilot(db, settings, tmp_path):
    """A site that began on loopback with the default key folder, and now stands behind a proxy."""
    settings.HOME, settings.KEY_FOLDER = tmp_path / "home", tmp_path / "home" / "keys"
    settings.KEY_FOLDER.mkdir(parents=True)
    (settings.KEY_FOLDER / SITE_SECRET).write_text("invented")
    Site.objects.create(secret_digest=home.secret_digest("invented"), keys_must_be_apart=True)
    keys_apart.check_after_set_up()
    settings.HTTPS, settings.PROXY = True, "127.0.0.1"


def test_a_new_site_on_a_network_makes_no_keys_in_its_data_folder(site):
    assert "Set BLINDPANEL_KEYS" in site.refusal("serve", "--port", 0, **NETWORK)
    assert not site.home.exists()
    site.script("")
    assert f"move the key files there from {site.keys}" in site.refusal("serve", "--port", 0, **NETWORK)


def test_a_pilot_is_led_through_the_move_of_its_keys(pilot, settings, tmp_path):
    inside, settings.KEY_FOLDER = settings.KEY_FOLDER, tmp_path / "apart"
    with pytest.raises(home.CannotStart, match=f"There are keys in {inside}"):
        home.site_secret()
    shutil.copytree(inside, settings.KEY_FOLDER)
    with pytest.raises(home.CannotStart, match="holds keys that this site does not use"):
        keys_apart.check_after_set_up()
    shutil.rmtree(inside)
    keys_apart.check_after_set_up()
    assert home.site_secret() == "invented"


@pytest.mark.parametrize("folder", ["home", "home/deep/down", "."])
def test_neither_folder_may_hold_the_other(pilot, settings, tmp_path, folder):
    settings.KEY_FOLDER = tmp_path / folder
    with pytest.raises(home.CannotStart, match="Set BLINDPANEL_KEYS"):
        keys_apart.check_after_set_up()


def test_a_site_of_the_first_release_starts_with_a_warning(tmp_path):
    with tarfile.open(FOLDER / "site.tar.xz") as archive:
        archive.extractall(tmp_path / "home", filter="data")
    with empty_site(tmp_path / "home", postgres=None) as site:
        server, address = site.serve(**NETWORK)
        assert address == NETWORK["BLINDPANEL_URL"]
        assert "Set BLINDPANEL_KEYS" in server.stderr.readline()
