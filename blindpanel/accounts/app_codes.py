"""The six-digit codes of an authenticator app (TOTP, RFC 6238).

The QR code asks for SHA-256. Several common apps ignore that and use SHA-1, so the first code tells which it is.
"""

import hashlib
import time
from datetime import UTC, datetime

import pyotp
from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.cache import cache
from django.db.models import QuerySet

from blindpanel.errors import BadInput
from blindpanel.models import User

SECONDS = 30
# How many periods early or late a code may be.
TOLERANCE = 0
SHA256, SHA1 = "sha256", "sha1"


def of(user: User | None) -> QuerySet[Authenticator]:
    """At most one row."""
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP)


def new_secret() -> str:
    return pyotp.random_base32()


def pairing_address(user: User, secret: str) -> str:
    """What the QR code holds."""
    return _app(secret, SHA256).provisioning_uri(name=user.email, issuer_name="Blind Panel")


def paired(user: User, secret: str, code: str) -> Authenticator:
    """Not yet saved. The code is spent."""
    algorithm = next((name for name in (SHA256, SHA1) if _is_current(secret, name, code)), None)
    if algorithm is None:
        raise BadInput("That is not the code that the app shows now. Try the next one, and check your device's clock.")
    if algorithm == SHA1 and settings.STRICT:
        raise BadInput(
            "This app makes its codes with SHA-1, which this site does not allow. Use a passkey, or scan the picture "
            "with an app that supports SHA-256, such as Google Authenticator or FreeOTP."
        )
    _spend(user.pk, code)
    data = {"secret": get_adapter().encrypt(secret), "algorithm": algorithm}
    return Authenticator(user=user, type=Authenticator.Type.TOTP, data=data)


def use(user: User | None, code: str) -> bool:
    row = of(user).first()
    if row is None:
        return False
    return _is_current(get_adapter().decrypt(row.data["secret"]), _algorithm(row), code) and _spend(row.user_id, code)


def users_with_sha1() -> set[int]:
    rows = Authenticator.objects.filter(type=Authenticator.Type.TOTP)
    return {row.user_id for row in rows if _algorithm(row) == SHA1}


def _algorithm(row: Authenticator) -> str:
    """0.1.0 stored none."""
    return row.data.get("algorithm", SHA1)


def _app(secret: str, algorithm: str) -> pyotp.TOTP:
    return pyotp.TOTP(secret, digest=getattr(hashlib, algorithm), interval=SECONDS)


def _is_current(secret: str, algorithm: str, code: str) -> bool:
    # pyotp 2.9 would go through local time, in which an hour comes twice each autumn.
    now = datetime.fromtimestamp(time.time(), UTC)
    # The library takes wide digits for plain ones, so one code could be spent in several spellings.
    return code.isascii() and _app(secret, algorithm).verify(code, for_time=now, valid_window=TOLERANCE)


def _spend(user_id: int, code: str) -> bool:
    """False if it was spent before."""
    return cache.add(f"app-code/{user_id}/{code}", True, timeout=SECONDS * (2 * TOLERANCE + 1) + 1)
