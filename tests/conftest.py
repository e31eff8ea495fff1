import pytest


@pytest.fixture(autouse=True)
def key_folder(settings, tmp_path):
    settings.KEY_FOLDER = tmp_path / "keys"
    settings.KEY_FOLDER.mkdir(mode=0o700)
    return settings.KEY_FOLDER
