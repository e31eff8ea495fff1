"""What the site says when a request cannot be served. These pages need no database."""

import errno
import sys
import time

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from blindpanel.accounts import unsent_forms
from blindpanel.accounts.models import Site
from blindpanel.ops.keyfolder import read_site_secret

# A title and a message.
Words = tuple[str, str]

WORDS = {
    400: ("That request could not be read", "Nothing was changed. Check the address, or go back and try again."),
    401: ("Your sign-in had ended", "Nothing was changed. Sign in again, and then send the file once more."),
    403: ("Not allowed", "Nothing was changed. If the page was open for long, reload it. This site needs cookies."),
    404: ("Not found", "There is no such page. If you followed a one-time link, check that you have all of it."),
    413: ("The file is too large", "The limit is 256 MB. Nothing was changed. Remove unneeded columns, and try again."),
    429: ("Too many requests", "Nothing was changed. Wait a minute, and then reload this page."),
    500: (
        "Something went wrong",
        "The server met a fault of its own, so do not count on this step having been saved. Try it again, and if "
        "the fault stays, tell the site's operator the time.",
    ),
    503: (
        "Not saved: the server cannot store anything just now",
        "Its disk is full, or its database is busy or out of reach. What was saved earlier is safe. Keep this page "
        "open, and reload it in a minute to send the same again. If that fails too, tell the site's operator.",
    ),
}
BUSY = ("The server is busy", "Too much other work is waiting. Nothing was changed. Try again in a minute.")
NO_TOKEN = ("There is no token that works", "Send one over HTTPS, as the header “Authorization: Bearer …”.")
NOT_HTTPS = ("The API takes HTTPS only", "If a token was sent, others may have read it on the way. Revoke it.")


def too_much(most_bytes: int) -> Words:
    return "Too much was sent", f"The limit here is {most_bytes:,} bytes. Nothing was changed. Go back, and send less."


def is_api(path: str) -> bool:
    return path.startswith("/api/")


def fault(path: str, status: int, words: Words | None = None) -> HttpResponse:
    title, message = words or WORDS[status]
    headers = {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif status == 429:
        headers["Retry-After"] = str(seconds_to_next_minute())
    elif status == 503:
        headers["Retry-After"] = "60"
    if is_api(path):
        return JsonResponse({"detail": f"{title}. {message}"}, status=status, headers=headers)
    page = render_to_string("fault.html", {"title": title, "message": message})
    return HttpResponse(page, status=status, headers=headers)


def seconds_to_next_minute() -> int:
    """Rate limits start afresh then."""
    return 60 - int(time.time()) % 60


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return fault(request.path, 400)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return fault(request.path, 403)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return fault(request.path, 404)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again in another tab outdates this tab's CSRF token. What was typed is kept, and not acted on."""
    kept = unsent_forms.keep(request) if request.POST.get("csrfmiddlewaretoken") else None
    return kept or fault(request.path, 403)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
    if no_room or isinstance(error, OperationalError | InterfaceError):
        return fault(request.path, 503)
    return fault(request.path, 500)


@require_safe
@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """For a monitor or load balancer: can this process reach its database and its key folder?"""
    try:
        Site.objects.exists()
    except (OperationalError, InterfaceError):
        return JsonResponse({"status": "no database"}, status=503)
    if read_site_secret(settings.KEY_FOLDER) != settings.SECRET_KEY:
        return JsonResponse({"status": "no keys"}, status=503)
    return JsonResponse({"status": "ok"})
