"""Spare sign-in codes. Each stands in for the second factor once, and only its hash is stored."""

import secrets

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.contrib.auth.hashers import get_hasher, make_password
from django.db import transaction
from django.db.models import QuerySet

from blindpanel.models import User

COUNT, DIGITS = 10, 12


def of(user: User | None) -> QuerySet[Authenticator]:
    """At most one row, which holds them all."""
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES)


def left(user: User) -> int:
    row = of(user).first()
    return len(row.data["hashes"]) if row else 0


def generate() -> list[str]:
    return [f"{secrets.randbelow(10**DIGITS):0{DIGITS}}" for _ in range(COUNT)]


def hashed(user: User, codes: list[str]) -> Authenticator:
    """Not yet saved. The codes share a salt, so that a try costs one hash and not ten."""
    salt = get_hasher().salt()
    data = {"salt": salt, "hashes": [make_password(code, salt) for code in codes]}
    return Authenticator(user=user, type=Authenticator.Type.RECOVERY_CODES, data=data)


def use(user: User | None, code: str) -> bool:
    """It takes as long whether or not there is such a user, and whether or not they have codes."""
    row = of(user).first()
    # Hashing is slow, so it comes before the transaction.
    code_hash = make_password(code, row.data["salt"] if row else None)
    with transaction.atomic():
        row = of(user).select_for_update().first()
        if row is None or code_hash not in row.data["hashes"]:
            return False
        row.data["hashes"].remove(code_hash)
        row.save(update_fields=["data"])
    return True


def hash_old_codes() -> None:
    """0.1.0 stored a sealed seed, from which the codes could be made again."""
    for row in Authenticator.objects.filter(type=Authenticator.Type.RECOVERY_CODES):
        if "seed" in row.data:
            row.data = hashed(row.user, RecoveryCodes(row).get_unused_codes()).data
            row.save(update_fields=["data"])
