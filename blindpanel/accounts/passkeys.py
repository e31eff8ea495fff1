"""Passkeys (WebAuthn). The device must verify its user, so one stands for password and second factor together.

allauth stores them and fido2 checks them. allauth's own pages need an account and a session before a passkey is made,
so the challenge travels in the form instead: signed, good for one browser, and good once.
"""

import ipaddress
import json
import logging
from typing import Any

from allauth.mfa.models import Authenticator
from allauth.mfa.webauthn.internal.auth import WebAuthn, get_credentials
from django.conf import settings
from django.core import signing
from django.core.cache import cache
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.crypto import salted_hmac
from fido2.server import Fido2Server
from fido2.utils import websafe_encode
from fido2.webauthn import (
    AuthenticationResponse,
    PublicKeyCredentialRpEntity,
    PublicKeyCredentialUserEntity,
    ResidentKeyRequirement,
    UserVerificationRequirement,
)

from blindpanel.errors import BadInput
from blindpanel.models import User

# The form's hidden fields: the device's answer, and the challenge that it answers.
ANSWER, CHALLENGE = "passkey", "passkey_challenge"
CHALLENGE_SECONDS = 3600
REFUSED = "That passkey was not accepted. It must be unlocked with a fingerprint, a face or a PIN. Please try again."
# What fido2 raises for an answer that is wrong or malformed.
_UNUSABLE = (ValueError, TypeError, LookupError, AttributeError)

Passkey = dict[str, Any]

log = logging.getLogger(__name__)


def of(user: User) -> QuerySet[Authenticator]:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.WEBAUTHN).order_by("pk")


def was_used(request: HttpRequest) -> bool:
    return bool(request.POST.get(ANSWER))


def offer_to_make(request: HttpRequest, email: str, user: User | None = None) -> dict[str, str] | None:
    """What `account/passkey_button.html` needs. None where browsers allow no passkey."""
    if not _has_host_name(request):
        return None
    # A device keeps one passkey for each ID, so the one made after a reset replaces the one that no longer works.
    handle = salted_hmac("blindpanel.passkey-owner", email, algorithm="sha256").digest()
    owner = PublicKeyCredentialUserEntity(id=handle, name=email, display_name=email)
    options, state = _server(request).register_begin(
        owner,
        credentials=get_credentials(user) if user else [],
        resident_key_requirement=ResidentKeyRequirement.REQUIRED,
        user_verification=UserVerificationRequirement.REQUIRED,
    )
    return _offer(request, options, state)


def offer_to_use(request: HttpRequest) -> dict[str, str] | None:
    if not _has_host_name(request):
        return None
    return _offer(
        request, *_server(request).authenticate_begin([], user_verification=UserVerificationRequirement.REQUIRED)
    )


def made(request: HttpRequest) -> Passkey:
    """The new passkey that the form holds, checked."""
    state = _challenge(request)
    try:
        passkey = json.loads(request.POST[ANSWER])
        checked = _server(request).register_complete(state, passkey)
    except _UNUSABLE:
        raise BadInput(REFUSED) from None
    assert checked.credential_data
    passkey["id"] = passkey["rawId"] = websafe_encode(checked.credential_data.credential_id)
    return passkey


def add(user: User, passkey: Passkey, name: str = "") -> None:
    """The caller holds the lock on accounts."""
    if _find(passkey["id"]):
        raise BadInput("This passkey is already in use here.")
    WebAuthn.add(user, name or f"Passkey {of(user).count() + 1}", passkey)


def owner(request: HttpRequest) -> User:
    """Whose passkey has just answered the form's challenge."""
    state = _challenge(request)
    try:
        answer = json.loads(request.POST[ANSWER])
        stored = _find(str(answer["id"]))
        if stored is None:
            raise BadInput("This site does not know that passkey. It may have been removed, or the account reset.")
        _server(request).authenticate_complete(state, [stored.wrap().authenticator_data.credential_data], answer)
        counter = AuthenticationResponse.from_dict(answer).response.authenticator_data.counter
    except _UNUSABLE:
        raise BadInput(REFUSED) from None
    _record_use(stored, counter)
    return stored.user


def _record_use(passkey: Authenticator, counter: int) -> None:
    """A device that counts its signatures never goes back, unless its key was copied. Synced passkeys always say 0."""
    with transaction.atomic():
        stored = Authenticator.objects.select_for_update().filter(pk=passkey.pk).first()
        if stored is None:
            raise BadInput(REFUSED)
        last = stored.data.get("counter", stored.wrap().authenticator_data.counter)
        if last and counter <= last:
            log.warning("passkey may have been copied: user=%d", stored.user_id)
            raise BadInput("This passkey seems to have been copied, so it was refused. Tell the site's operator.")
        stored.data["counter"], stored.last_used_at = counter, timezone.now()
        stored.save(update_fields=["data", "last_used_at"])


def _server(request: HttpRequest) -> Fido2Server:
    """Stricter than the defaults, which also accept a subdomain, another port and a frame."""
    site = PublicKeyCredentialRpEntity(name="Blind Panel", id=split_domain_port(request.get_host())[0])
    origins = (f"{request.scheme}://{request.get_host()}", settings.SITE_URL)
    return Fido2Server(site, verify_origin=lambda origin: origin in origins, verify_top_origin=lambda origin: False)


def _find(credential_id: str) -> Authenticator | None:
    # There are few, and the two databases compare JSON text differently.
    for stored in Authenticator.objects.filter(type=Authenticator.Type.WEBAUTHN):
        if stored.data["credential"]["id"] == credential_id:
            return stored
    return None


def _offer(request: HttpRequest, options: Any, state: dict[str, Any]) -> dict[str, str]:
    return {"options": json.dumps(dict(options)["publicKey"]), "challenge": signing.dumps(state, salt=_salt(request))}


def _challenge(request: HttpRequest) -> dict[str, Any]:
    try:
        state = signing.loads(request.POST.get(CHALLENGE, ""), salt=_salt(request), max_age=CHALLENGE_SECONDS)
    except signing.BadSignature:
        state = None
    if not state or not cache.add(f"passkey-challenge/{state['challenge']}", True, CHALLENGE_SECONDS):
        raise BadInput("This page was open for too long. Please try again.")
    return state


def _salt(request: HttpRequest) -> str:
    """Ties a challenge to this browser."""
    get_token(request)
    return f"blindpanel.passkey/{request.META['CSRF_COOKIE']}"


def _has_host_name(request: HttpRequest) -> bool:
    try:
        ipaddress.ip_address(split_domain_port(request.get_host())[0].strip("[]"))
    except ValueError:
        return True
    return False
