"""Actions on accounts. Whatever an operator does to a member's sign-in shows in that member's studies."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from blindpanel import audit
from blindpanel.accounts import app_codes, credentials, passkeys, spare_codes
from blindpanel.accounts.credentials import Credential
from blindpanel.accounts.models import Link, Site
from blindpanel.errors import BadInput, Forbidden, NotFound, WrongState
from blindpanel.models import Study, User
from blindpanel.ops.keyfolder import secret_was_replaced
from blindpanel.studies import membership
from blindpanel.studies.access import locked

NEW_ACCOUNT_LIFE = timedelta(days=7)
RESET_LIFE = timedelta(days=1)
NO_LINK = "This link has expired, was replaced or was already used. Ask the site's operator for a new one."
OWN_RESET = (
    "A reset would sign you out, so you cannot reset yourself. Change your password or app under your own name at the "
    "top of the page. If you have forgotten it, ask another operator, or run `blindpanel reset` on the server."
)
FACTOR_MEANWHILE = "This account has meanwhile been given a second factor. Sign out, and sign in with it."

log = logging.getLogger(__name__)


class Shut(Forbidden):
    title = "You cannot sign in"


def first_account_token() -> str:
    """Only someone who can read the key folder or the server's output knows it. It works while there is no account."""
    return salted_hmac("blindpanel.first-account", "", algorithm="sha256").hexdigest()


def has_accounts() -> bool:
    """A real site always has an active operator. The disabled accounts of a rehearsal do not count."""
    return User.objects.filter(is_active=True).exists()


def check_first_account_token(token: str) -> None:
    if has_accounts() or not constant_time_compare(token, first_account_token()):
        raise NotFound("This link is wrong, or the site already has its first account.")


def make_first_account(token: str, *, email: str, name: str, credential: Credential) -> User:
    checked = credentials.check(credential, User(email=email, name=name))
    with _changing_accounts():
        check_first_account_token(token)
        return credentials.create_account(
            checked, email=email.lower(), name=name, is_operator=True, may_start_studies=True
        )


def join_by_invitation(token: str, *, name: str, credential: Credential) -> User:
    """For someone who has no account yet."""
    checked = credentials.check(credential, User(email=membership.find_invitation(token).email, name=name))
    with _changing_accounts():
        user = credentials.create_account(checked, email=membership.find_invitation(token).email, name=name)
        membership.accept_invitation(user, token)
    return user


def find_link(token: str) -> Link:
    link = Link.objects.filter(token_hash=membership.hash_token(token), expires_at__gt=timezone.now()).first()
    if link is None:
        raise NotFound(NO_LINK)
    return link


def needs_credential(link: Link) -> bool:
    return link.user is None or not (link.user.has_usable_password() or link.user.sso_identity)


def may_take_passkey(link: Link) -> bool:
    """A link that resets only the password must not get round the second factor."""
    return link.user is None or not has_second_factor(link.user)


def has_second_factor(user: User) -> bool:
    """Spare codes only stand in for one."""
    return Authenticator.objects.filter(user=user).exclude(type=Authenticator.Type.RECOVERY_CODES).exists()


def has_code(user: User) -> bool:
    return has_app(user) or spare_codes.left(user) > 0


def may_have_spare_codes(user: User) -> bool:
    """Without a password or single sign-on to go with it, a code alone would open the account."""
    return bool(user.has_usable_password() or user.sso_identity) and has_second_factor(user)


def has_app(user: User) -> bool:
    return app_codes.of(user).exists()


def use_link(token: str, *, name: str = "", credential: Credential | None = None) -> User:
    """Make the account, or open it again. A link that resets only the second factor takes no credential."""
    link = find_link(token)
    checked = credentials.check(credential, link.user or User(email=link.email, name=name)) if credential else None
    with _changing_accounts():
        link = find_link(token)
        if needs_credential(link) != (credential is not None):
            raise NotFound(NO_LINK)
        if credential and credential.passkey and not may_take_passkey(link):
            raise BadInput("Only your password was reset, so please choose a new one.")
        link.delete()
        if link.user is None:
            assert checked
            rights = {"is_operator": link.is_operator, "may_start_studies": link.may_start_studies}
            return credentials.create_account(checked, email=link.email, name=name, **rights)
        if checked:
            credentials.assign(link.user, checked)
            end_sessions(link.user)
        log.info("reset link used: user=%d", link.user.pk)
        return link.user


def change_password(user: User, password: str) -> None:
    checked = credentials.check(Credential(password, user.sso_identity), user)
    with as_signed_in(user):
        credentials.assign(user, checked)
        end_sessions(user)
    log.info("password changed: user=%d", user.pk)


def add_passkey(user: User, passkey: passkeys.Passkey, *, name: str = "", first_factor: bool = False) -> None:
    """`first_factor` is for a session that has not shown a second factor, since the account had none."""
    with as_signed_in(user):
        if first_factor and has_second_factor(user):
            raise WrongState(FACTOR_MEANWHILE)
        passkeys.add(user, passkey, name)
    log.info("passkey added: user=%d", user.pk)


def remove_passkey(user: User, passkey_id: int) -> None:
    with as_signed_in(user):
        if not passkeys.of(user).filter(pk=passkey_id).delete()[0]:
            raise NotFound("You have no such passkey.")
        by_app = has_app(user) and (user.has_usable_password() or user.sso_identity)
        if not (passkeys.of(user).exists() or by_app or (user.sso_identity and settings.SSO_SECOND_FACTOR)):
            raise WrongState("You could not sign in without this passkey. Add another one first.")
        if not has_second_factor(user):
            spare_codes.of(user).delete()
    log.info("passkey removed: user=%d", user.pk)


def link_sso(user: User, identity: str) -> None:
    """Only once the user has shown both that identity and their own sign-in."""
    with as_signed_in(user):
        credentials.check_unlinked(identity)
        user.sso_identity = identity
        user.save(update_fields=["sso_identity"])
    log.info("single sign-on linked: user=%d", user.pk)


def end_other_sessions(user: User) -> None:
    with as_signed_in(user):
        end_sessions(user)
    log.info("other sign-ins ended: user=%d", user.pk)


def end_all_sessions(operator: User) -> None:
    """Everyone's, with their API tokens."""
    require_operator(operator)
    with as_signed_in(operator):
        User.objects.update(credentials_changed_at=timezone.now())
        operator.refresh_from_db()
    log.info("all sign-ins ended: by=%d", operator.pk)


def end_sessions(user: User) -> None:
    """Their API tokens end too."""
    user.credentials_changed_at = timezone.now()
    user.save(update_fields=["credentials_changed_at"])


def require_operator(user: User) -> None:
    if not user.is_operator:
        raise Forbidden("Only the site's operators manage accounts.")


def find_account(user_id: int) -> User:
    user = User.objects.filter(pk=user_id).first()
    if user is None:
        raise NotFound("There is no such account.")
    return user


def offer_account(operator: User, *, email: str, is_operator: bool, may_start_studies: bool) -> str:
    """Return the token of a one-time link. It replaces any earlier one for the address."""
    require_operator(operator)
    with _changing_accounts():
        credentials.check_new_address(email.lower())
        log.info("account offered: by=%d operator=%s", operator.pk, is_operator)
        return _new_link(email.lower(), NEW_ACCOUNT_LIFE, is_operator=is_operator, may_start_studies=may_start_studies)


def withdraw_offer(operator: User, link_id: int) -> None:
    require_operator(operator)
    if not Link.objects.filter(pk=link_id, user=None).delete()[0]:
        raise NotFound("That link was already used or withdrawn.")


def change_account(
    operator: User, user_id: int, *, is_active: bool, is_operator: bool, may_start_studies: bool
) -> None:
    """An account's address and name are not among the things that an operator can change."""
    require_operator(operator)
    with _changing_accounts():
        user = find_account(user_id)
        others = User.objects.filter(is_operator=True, is_active=True).exclude(pk=user.pk)
        if not (is_active and is_operator) and not others.exists():
            raise WrongState("The site needs an operator. Make someone else one first.")
        if is_active != user.is_active:
            end_sessions(user)
            _tell_studies(user, operator, "account.enabled" if is_active else "account.disabled")
        rights = {"is_active": is_active, "is_operator": is_operator, "may_start_studies": may_start_studies}
        User.objects.filter(pk=user.pk).update(**rights)
    log.info("account changed: user=%d by=%d %s", user.pk, operator.pk, rights)


def reset(operator: User | None, user_id: int, *, password: bool, second_factor: bool) -> str:
    """Shut the account until the returned token is used. The command on the host has no `operator`."""
    if operator:
        require_operator(operator)
        if operator.pk == user_id:
            raise WrongState(OWN_RESET)
    if not (password or second_factor):
        raise BadInput("Choose what to reset: the password, the second factor or both.")
    with _changing_accounts():
        user = find_account(user_id)
        if password:
            credentials.assign(user, credentials.check(Credential(), user))
        if second_factor:
            Authenticator.objects.filter(user=user).delete()
        end_sessions(user)
        _tell_studies(user, operator, "account.reset", password=password, second_factor=second_factor)
        log.info("account reset: user=%d by=%s", user.pk, operator.pk if operator else "command")
        return _new_link(user.email, RESET_LIFE, user=user)


def require_open(user: User) -> None:
    """Say why not only to someone who has shown the account's password or passkey."""
    if not user.is_active:
        raise Shut("The site's operator has disabled this account. Ask them if you think that is a mistake.")
    if Link.objects.filter(user=user).exists():
        raise Shut(
            "This account has been reset. Open the link that the site's operator gave you, or ask for a new one."
        )


@contextmanager
def _changing_accounts() -> Iterator[None]:
    """A transaction in which nobody else changes an account."""
    with transaction.atomic():
        Site.objects.select_for_update().first()
        # A second factor that was sealed under the old secret would be lost.
        if secret_was_replaced():
            raise WrongState("The site is waiting to be restarted. Nothing was changed. Try again in a minute.")
        yield


@contextmanager
def as_signed_in(user: User) -> Iterator[None]:
    """A request that was under way during a reset must not undo it."""
    with _changing_accounts():
        if not User.objects.filter(pk=user.pk, credentials_changed_at=user.credentials_changed_at).exists():
            raise Forbidden("Your sign-in has ended. Nothing was changed.")
        yield


def _new_link(email: str, valid_for: timedelta, **fields: Any) -> str:
    token = secrets.token_urlsafe(32)
    Link.objects.filter(email=email).delete()
    Link.objects.create(
        email=email, token_hash=membership.hash_token(token), expires_at=timezone.now() + valid_for, **fields
    )
    return token


def _tell_studies(member: User, operator: User | None, action: str, **data: bool) -> None:
    for study in Study.objects.filter(members__user=member).distinct().order_by("pk"):
        with locked(study):
            audit.append(study, operator, action, user=member.pk, **data)
