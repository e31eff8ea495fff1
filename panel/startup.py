"""What a site does when it starts, and its chores while it runs."""

from collections.abc import Callable

from blindpanel.accounts import spare_codes
from blindpanel.ops import home, server
from deidentify.keys import unlocked
from deidentify.keys.startup_check import check_keys
from panel.rating.reminders import remind_before_deadlines
from panel.studies import leftovers


def prepare() -> None:
    """Create the site or bring it up to date. Several processes may call this at once, and take turns."""
    with home.migrated():
        check_keys()
        # A step that upgrades sealed data belongs here: the tables are current, the keys open, and no other
        # process is starting. It runs at every start and after a restore, so it must be safe to repeat.
        spare_codes.hash_old_codes()
        home.sweep()
        leftovers.sweep_all()


def serve(host: str, port: int, *, on_ready: Callable[[], None]) -> None:
    """Serve until stopped. Call `prepare` first."""
    server.serve(host, port, on_ready=on_ready, chores=do_chores)


def do_chores() -> None:
    home.sweep()
    unlocked.sweep()
    leftovers.sweep_all()
    remind_before_deadlines()
