"""Replacing the site secret.

Only second factors are sealed under it. Sessions, the tokens in open pages and the link to the first account are signed
with it, and end. Passwords, passkeys, API tokens, one-time links and all that a study stores do not depend on it.
"""

import logging
from collections.abc import Callable

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from blindpanel.accounts.adapters import SecondFactorAdapter
from blindpanel.accounts.models import Site
from blindpanel.errors import WrongState
from blindpanel.models import Member
from blindpanel.ops import home
from blindpanel.ops.keyfolder import SITE_SECRET, secret_was_replaced, write_private
from blindpanel.web.faults import fault

# Where allauth keeps an app's secret, and where 0.1.0 kept the seed of the spare codes.
SEALED_FIELDS = ("secret", "seed")
RESTART = (
    "The site is waiting to be restarted",
    "This step was not saved. What was saved earlier is safe. Try again in a minute. If that fails too, tell the "
    "site's operator that the site secret has changed, and the server needs a restart.",
)

log = logging.getLogger(__name__)


def rotate_site_secret() -> None:
    """The file holds both secrets until the commit. After a crash, a start keeps the one that the database names."""
    with home.explained():
        home.require_site()
        if _is_demo():
            raise WrongState("This is the demo's data folder, and its passphrases follow from its secret.")
    with home.migrated():
        old, new = settings.SECRET_KEY, home.new_secret()
        # From here on, a server that is still running answers nobody.
        write_private(settings.KEY_FOLDER / SITE_SECRET, f"{old}\n{new}".encode())
        with transaction.atomic():
            # The lock on accounts: a request that is storing a second factor finishes first.
            Site.objects.select_for_update().get()
            _seal_again(SecondFactorAdapter(secret=old), SecondFactorAdapter(secret=new))
            Session.objects.all().delete()
            Site.objects.update(secret_digest=home.secret_digest(new))
        home.keep_only(new)
        settings.SECRET_KEY = new
    log.info("site secret replaced")


def _is_demo() -> bool:
    """A rehearsal leaves a simulated study too, but disables its accounts."""
    return Member.objects.filter(study__simulated=True, user__is_active=True).exists()


def _seal_again(old: SecondFactorAdapter, new: SecondFactorAdapter) -> None:
    for factor in Authenticator.objects.all():
        for field in SEALED_FIELDS:
            # The others are not saved: that could undo the use of a spare code by a request under way.
            if field in factor.data:
                factor.data[field] = new.encrypt(old.decrypt(factor.data[field]))
                factor.save(update_fields=["data"])


class CurrentSecretOnly:
    """A middleware: a process that has the old secret in memory must not accept what was signed with it."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # The health check looks for itself.
        if secret_was_replaced() and request.path != "/health/":
            log.error("the site secret has changed: restart this process")
            return fault(request.path, 503, RESTART)
        return self.get_response(request)
