"""Where django-allauth asks this site what to do."""

import base64
import logging
import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from blindpanel import crypto
from blindpanel.accounts import actions, gate, joining, known_browser, unsent_forms
from blindpanel.digests import context
from blindpanel.models import User

# In a session: an account, the identity at the provider that waits to be linked to it, and since when.
SSO_TO_LINK = "sso_waiting"
# Short, since the browser may pass to the account's real owner, who would link a stranger by signing in.
SSO_WAITS_SECONDS = 5 * 60

log = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_login_stages(self) -> list[str]:
        return [] if _showed_two_factors(self.request) else ["allauth.mfa.stages.AuthenticateStage"]

    def pre_login(self, request: HttpRequest, user: User, **kwargs: Any) -> None:
        try:
            actions.require_open(user)
        except actions.Shut:
            log.info("sign-in to a shut account refused: user=%d", user.pk)
            raise
        # Else a stolen password would be enough to give such an account its first second factor.
        relies_on_sso = settings.SSO_SECOND_FACTOR and user.sso_identity and not actions.has_second_factor(user)
        if relies_on_sso and not _showed_two_factors(request):
            raise actions.Shut(f"This account signs in with {settings.SSO_NAME}, and not with a password alone.")

    def post_login(self, request: HttpRequest, user: User, *, redirect_url: str | None, **kwargs: Any) -> HttpResponse:
        log.info("signed in: user=%d", user.pk)
        gate.start_clock(request)
        if _showed_two_factors(request):
            request.session[gate.SECOND_FACTOR_GIVEN] = True
        user_id, identity, since = request.session.pop(SSO_TO_LINK, (None, "", 0))
        if user_id == user.pk and time.time() - since < SSO_WAITS_SECONDS:
            actions.link_sso(user, identity)
            unasked = "If you did not ask for that, tell the site's operator."
            messages.success(request, f"Your account is now linked to {settings.SSO_NAME}. {unasked}")
        redirect_url = joining.accept_if_waiting(request, user, redirect_url)
        response = redirect("unsent-form" if unsent_forms.tickets(request, user.pk) else redirect_url or "home")
        if user.has_usable_password() and not actions.has_second_factor(user):
            known_browser.remember(response, user)
        return response


def _showed_two_factors(request: HttpRequest) -> bool:
    return getattr(request, "second_factor_given", False)


class SecondFactorAdapter(DefaultMFAAdapter):
    """Authenticator secrets are sealed under the site secret, which is not in the database."""

    BOUND_TO = context("site", "second-factor")

    def __init__(self, *, secret: str | None = None) -> None:
        """Only a rotation passes a `secret`."""
        super().__init__()
        self._secret = secret

    def encrypt(self, text: str) -> str:
        return base64.urlsafe_b64encode(crypto.seal(self._key(), text.encode(), self.BOUND_TO)).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return crypto.unseal(self._key(), base64.urlsafe_b64decode(encrypted_text), self.BOUND_TO).decode()

    def _key(self) -> bytes:
        return salted_hmac("blindpanel.second-factor", "", self._secret, algorithm="sha256").digest()
