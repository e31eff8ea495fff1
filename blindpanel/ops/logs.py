"""Log lines that hold no personal data, whatever a library puts into its message."""

import logging
import time
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from blindpanel.web.addresses import address_of

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


class RequestInLog:
    """A middleware: whatever is logged during a request says which page was asked for, and from where."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        before = _request.set(request)
        try:
            return self.get_response(request)
        finally:
            _request.reset(before)


class Formatter(logging.Formatter):
    """Only this product's own messages are written, which name people by account number.

    Of anyone else's there remains where it came from, and an exception's type and place.
    """

    def format(self, record: logging.LogRecord) -> str:
        parts = [time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created)), record.levelname, record.name]
        if record.name.startswith("blindpanel."):
            parts.append(record.getMessage())
        elif status := getattr(record, "status_code", None):
            parts.append(f"status={status}")
        else:
            parts.append(f"{record.module}:{record.lineno}")
        request = getattr(record, "request", None) or _request.get()
        if isinstance(request, HttpRequest):
            parts.append(_who_and_where(request))
        if record.exc_info and record.exc_info[1]:
            parts.append(describe(record.exc_info[1]))
        return " ".join(parts)


def _who_and_where(request: HttpRequest) -> str:
    page = request.resolver_match and request.resolver_match.url_name
    # Only a user who is already loaded, since logging must not touch the database. The API sets `auth` and `user`.
    user = request.user if hasattr(request, "auth") else getattr(request, "_cached_user", None)
    # An address would show where someone works. Its mark still shows which lines came from one place.
    source = salted_hmac("blindpanel.log", address_of(request), algorithm="sha256").hexdigest()[:12]
    return f"page={page} account={getattr(user, 'pk', None)} source={source}"


def describe(error: BaseException) -> str:
    """An exception's text may quote a cell or a query, so only its type, code and call stack are told."""
    cause = error.__cause__ or error
    codes = [str(code) for name in ("sqlite_errorname", "sqlstate", "errno") if (code := getattr(cause, name, None))]
    places = (
        f"\n  {'/'.join(Path(frame.f_code.co_filename).parts[-3:])}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    )
    return " ".join([type(error).__name__, *codes]) + "".join(places)
