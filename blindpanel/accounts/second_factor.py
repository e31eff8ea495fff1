"""Setting up an authenticator app and its spare sign-in codes."""

import base64
import logging
import re
from contextlib import suppress
from datetime import timedelta

from allauth.account.utils import get_next_redirect_url
from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from blindpanel import crypto
from blindpanel.accounts import actions, app_codes, confirming, passkeys, spare_codes
from blindpanel.accounts.forms import AuthenticatorForm
from blindpanel.accounts.gate import SECOND_FACTOR_GIVEN, before_second_factor
from blindpanel.errors import BadInput, WrongState
from blindpanel.models import User
from blindpanel.studies.locking import tidying
from blindpanel.web import cookies, stash
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done, form_page, signed_in

# A guided pilot prints one sheet of all codes. For that, a first set waits under a ticket in this cookie.
SHEET_COOKIE, SHEET_WITHIN = "spare-codes", timedelta(minutes=15)
# A phone may reload the page while its owner is in the app. What they scanned and wrote down waits in this cookie.
PAIRING_COOKIE, PAIRING_WITHIN = "pairing", timedelta(minutes=15)

log = logging.getLogger(__name__)


def codes_for_sheet(request: HttpRequest) -> list[str]:
    """The spare codes that this sign-in made minutes ago, and so has already seen. They are given only once."""
    ticket = cookies.get(request, SHEET_COOKIE)
    try:
        codes = stash.fetch(ticket, study=None, purpose=_sheet_purpose(request))
    except BadInput:
        return []
    with tidying():
        stash.discard(ticket)
    return codes.decode().split()


def activate(user: User, secret: str, code: str, spares: list[str], *, first_factor: bool) -> None:
    """It replaces any earlier app and spare codes. `first_factor` is as for `actions.add_passkey`."""
    app = app_codes.paired(user, secret, re.sub(r"[\s-]", "", code))
    hashed = spare_codes.hashed(user, spares)
    with actions.as_signed_in(user):
        if first_factor and actions.has_second_factor(user):
            raise WrongState(actions.FACTOR_MEANWHILE)
        Authenticator.objects.filter(user=user).exclude(type=Authenticator.Type.WEBAUTHN).delete()
        app.save()
        hashed.save()
    log.info("second factor set: user=%d", user.pk)


def renew_codes(user: User) -> list[str]:
    codes = spare_codes.generate()
    hashed = spare_codes.hashed(user, codes)
    with actions.as_signed_in(user):
        spare_codes.of(user).delete()
        hashed.save()
    log.info("spare codes renewed: user=%d", user.pk)
    return codes


@before_second_factor
def set_up(request: HttpRequest) -> HttpResponse:
    user, adapter = signed_in(request), get_adapter()
    first_factor, replacing = not actions.has_second_factor(user), actions.has_app(user)
    given = request.session.get(SECOND_FACTOR_GIVEN)
    if not first_factor and settings.SECOND_FACTOR_REQUIRED and not given:
        # The second factor was set up in another session, and this one has never shown it.
        auth.logout(request)
        return redirect("account_login")
    if (given or not first_factor) and not confirming.is_confirmed(request):
        return confirming.ask(request)
    secret, spares = _secrets_on_page(request)
    may_start_pilot = first_factor and user.may_start_studies

    def submit(new_code: str = "") -> HttpResponse:
        with_passkey = first_factor and passkeys.was_used(request)
        if with_passkey:
            actions.add_passkey(user, passkeys.made(request), first_factor=True)
        else:
            activate(user, secret, new_code, spares, first_factor=first_factor)
        request.session.cycle_key()
        request.session[SECOND_FACTOR_GIVEN] = True
        onward = get_next_redirect_url(request) or ""
        response = done(request, "Your sign-in is set up.", onward if onward.startswith("/") else "account")
        cookies.delete(response, PAIRING_COOKIE)
        if may_start_pilot and not with_passkey:
            _keep_for_sheet(request, response, spares)
        return response

    picture = adapter.build_totp_svg(app_codes.pairing_address(user, secret))
    response = form_page(
        request,
        AuthenticatorForm,
        submit,
        title="Replace your authenticator app" if replacing else "Protect your sign-in",
        lead="" if given else "This site holds sensitive records, so signing in takes a second step.",
        button="Use this app",
        template="account/authenticator.html",
        sealed_secret=adapter.encrypt(" ".join([str(user.pk), secret, *spares])),
        qr_code=base64.b64encode(picture.encode()).decode(),
        key=" ".join(secret[start : start + 4] for start in range(0, len(secret), 4)),
        codes=spares,
        strict=settings.STRICT,
        passkey=passkeys.offer_to_make(request, user.email) if first_factor else None,
        may_start_pilot=may_start_pilot,
        back=reverse("account") if given or replacing else "",
    )
    if request.method == "GET":
        sealed = adapter.encrypt(" ".join([str(request.session.session_key), secret, *spares]))
        cookies.put(response, PAIRING_COOKIE, sealed, PAIRING_WITHIN)
    return response


def new_spare_codes(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not actions.may_have_spare_codes(user):
        return redirect("account")
    if not confirming.is_confirmed(request):
        return confirming.ask(request)

    def submit() -> HttpResponse:
        return render(request, "account/new_spare_codes.html", {"codes": renew_codes(user)})

    title, lead = "Make new spare sign-in codes", "Any that you have now stop working."
    return form_page(request, ConfirmForm, submit, title=title, lead=lead, button="Make them", back="../")


def _secrets_on_page(request: HttpRequest) -> tuple[str, list[str]]:
    """The app's secret and the spare codes wait in the form, sealed, since a session is stored readable."""
    if request.method == "POST":
        sealed, expected = request.POST.get("sealed_secret", ""), str(request.user.pk)
    else:
        # The session's key changes when a factor is set up, so a secret that is in use is never shown again.
        sealed, expected = cookies.get(request, PAIRING_COOKIE), str(request.session.session_key)
    with suppress(ValueError, crypto.WrongKey):
        owner, secret, *spares = get_adapter().decrypt(sealed).split()
        if owner == expected:
            return secret, spares
    return app_codes.new_secret(), spare_codes.generate()


def _keep_for_sheet(request: HttpRequest, response: HttpResponse, spares: list[str]) -> None:
    ticket = stash.put(" ".join(spares).encode(), study=None, purpose=_sheet_purpose(request), lasting=SHEET_WITHIN)
    cookies.put(response, SHEET_COOKIE, ticket, SHEET_WITHIN)


def _sheet_purpose(request: HttpRequest) -> str:
    """The session's key changes before any newer codes can be made, so a sheet never has old ones."""
    return f"spare-codes/{request.session.session_key}"
