import pytest

from tests.blindpanel.signing import browser, pair_app, sign_in
from tests.blindpanel.sites import empty_site
from tests.world import World, make_user


@pytest.fixture
def second_factor(settings):
    settings.SECOND_FACTOR_REQUIRED = True


@pytest.fixture
def ada(db):
    return make_user("Ada")


@pytest.fixture
def paired(ada, second_factor):
    """Ada's signed-in browser, her app's key and her spare codes."""
    client = browser()
    return client, *pair_app(client, sign_in(client, ada))


@pytest.fixture
def operator(db):
    return make_user("Opal", is_operator=True)


@pytest.fixture
def team(db):
    """A study with its members and no data."""
    return World(raters=1, auditor=False, loaded=False)


@pytest.fixture
def site(tmp_path):
    with empty_site(tmp_path / "home") as site:
        yield site
