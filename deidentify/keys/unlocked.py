"""A right passphrase keeps the identity key open for a short while, in one browser.

The key is wrapped once more, under a one-time key that the server never stores. So storage alone opens nothing.
"""

import hmac
import secrets
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from blindpanel import audit, crypto
from blindpanel.digests import context
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.roles import Can
from deidentify.keys.datakey import DataKey
from deidentify.keys.identity import IdentityKey
from deidentify.models import Wrap

MINUTES = 15
LASTS = timedelta(minutes=MINUTES)


def keep_open(actor: Actor, key: IdentityKey, *, session: str) -> str:
    """Return the ticket for the browser to hold. It ends the custodian's earlier one."""
    ticket = secrets.token_urlsafe(32)
    with acting(actor, Can.HOLD_KEY, beside_work=True) as custodian:
        key.require_current()
        lock(actor)
        wrap = Wrap(secret=Wrap.Secret.BROWSER, custodian=custodian, salt=b"")
        wrapped = crypto.seal(_one_time_key(ticket, session), key.secret, context(actor.study.pk, wrap.purpose))
        DataKey(actor.study).seal(wrap, wrapped).save()
    return ticket


def use(actor: Actor, ticket: str, *, session: str, to: str) -> IdentityKey | None:
    """None if the key is locked. `to` names the operation in the audit trail."""
    with acting(actor, Can.HOLD_KEY, beside_work=True):
        found = _open(actor, ticket, session)
        if found is None:
            return None
        audit.record(actor, "key.used", to=to)
    return found[0]


def open_until(actor: Actor, ticket: str, *, session: str) -> datetime | None:
    found = _open(actor, ticket, session)
    return found[1] if found else None


def lock(actor: Actor) -> None:
    _wraps().filter(custodian=actor.require(Can.HOLD_KEY)).delete()


def lock_all(user_id: int) -> None:
    _wraps().filter(custodian__user=user_id).delete()


def sweep() -> None:
    _wraps().filter(created_at__lte=timezone.now() - LASTS).delete()


def _open(actor: Actor, ticket: str, session: str) -> tuple[IdentityKey, datetime] | None:
    wrap = _wraps().filter(custodian=actor.require(Can.HOLD_KEY), created_at__gt=timezone.now() - LASTS).first()
    if wrap is None:
        return None
    wrapped = DataKey(actor.study).open(wrap)
    try:
        secret = crypto.unseal(_one_time_key(ticket, session), wrapped, context(actor.study.pk, wrap.purpose))
    except crypto.WrongKey:
        return None
    return IdentityKey(actor.study, secret), wrap.created_at + LASTS


def _wraps() -> QuerySet[Wrap]:
    return Wrap.objects.filter(secret=Wrap.Secret.BROWSER)


def _one_time_key(ticket: str, session: str) -> bytes:
    """A ticket is useless in any other session, so it ends with the sign-in."""
    return hmac.digest(ticket.encode(), context("session", session), "sha256")
