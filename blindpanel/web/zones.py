"""Times are shown in the zone that the reader's browser reports. Without JavaScript they are in UTC, and say so."""

from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from blindpanel.web import cookies

COOKIE = "zone"
_known_zones = cache(available_timezones)


class ReadersZone:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        zone = unquote(cookies.get(request, COOKIE))
        with timezone.override(zone if zone and zone in _known_zones() else None):
            return self.get_response(request)
