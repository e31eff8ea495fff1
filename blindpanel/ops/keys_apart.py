"""A site on a network keeps its keys out of its data folder, since a copy of both undoes a shredding."""

import logging

from django.conf import settings

from blindpanel.accounts.models import Site
from blindpanel.ops import home

RULE = "A site on a network keeps its keys apart from its data, since a copy of both would undo a shredding."

log = logging.getLogger(__name__)


def check_before_set_up() -> None:
    """So that a new site's keys are never made in the wrong place."""
    with home.explained():
        if _on_network() and _folders_overlap() and not home.has_site():
            raise home.CannotStart(_how_to_part_them())


def check_after_set_up() -> None:
    """For a site that began on loopback, or was restored."""
    if not _on_network():
        return
    if _folders_overlap():
        problem = _how_to_part_them()
    elif home.keys_left_behind():
        problem = f"{RULE} {settings.HOME / 'keys'} holds keys that this site does not use. Delete or move them."
    else:
        return
    if Site.objects.filter(keys_must_be_apart=True).exists():
        raise home.CannotStart(problem)
    log.warning("%s", problem)


def _on_network() -> bool:
    """`server.check_address` asks for both of these beyond loopback."""
    return bool(settings.HTTPS or settings.PROXY)


def _folders_overlap() -> bool:
    return settings.KEY_FOLDER.is_relative_to(settings.HOME) or settings.HOME.is_relative_to(settings.KEY_FOLDER)


def _how_to_part_them() -> str:
    advice = (
        f"{RULE} Set BLINDPANEL_KEYS to a folder outside {settings.HOME} that ordinary backups leave out, "
        "such as /var/lib/blindpanel-keys."
    )
    if home.key_files():
        advice += f" With the site stopped, move the key files there from {settings.KEY_FOLDER}."
    return advice
