"""What every request passes: time-outs, sign-in and the second factor. It adds no query to Django's own two."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.sessions.backends.base import UpdateError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from blindpanel.accounts import unsent_forms
from blindpanel.models import User
from blindpanel.web.pages import View

BEGAN, SEEN, BROWSER = "began", "seen", "browser"
# Set only where this very session showed a second factor: that the account has one proves nothing.
SECOND_FACTOR_GIVEN = "second_factor_given"
# What someone who is already signed in has shown again, and when. `confirming` decides whether it is enough.
SHOWN = "shown"
PASSWORD, CODE, PASSKEY, PROVIDER, PROVIDER_BOTH = "password", "code", "passkey", "provider", "provider-both"
STAMP_SECONDS = 60
UNKNOWN_BROWSER = "an unknown browser"
# By a word in the User-Agent header. Each also claims to be those after it.
_BROWSERS = {
    "Edg": "Edge",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrome": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]


def before_second_factor(view: View) -> View:
    """Mark a view that someone may use before they have set up their second factor."""
    view.before_second_factor = True  # type: ignore[attr-defined]
    return view


def start_clock(request: HttpRequest) -> None:
    request.session[BEGAN] = request.session[SEEN] = int(time.time())
    request.session[BROWSER] = _browser(request.headers.get("User-Agent", ""))
    request.session.pop(SHOWN, None)


def has_timed_out(began: int, seen: int) -> bool:
    now = time.time()
    return now - seen > settings.IDLE_SECONDS or now - began > settings.SESSION_COOKIE_AGE


def record_shown(request: HttpRequest, *factors: str) -> None:
    request.session[SHOWN] = request.session.get(SHOWN, {}) | dict.fromkeys(factors, int(time.time()))
    request.session.cycle_key()


def let_in(request: HttpRequest, user: User, *, second_factor_given: bool, onward: str | None = None) -> HttpResponse:
    """Sign in someone who has shown who they are. Unless that took two factors, their code is asked for next."""
    request.second_factor_given = second_factor_given  # type: ignore[attr-defined]
    return perform_login(request, user, redirect_url=onward)


def _browser(user_agent: str) -> str:
    """Enough for its owner to know it again. The header itself is not kept."""
    browser = next((name for word, name in _BROWSERS.items() if word in user_agent), UNKNOWN_BROWSER)
    system = next((name for name in _SYSTEMS if name in user_agent), None)
    return f"{browser} on {system}" if system else browser


class Gate(LoginRequiredMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        if not request.user.is_authenticated:
            return
        session, now = request.session, int(time.time())
        if has_timed_out(session.setdefault(BEGAN, now), session.setdefault(SEEN, now)):
            auth.logout(request)
        elif now - session[SEEN] >= STAMP_SECONDS or session.modified:
            session[SEEN] = now
            # Before the view, so that a failure here cannot hide an answer that was saved.
            with suppress(UpdateError):
                session.save()
            session.modified = False

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase], *args: Any, **kwargs: Any
    ) -> Any:
        if (
            settings.SECOND_FACTOR_REQUIRED
            and request.user.is_authenticated
            and not request.session.get(SECOND_FACTOR_GIVEN)
            and not hasattr(view_func, "before_second_factor")
        ):
            return redirect(reverse("second-factor", query={"next": request.get_full_path()}))
        return super().process_view(request, view_func, *args, **kwargs)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> Any:
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        return unsent_forms.keep(request) or unsent_forms.not_kept(request)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        unsent_forms.release_if_delivered(request, response)
        return response
