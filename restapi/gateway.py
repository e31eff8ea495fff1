"""The way into the API. It is imported at its first request, so a site that is used by its pages alone stays small."""

from functools import wraps

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import Resolver404, resolve
from django.views.decorators.csrf import csrf_exempt

from blindpanel.accounts.gate import before_second_factor
from blindpanel.web import faults
from blindpanel.web.pages import View


def _without_session(view: View) -> View:
    @wraps(view)
    def over_https(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_SSL_REDIRECT and not request.is_secure():
            return faults.fault(request.path, 403, faults.NOT_HTTPS)
        return view(request)

    return csrf_exempt(login_not_required(before_second_factor(over_https)))


@_without_session
def api(request: HttpRequest) -> HttpResponse:
    # A redirect to the address with its last slash would lose the body.
    address = request.path_info.removesuffix("/") + "/"
    try:
        request.resolver_match = found = resolve(address, "restapi.routes")
    except Resolver404:
        return JsonResponse({"detail": "There is no such address. /api/v1/docs/ lists them."}, status=404)
    return found.func(request, **found.kwargs)


@_without_session
def schema(request: HttpRequest) -> HttpResponse:
    from restapi.schema import openapi

    return _unless_read(request) or JsonResponse(openapi())


@_without_session
def browser(request: HttpRequest) -> HttpResponse:
    return _unless_read(request) or render(request, "restapi/browser.html")


def _unless_read(request: HttpRequest) -> HttpResponse | None:
    if request.method in ("GET", "HEAD"):
        return None
    return JsonResponse({"detail": "This can only be read."}, status=405, headers={"Allow": "GET, HEAD"})
