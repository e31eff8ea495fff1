"""A cookie for someone who has no second factor yet, and so no code with which to get past a stranger's wrong tries.

It lets nobody in. The tries of browsers that have it are only counted apart.
"""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from blindpanel.models import User
from blindpanel.web import cookies

COOKIE, LASTING = "known-browser", timedelta(days=90)


def remember(response: HttpResponse, user: User) -> None:
    cookies.put(response, COOKIE, _mark(user), LASTING)


def is_known(request: HttpRequest, user: User | None) -> bool:
    return user is not None and constant_time_compare(cookies.get(request, COOKIE), _mark(user))


def _mark(user: User) -> str:
    """A new password ends it."""
    return salted_hmac("blindpanel.known-browser", f"{user.pk}/{user.password}", algorithm="sha256").hexdigest()
