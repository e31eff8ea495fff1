"""Makes a process ready to serve the site. A new process imports this before Django is set up."""

import logging
import sys
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from blindpanel.ops import memory

# After each query a thread waits this long for one that computes. Python's own figure is five times it.
SWITCH_SECONDS = 0.001

Application = Callable[..., Any]


def load(**decided_at_start: object) -> Application:
    """The arguments are settings that the server chose when it started, which a later process cannot look up."""
    for name, value in decided_at_start.items():
        setattr(settings, name, value)
    application = get_wsgi_application()
    # This loads every page's code.
    reverse("home")
    memory.settle()
    logging.captureWarnings(True)
    sys.setswitchinterval(SWITCH_SECONDS)
    return application
