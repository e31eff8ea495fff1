"""The entry point behind both `manage.py` and `blindpanel`."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import django
import platformdirs
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import connections

from blindpanel.ops import memory

COMMANDS = {
    "serve": "Set up or migrate the data folder, and serve the site",
    "demo": "Serve an invented organisation to try every role",
    "rehearse": "Run a whole round on your files with a simulated panel",
    "preview": "Show how a file of scores or case material will be read",
    "plan": "Work out a round's method and sizes",
    "analyze": "Compute a statistic from counts or a file",
    "verify": "Replay a round from its bundle",
    "backup": "Back up the site, with its keys apart",
    "restore": "Restore a backup into an empty site",
    "reset": "Reset the sign-in of someone who is locked out",
    "rotate": "Replace the site secret",
    "check": "Check the settings (with --deploy, for a network)",
}
# The rest of Django's commands stay out of reach: some would change an account without a trace.
FOR_DEVELOPERS = {"makemigrations", "spectacular"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    command = arguments[0] if arguments else "--help"
    if command in ("--help", "-h"):
        print(_usage())
    elif command == "--version":
        from importlib.metadata import version

        print(version("blindpanel"))
    elif command in COMMANDS or command in FOR_DEVELOPERS:
        with _environment(command):
            _run(arguments)
    else:
        sys.exit(f"There is no command {command!r}.\n\n{_usage()}")


def _usage() -> str:
    lines = [f"  {name:<10}{summary}" for name, summary in COMMANDS.items()]
    return "\n".join(["Usage: blindpanel COMMAND [options]", "", *lines, "", "`blindpanel COMMAND --help` says more."])


def _run(arguments: list[str]) -> None:
    memory.collect_seldom()
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    try:
        execute_from_command_line(["blindpanel", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def _environment(command: str) -> Iterator[None]:
    """Keep what is simulated away from a real site's database, keys, mail and address."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "blindpanel.settings"
    # The matrices here are small, and on those OpenBLAS's threads cost several times what they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["BLINDPANEL_DEMO"] = str(command == "demo")
    with ExitStack() as stack:
        if command in ("demo", "rehearse"):
            _unset("BLINDPANEL_URL", "BLINDPANEL_PROXY", "EMAIL_URL", "OIDC_ISSUER")
            if not os.environ.get("BLINDPANEL_HOME"):
                _unset("DATABASE_URL", "BLINDPANEL_KEYS")
                own = platformdirs.user_data_dir("blindpanel-demo") if command == "demo" else _temporary_home(stack)
                os.environ["BLINDPANEL_HOME"] = own
        yield


def _temporary_home(stack: ExitStack) -> str:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="blindpanel-"))
    stack.callback(_close_database)
    return folder


def _close_database() -> None:
    """Windows cannot remove one that is open."""
    if apps.ready:
        connections.close_all()


def _unset(*names: str) -> None:
    for name in names:
        os.environ.pop(name, None)
