"""How a one-time link's token reaches the site, without passing through an address that a proxy logs.

A link carries it after the "#", which browsers do not send. A script posts it, or without JavaScript its holder pastes
the link. From then on it waits in a cookie, since a session would store it readable.
"""

import re
from functools import wraps
from urllib.parse import unquote

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import Resolver404, ResolverMatch, resolve, reverse

from blindpanel.accounts.gate import before_second_factor
from blindpanel.digests import digest
from blindpanel.errors import BadInput
from blindpanel.web import cookies
from blindpanel.web.forms import CodeField
from blindpanel.web.pages import View, form_page

COOKIE = "link"
_PATH = re.compile(r"\b(?:welcome|invitations|links)/[\w-]+", re.ASCII)


class PasteForm(forms.Form):
    link_secret = CodeField(label="Your link", help_text="Copy all of it from the message that you were sent.")


def link_address(page: str, token: str) -> str:
    """The link to hand out, from the site's root on."""
    return f"{reverse('open-link')}#{reverse(page, args=[token]).strip('/')}"


def behind_link(view: View) -> View:
    """For a page that takes a token. Where that comes in the path, as in 0.1.0's links, it is moved out at once."""

    @login_not_required
    @before_second_factor
    @wraps(view)
    def moved(request: HttpRequest, token: str) -> HttpResponse:
        if request.resolver_match and request.resolver_match.func is moved:
            return _to_page(request.path_info, keep_form=request.method == "POST")
        return view(request, token)

    return moved


@login_not_required
@before_second_factor
def open_link(request: HttpRequest) -> HttpResponse:
    def submit(link_secret: str) -> HttpResponse:
        found = _PATH.search(unquote(link_secret))
        if found is None:
            raise BadInput("That is not a whole link to this site. Copy it again, up to its last character.")
        return _to_page(f"/{found[0]}/")

    lead = "If your link did not open by itself, paste it here."
    return form_page(
        request,
        PasteForm,
        submit,
        title="Open your link",
        lead=lead,
        button="Continue",
        template="account/open_link.html",
    )


@login_not_required
def at_link(request: HttpRequest, mark: str) -> HttpResponse:
    """The mark keeps a form from acting on another link that was opened after it."""
    link = waiting(request)
    if link is None or mark != _mark(cookies.get(request, COOKIE)):
        return redirect("open-link")
    return link.func(request, **link.kwargs)


def waiting(request: HttpRequest) -> ResolverMatch | None:
    """The link that was last opened in this browser."""
    path = cookies.get(request, COOKIE)
    try:
        return resolve(path) if _PATH.fullmatch(path.strip("/")) else None
    except Resolver404:
        return None


def waiting_page(request: HttpRequest) -> str:
    return reverse("at-link", args=[_mark(cookies.get(request, COOKIE))])


def _to_page(path: str, *, keep_form: bool = False) -> HttpResponse:
    response = HttpResponseRedirect(reverse("at-link", args=[_mark(path)]), preserve_request=keep_form)
    cookies.put(response, COOKIE, path)
    return response


def _mark(path: str) -> str:
    return digest("site", "link", path.encode())[:8]
