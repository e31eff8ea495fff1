"""Where django-allauth asks this site what to do."""

import base64
import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from blindpanel import crypto
from blindpanel.accounts import actions, gate, joining, unsent_forms
from blindpanel.digests import context
from blindpanel.models import User

# An identity that the single sign-on provider has vouched for, with the account that it waits to be linked to.
SSO_TO_LINK = "sso_to_link"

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
        user_id, identity = request.session.pop(SSO_TO_LINK, (None, ""))
        if user_id == user.pk:
            actions.link_sso(user, identity)
        redirect_url = joining.accept_if_waiting(request, user, redirect_url)
        return redirect("unsent-form" if unsent_forms.tickets(request, user.pk) else redirect_url or "home")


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
