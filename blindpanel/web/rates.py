"""How many pages an account, or an address that is signed out, may ask for in a minute.

Each process counts in its own memory, so a rating pays no write for it. Tokens have their limit in `restapi.guards`.
"""

import hashlib
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib import import_module

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.http import HttpRequest, HttpResponse

from blindpanel.web.addresses import address_of
from blindpanel.web.faults import fault, is_api

_lock = threading.Lock()


class _Minute:
    """All that is remembered, under digests. It is dropped when the next minute is first asked for."""

    def __init__(self) -> None:
        self._salt = secrets.token_bytes(16)
        self._requests: Counter[bytes] = Counter()
        # By session: whose it is.
        self.accounts: dict[bytes, int] = {}

    def digest(self, text: str) -> bytes:
        return hashlib.blake2b(ascii(text).encode(), key=self._salt, digest_size=16).digest()

    def count(self, caller: str) -> None:
        with _lock:
            self._requests[self.digest(caller)] += 1

    def is_spent(self, caller: str) -> bool:
        return bool(self._requests[self.digest(caller)] >= settings.PAGE_RATE)


@lru_cache(maxsize=1)
def _minute(number: int) -> _Minute:
    return _Minute()


def _this_minute() -> _Minute:
    with _lock:
        return _minute(int(time.time() // 60))


def forget() -> None:
    _minute.cache_clear()


def account_of(cookies: Mapping[str, str]) -> int | None:
    """Whose session this is. It is good for counting and sorting, and never for letting anyone in."""
    key = cookies.get(settings.SESSION_COOKIE_NAME)
    account = import_module(settings.SESSION_ENGINE).SessionStore(key).get(SESSION_KEY)
    return int(account) if account else None


def allows_stranger(request: HttpRequest) -> bool:
    minute, address = _this_minute(), address_of(request)
    allowed = not minute.is_spent(address)
    minute.count(address)
    return allowed


class PageRate:
    """It stands ahead of all that reads a body or writes. So it learns whose a session is from its first answer."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if is_api(request.path) and request.path not in ("/api/v1/schema/", "/api/v1/docs/"):
            return self.get_response(request)
        minute, address = _this_minute(), address_of(request)
        key = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        account = minute.accounts.get(minute.digest(key))
        if not account and minute.is_spent(address):
            # Whoever shares an address with a flood can go on working.
            account = account_of(request.COOKIES)
        if minute.is_spent(f"account {account}" if account else address):
            return fault(request.path, 429)

        response = self.get_response(request)
        if key and not account and response.status_code < 500 and hasattr(request, "session"):
            account = request.session.get(SESSION_KEY)
        if account:
            minute.accounts[minute.digest(key)] = account
        minute.count(f"account {account}" if account else address)
        return response
