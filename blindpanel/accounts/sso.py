"""Single sign-on through OpenID Connect. It stands in for the password, and never for a link.

Nothing of the provider's answer is stored but a digest of who the person is there.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from allauth.account.utils import get_next_redirect_url
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET

from blindpanel.accounts import actions, gate, joining, oidc, passkeys
from blindpanel.accounts.adapters import SSO_TO_LINK
from blindpanel.accounts.credentials import Credential
from blindpanel.digests import canonical, digest
from blindpanel.errors import Forbidden
from blindpanel.models import User
from blindpanel.ops.environment import Provider
from blindpanel.studies import membership
from blindpanel.web.pages import signed_in

# In the session: the attempts under way, one for each tab.
ATTEMPTS = "sso_attempts"
MAX_ATTEMPTS, ATTEMPT_SECONDS = 5, 15 * 60
# Only a max_age obliges the provider to say when it asked. Some refuse a max_age of 0.
AFRESH_SECONDS = 60
# The methods of RFC 8176, by what they show.
FACTORS = {
    "knows": ["pwd", "pin", "kba"],
    "has": ["otp", "hwk", "swk", "sc", "sms", "tel"],
    "is": ["fpt", "face", "iris", "retina", "vbm"],
}
WITHOUT_ADDRESS = (
    "So this site cannot tell which link or account is yours. Go back and use a password or passkey, "
    "or ask the site's operator."
)

log = logging.getLogger(__name__)


class Refused(Forbidden):
    """The message is logged too, so it names nobody."""

    title = oidc.SsoFailed.title


@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """Reached by a link, since the CSP lets no form lead to another site.

    Someone who is already signed in is confirming that it is still they, so the provider must ask them afresh.
    """
    max_age = None
    if request.user.is_authenticated:
        if not request.user.sso_identity:
            return redirect("home")
        max_age = AFRESH_SECONDS
    elif settings.SSO_SECOND_FACTOR:
        # A second factor that the provider saw must be no older than a session here may be.
        max_age = settings.SESSION_COOKIE_AGE
    callback = request.build_absolute_uri(reverse("sso-callback"))
    attempt = oidc.Attempt(callback, max_age, afresh=request.user.is_authenticated)
    with _provider() as provider:
        address = oidc.Client(provider).sign_in_address(attempt)
    attempts = [*request.session.get(ATTEMPTS, []), (asdict(attempt), get_next_redirect_url(request))]
    request.session[ATTEMPTS] = attempts[-MAX_ATTEMPTS:]
    return redirect(address)


@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    with _provider() as provider:
        code = oidc.code_in(request.GET)
        attempt, onward = _take_attempt(request)
        if request.user.is_authenticated and not (attempt and attempt.afresh):
            # The Back button, or a second tab.
            return redirect(onward or "home")
        if attempt is None:
            raise Refused("This sign-in took too long, was already used, or began in another browser. Try again.")
        client = oidc.Client(provider)
        answer = client.finish(attempt, code)
        identity = digest("site", "sso", canonical([answer.claims["iss"], answer.claims["sub"]]))
        if request.user.is_authenticated:
            _confirm(request, identity, answer.claims)
            return redirect(onward or "home")
        if user := User.objects.filter(sso_identity=identity).first():
            two_factors = _stands_for_two_factors(answer.claims, user)
            return gate.let_in(request, user, second_factor_given=two_factors, onward=onward)
        return _first_visit(request, identity, answer.claims, client.userinfo(answer), onward)


@contextmanager
def _provider() -> Iterator[Provider]:
    """Whatever cause the page names, the log names too."""
    assert settings.SSO_PROVIDER
    try:
        yield settings.SSO_PROVIDER
    except (oidc.SsoFailed, Refused) as problem:
        log.warning("single sign-on failed: %s", problem)
        raise


def _take_attempt(request: HttpRequest) -> tuple[oidc.Attempt | None, str | None]:
    """The attempt that the provider is answering, and where it leads. Each is answered once."""
    attempts = request.session.get(ATTEMPTS, [])
    for position, (fields, onward) in enumerate(attempts):
        attempt = oidc.Attempt(**fields)
        if attempt.state == request.GET.get("state") and time.time() - attempt.began < ATTEMPT_SECONDS:
            del attempts[position]
            # At once, since Django saves no session after a failure.
            request.session.save()
            return attempt, onward
    return None, None


def _confirm(request: HttpRequest, identity: str, claims: oidc.Json) -> None:
    user = signed_in(request)
    if identity != user.sso_identity:
        raise Refused("You signed in at the provider as someone else. Use the sign-in that is linked to this account.")
    gate.record_shown(request, gate.PROVIDER_BOTH if _stands_for_two_factors(claims, user) else gate.PROVIDER)


def _first_visit(
    request: HttpRequest, identity: str, claims: oidc.Json, info: oidc.Json, onward: str | None
) -> HttpResponse:
    email = _address(claims, info)
    user = User.objects.filter(email=email).first()
    if user and (user.has_usable_password() or passkeys.of(user).exists()):
        request.session[SSO_TO_LINK] = (user.pk, identity, int(time.time()))
        messages.info(request, "To link single sign-on to your account, sign in now with your password or passkey.")
        return redirect(reverse("account_login", query={"next": onward} if onward else None))

    link = joining.waiting_link(request)
    if link is None:
        raise Refused("You have no account here. Open your invitation link first, or ask the site's operator.")
    token, credential = link.kwargs["token"], Credential(sso_identity=identity)
    name = str(claims.get("name") or info.get("name") or email)[:100]
    two_factors = _stands_for_two_factors(claims, user)
    if link.func is joining.invitation:
        offer = membership.find_invitation(token)
        _check_address(offer.email, email)
        user = actions.join_by_invitation(token, name=name, credential=credential)
        return gate.let_in(request, user, second_factor_given=two_factors, onward=joining.first_page(offer.study))
    _check_address(actions.find_link(token).email, email)
    user = actions.use_link(token, name=name, credential=credential)
    return gate.let_in(request, user, second_factor_given=two_factors)


def _address(claims: oidc.Json, info: oidc.Json) -> str:
    """Some providers never say whether it is verified. Either way it opens nothing without a link or password."""
    email = claims.get("email") or info.get("email")
    if not email:
        raise Refused(f"The provider sent no e-mail address (the claim email). {WITHOUT_ADDRESS}")
    for source in (claims, info):
        if str(source.get("email_verified")).lower() not in ("true", "1", "none"):
            raise Refused(f"The provider has not verified your e-mail address (email_verified). {WITHOUT_ADDRESS}")
    return str(email).lower()


def _check_address(invited: str, vouched_for: str) -> None:
    if invited != vouched_for:
        raise Refused("The link is for another e-mail address than the one that your provider has for you.")


def _stands_for_two_factors(claims: oidc.Json, user: User | None) -> bool:
    """The operator's word is not enough: a sign-in that the ID token does not show to be stronger counts as one."""
    if not settings.SSO_SECOND_FACTOR:
        return False
    if _shows_two_factors(claims):
        return True
    if user and actions.has_second_factor(user):
        log.info("single sign-on showed one factor, so the site asks for its own: user=%d", user.pk)
        return False
    raise Refused(
        "The provider did not confirm that you gave a second factor (amr, acr). Sign out there, and sign in with "
        "your second factor. If you did, ask the site's operator to check OIDC_SECOND_FACTOR and OIDC_ACR."
    )


def _shows_two_factors(claims: oidc.Json) -> bool:
    assert settings.SSO_PROVIDER
    if required := settings.SSO_PROVIDER.acr_values:
        return claims.get("acr") in required
    methods = claims["amr"] if isinstance(claims.get("amr"), list) else []
    kinds = 0
    for of_a_kind in FACTORS.values():
        if any(method in of_a_kind for method in methods):
            kinds += 1
    return "mfa" in methods or kinds >= 2
