"""What every request passes before it reaches an endpoint: its token, the throttle and the parser."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any, cast

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone
from rest_framework import parsers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, ParseError, Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from blindpanel.models import User
from blindpanel.studies.access import Actor
from blindpanel.web import faults, rates
from restapi import tokens
from restapi.models import Token

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Caller:
    actor: Actor
    token: Token
    secret: str = field(repr=False)


class BearerAuthentication(BaseAuthentication):
    """The only way in. A session cookie counts for nothing, so no other site can make a browser call the API."""

    def authenticate(self, request: Request) -> tuple[User, Caller]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        found = tokens.holder(secret.strip()) if is_bearer else None
        if found is None and not rates.allows_stranger(request):
            raise Throttled(faults.seconds_to_next_minute())
        if not is_bearer:
            raise NotAuthenticated("Send a token, as the header “Authorization: Bearer …”. Make one under API.")
        if found is None:
            raise AuthenticationFailed("This token is wrong, has expired or was revoked. Make a new one under API.")
        return found[0].user, Caller(*found, secret.strip())

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenThrottle(BaseThrottle):
    """Processes share a token's allowance for the minute. Each takes a batch at a time, so few requests write."""

    BATCH = 20
    _lock = threading.Lock()
    # By minute, then by token: what this process has taken and not yet spent.
    _left: dict[datetime, dict[str, int]] = {}

    def allow_request(self, request: Request, view: Any) -> bool:
        token, minute = cast(Caller, request.auth).token, timezone.now().replace(second=0, microsecond=0)
        with self._lock:
            if minute not in self._left:
                self._left.clear()
            left = self._left.setdefault(minute, {})
            if left.get(token.secret_hash):
                left[token.secret_hash] -= 1
                return True
        taken = self._take(token, minute)
        if taken:
            with self._lock:
                left[token.secret_hash] = left.get(token.secret_hash, 0) + taken - 1
        return taken > 0

    def wait(self) -> int:
        return 60 - timezone.now().second

    def _take(self, token: Token, minute: datetime) -> int:
        batch, row = min(self.BATCH, settings.API_RATE), Token.objects.filter(pk=token.pk)
        if token.used_at != minute:
            if row.filter(Q(used_at=None) | Q(used_at__lt=minute)).update(used_at=minute, taken=batch):
                return batch
        elif token.taken + batch > settings.API_RATE:
            return 0
        return batch * row.filter(taken__lte=settings.API_RATE - batch).update(taken=F("taken") + batch)


class JSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            # JSON is UTF-8, whatever charset the header names.
            parsed = super().parse(stream, media_type, {"encoding": "utf-8"})
            if not _storable(parsed):
                raise ParseError("Text cannot hold a NUL character or half of a surrogate pair.")
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
        if not isinstance(parsed, dict):
            raise ParseError("The body must be a JSON object.")
        return parsed


def _storable(value: Any) -> bool:
    if isinstance(value, Mapping):
        return _storable([*value, *value.values()])
    if isinstance(value, list):
        return all(_storable(item) for item in value)
    return not (isinstance(value, str) and _UNSTORABLE.search(value))
