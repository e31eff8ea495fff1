from datetime import timedelta

import pytest
from django.utils import timezone

from tests.copied_world import usual_world


@pytest.fixture
def committed(transactional_db):
    """A world whose transactions really commit, as deleting an old key and racing need."""
    return usual_world()


@pytest.fixture
def later(monkeypatch):
    def wait(**span):
        then = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: then)

    return wait
