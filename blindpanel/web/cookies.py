"""The site's own cookies. Over HTTPS each is `Secure`, and its name begins with `__Host-`."""

from datetime import timedelta

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponse


def get(request: HttpRequest, name: str) -> str:
    return request.COOKIES.get(settings.COOKIE_PREFIX + name, "")


def starting_with(request: HttpRequest, start: str) -> dict[str, str]:
    found = {}
    for name, value in request.COOKIES.items():
        if value and name.startswith(settings.COOKIE_PREFIX + start):
            found[name.removeprefix(settings.COOKIE_PREFIX)] = value
    return found


def put(response: HttpResponse, name: str, value: str, lasting: timedelta | None = None) -> None:
    """Without `lasting`, it ends when the browser closes."""
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(settings.COOKIE_PREFIX + name, value, lasting, secure=secure, httponly=True, samesite="Lax")


def delete(response: HttpResponse, name: str) -> None:
    response.delete_cookie(settings.COOKIE_PREFIX + name)


class MessageStorage(CookieStorage):
    def __init__(self, request: HttpRequest) -> None:
        self.cookie_name = settings.COOKIE_PREFIX + "messages"
        super().__init__(request)
