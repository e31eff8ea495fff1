"""Before someone changes how they sign in, or ends a sign-in, they show again all that signing in takes.

Having just signed in does not count: the browser may have been left since, or the provider may have asked nothing.
"""

import logging
import time
from functools import partial, wraps
from typing import Any

from allauth.account.utils import get_next_redirect_url
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from blindpanel.accounts import actions, checks, gate, passkeys
from blindpanel.accounts.forms import FactorsForm
from blindpanel.errors import BadInput
from blindpanel.models import User
from blindpanel.web.pages import View, form_page, signed_in

GOOD_FOR_SECONDS = 10 * 60

log = logging.getLogger(__name__)


def confirmed(view: View) -> View:
    """Call the view only for someone who has just confirmed who they are."""

    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return view(request, **kwargs) if is_confirmed(request) else ask(request)

    return checked


def shown(request: HttpRequest) -> set[str]:
    times = request.session.get(gate.SHOWN, {})
    return {factor for factor, when in times.items() if time.time() - when < GOOD_FOR_SECONDS}


def is_confirmed(request: HttpRequest) -> bool:
    factors = shown(request)
    # The demo's accounts have nothing to show.
    if settings.DEMO or factors & {gate.PASSKEY, gate.PROVIDER_BOTH}:
        return True
    if not factors & {gate.PASSWORD, gate.PROVIDER}:
        return False
    return gate.CODE in factors or not _needs_second_factor(signed_in(request))


def ask(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        messages.error(request, "The page was open for too long, so nothing was changed. Please do it again.")
    return redirect(reverse("confirm", query={"next": request.get_full_path()}))


def confirm(request: HttpRequest) -> HttpResponse:
    user, onward = signed_in(request), get_next_redirect_url(request) or ""
    if not onward.startswith("/"):
        onward = reverse("account")
    if is_confirmed(request):
        return redirect(onward)

    back_from_provider = gate.PROVIDER in shown(request)
    with_code = actions.has_code(user)
    # A password or the provider is of use only where a code can follow, or none is needed.
    can_finish = with_code or not _needs_second_factor(user)
    with_password = can_finish and user.has_usable_password() and not back_from_provider
    with_provider = user.sso_identity and not back_from_provider and (can_finish or settings.SSO_SECOND_FACTOR)
    asked = []
    if with_password:
        asked.append("password")
    if with_code and (with_password or back_from_provider):
        asked.append("code")

    def submit(password: str = "", code: str = "") -> HttpResponse:
        factors = _check(request, password, code)
        gate.record_shown(request, *factors)
        log.info("confirmed: user=%d by=%s", user.pk, "+".join(factors))
        return redirect(onward)

    return form_page(
        request,
        partial(FactorsForm, asked=asked),
        submit,
        title="Confirm that it is you",
        lead="An open browser is not enough for this step. You will not be asked again for 10 minutes.",
        button="Confirm",
        template="account/confirm.html",
        passkey=passkeys.offer_to_use(request) if passkeys.of(user).exists() else None,
        sso=settings.SSO_NAME if with_provider else "",
    )


def _check(request: HttpRequest, password: str, code: str) -> list[str]:
    """The factors that the form has shown."""
    user, factors = signed_in(request), []
    if passkeys.was_used(request):
        if passkeys.owner(request) != user:
            raise BadInput("That passkey belongs to another account.")
        return [gate.PASSKEY]
    if password:
        checks.own_password(request, user, password)
        factors.append(gate.PASSWORD)
    if code:
        checks.check_code(user, code)
        factors.append(gate.CODE)
    if not factors:
        raise BadInput("Please confirm in one of the ways below.")
    return factors


def _needs_second_factor(user: User) -> bool:
    return settings.SECOND_FACTOR_REQUIRED or actions.has_second_factor(user)
