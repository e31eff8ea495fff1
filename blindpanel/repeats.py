"""How pages and the API alike give a repeated request the first one's answer.

Digests and seals are keyed by a secret that only the sender holds, so a stored reply tells a reader nothing.
"""

import hmac
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar
from uuid import UUID

from django.db import IntegrityError, models, transaction
from django.utils import timezone

from blindpanel import crypto
from blindpanel.digests import context

_SWEPT_AT_ONCE = 200


class AnyReply(models.Model):
    """The answer to a request that must not act twice. A subclass makes `key` unique."""

    # Which request this is meant to be, and a digest of what it said.
    key = models.CharField(max_length=64)
    request = models.CharField(max_length=64)
    # Empty while the request is under way.
    sealed = models.BinaryField(default=b"")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        abstract = True


R = TypeVar("R", bound=AnyReply)


@dataclass(frozen=True, repr=False)
class Sender:
    secret: str
    scope: UUID | str

    def digest(self, purpose: str, text: str) -> str:
        return self._keyed(purpose, text).hex()

    def seal(self, name: str, answer: bytes) -> bytes:
        return crypto.seal(self._keyed("seal", name), answer, context(self.scope, "reply"))

    def open(self, name: str, reply: AnyReply) -> bytes:
        return crypto.unseal(self._keyed("seal", name), reply.sealed, context(self.scope, "reply"))

    def _keyed(self, purpose: str, text: str) -> bytes:
        return hmac.digest(self.secret.encode(), context(self.scope, f"reply/{purpose}") + text.encode(), "sha256")


def claim(model: type[R], *, request: str, lasting: timedelta, **name: Any) -> tuple[R, bool]:
    """The reply of this name, and whether this request is the one that must act. Of several at once, one is.

    `lasting` frees the name of a request that a crash cut short.
    """
    replies = model._default_manager
    while True:
        earlier = replies.filter(**name).first()
        if earlier and earlier.expires_at > timezone.now():
            return earlier, False
        try:
            with transaction.atomic():
                expired = replies.filter(expires_at__lte=timezone.now())
                # A day's replies can expire overnight, and the next request should not pay for them all.
                replies.filter(pk__in=expired.values("pk")[:_SWEPT_AT_ONCE]).delete()
                if earlier:
                    expired.filter(pk=earlier.pk).delete()
                return replies.create(**name, request=request, expires_at=timezone.now() + lasting), True
        except IntegrityError:
            if not replies.filter(**name).exists():
                raise


def release(reply: AnyReply) -> None:
    """Let the next request of this name act."""
    type(reply)._default_manager.filter(pk=reply.pk).delete()
