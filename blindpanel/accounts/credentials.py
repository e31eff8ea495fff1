"""Giving an account what it signs in with."""

import logging
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.hashers import make_password

from blindpanel.accounts import passkeys
from blindpanel.accounts.models import Link
from blindpanel.accounts.passwords import check_strength
from blindpanel.errors import WrongState
from blindpanel.models import User

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Credential:
    """What someone will sign in with: a password, a passkey, or their identity at the single sign-on provider."""

    password: str | None = None
    sso_identity: str = ""
    passkey: passkeys.Passkey | None = None


@dataclass(frozen=True)
class Checked:
    """A credential whose password is strong enough and hashed. That is slow, so it is done before taking the lock."""

    credential: Credential
    password_hash: str


def check(credential: Credential, owner: User) -> Checked:
    if credential.password is not None:
        check_strength(credential.password, owner)
    return Checked(credential, make_password(credential.password))


def create_account(checked: Checked, *, email: str, **fields: Any) -> User:
    """The caller holds the lock on accounts, as for `assign`."""
    check_new_address(email)
    Link.objects.filter(email=email).delete()
    user = User.objects.create(email=email, **fields)
    assign(user, checked)
    log.info("account made: user=%d", user.pk)
    return user


def assign(user: User, checked: Checked) -> None:
    credential = checked.credential
    if credential.passkey:
        passkeys.add(user, credential.passkey)
    if credential.sso_identity not in ("", user.sso_identity):
        check_unlinked(credential.sso_identity)
    user.password = checked.password_hash
    user.sso_identity = credential.sso_identity
    user.save(update_fields=["password", "sso_identity"])


def check_new_address(email: str) -> None:
    if User.objects.filter(email=email).exists():
        raise WrongState("There is already an account for this e-mail address.")


def check_unlinked(identity: str) -> None:
    if User.objects.filter(sso_identity=identity).exists():
        raise WrongState("This single sign-on identity already belongs to another account.")
