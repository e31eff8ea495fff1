"""A form that was sent after its sign-in ended waits here, so that nothing typed is lost.

It is stashed under a key that only a cookie holds, and opens only for the user whose page it came from.
"""

import json
import re
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.signing import BadSignature, Signer
from django.forms.utils import pretty_name
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import resolve, reverse
from django.utils.http import escape_leading_slashes, url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from blindpanel.errors import BadInput
from blindpanel.models import User
from blindpanel.studies.locking import tidying
from blindpanel.web import cookies, stash
from blindpanel.web.pages import done, signed_in

KEPT_FOR = timedelta(days=1)
# Hidden fields: whose page the form was on, and which unsent form is being sent again.
AUTHOR, RESENT = "form_author", "unsent_form"
_NOT_KEPT = {AUTHOR, RESENT, "csrfmiddlewaretoken"}
_IN_WORDS = {"true": "Yes", "on": "Yes", "false": "No"}
SECRET_FIELD = re.compile(r"passphrase|password|passkey|(^|[_-])(code|secret|ticket|again)$")


def unsent_form_context(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Templates call these only where they use them."""
    return {
        "form_author": lambda: _signer().sign(str(request.user.pk)) if request.user.is_authenticated else "",
        "has_unsent_form": lambda: bool(tickets(request, request.user.pk)),
    }


def tickets(request: HttpRequest, user_id: int | None = None) -> dict[str, str]:
    """By cookie name: this user's, or without one everybody's in this browser."""
    return cookies.starting_with(request, f"unsent-{user_id}-" if user_id else "unsent-")


def keep(request: HttpRequest) -> HttpResponse | None:
    """Keep what was posted, if it came from one of this site's pages."""
    author = _author(request)
    if author is None:
        return None
    posted = [(name, value) for name, values in request.POST.lists() if name not in _NOT_KEPT for value in values]
    fields = [(name, value) for name, value in posted if not SECRET_FIELD.search(name)]
    if not fields:
        return not_kept(request)
    form = {
        "page": _page_name(request),
        "action": escape_leading_slashes(request.get_full_path()),
        "fields": fields,
        "incomplete": len(fields) < len(posted) or bool(request.FILES),
    }
    ticket = stash.put(json.dumps(form).encode(), study=None, purpose=_purpose(author), lasting=KEPT_FOR)
    if request.user.is_authenticated and request.user.pk != author:
        response = render(request, "account/unsent_for_another.html", status=403)
    else:
        response = redirect("unsent-form")
    cookies.put(response, f"unsent-{author}-{ticket[:8]}", ticket, KEPT_FOR)
    return response


def not_kept(request: HttpRequest) -> HttpResponse:
    """A bare button, a file or a passphrase is not sent again from here: its own page says what it would do."""
    messages.error(request, "Your sign-in had ended, so that was not saved. Please do it again.")
    page = request.headers.get("Referer", "")
    return HttpResponseRedirect(page if url_has_allowed_host_and_scheme(page, request.get_host()) else reverse("home"))


@require_http_methods(["GET", "HEAD", "POST"])
def unsent_form(request: HttpRequest) -> HttpResponse:
    """Give the form back, to be sent by its author's own click. Posting here discards it."""
    if request.method == "POST":
        return done(request, "The form was discarded. Nothing in it was saved.", "home")
    user = signed_in(request)
    mine = tickets(request, user.pk)
    forms = {name: form for name, ticket in mine.items() if (form := _open(ticket, user.pk))}
    response = render(request, "account/unsent.html", {"forms": forms})
    for name in mine.keys() - forms.keys():
        cookies.delete(response, name)
    return response


def release_if_delivered(request: HttpRequest, response: HttpResponse) -> None:
    """Let go of an unsent form once it is saved, shown again for correction, discarded or kept anew."""
    waiting = tickets(request)
    if not waiting or request.method != "POST" or response.status_code > BadInput.status:
        return
    if (name := request.POST.get(RESENT)) in waiting and (author := _author(request)):
        if _open(waiting[name], author):
            with tidying():
                stash.discard(waiting[name])
        cookies.delete(response, name)


def _author(request: HttpRequest) -> int | None:
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        return None
    try:
        author = int(_signer().unsign(request.POST.get(AUTHOR, "")))
    except BadSignature:
        return None
    return author if User.objects.filter(pk=author, is_active=True).exists() else None


def _page_name(request: HttpRequest) -> str:
    """Such as "Rate XS-736"."""
    match = resolve(request.path_info)
    labels = [value for value in match.kwargs.values() if isinstance(value, str)]
    return " ".join([pretty_name(str(match.url_name).replace("-", " ")), *labels])


def _open(ticket: str, user_id: int) -> dict[str, Any] | None:
    try:
        form = json.loads(stash.fetch(ticket, study=None, purpose=_purpose(user_id)))
    except BadInput:
        return None
    shown = [(pretty_name(name), _IN_WORDS.get(value, value)) for name, value in form["fields"] if value]
    return form | {"shown": shown}


def _purpose(user_id: int) -> str:
    return f"unsent-form/{user_id}"


def _signer() -> Signer:
    return Signer(salt="blindpanel.form-author")
