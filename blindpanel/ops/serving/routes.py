"""What a request may cost, told from its method and path before its body is read.

A route that no table here names counts as heavy and takes no file. So forgetting one never costs a rater anything.
"""

import re
from dataclasses import dataclass
from enum import Enum

from django.conf import settings

from blindpanel.web.stashed_file import PIECE_BYTES

# A body up to this size is read at once, whoever sends it.
SMALL_BYTES = 64 * 2**10


class Work(Enum):
    RATING = "rating"
    SIGNING_IN = "signing in"
    FILES = "files"
    OTHER = "other"


@dataclass(frozen=True)
class Route:
    work: Work
    most_bytes: int
    # A study's first page is light for a rater, and may be heavy for other members.
    first_page_of: str | None = None


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_STUDY = "/studies/[^/]+"
_API = "/api/v1" + _STUDY

_LIGHT = _any_of(
    rf"{_STUDY}/rounds/\d+/(rate|resume|practice)/.*",
    rf"{_API}/queues(/.*)?",
    "/unsaved/",
)
_LIGHT_TO_READ = _any_of(
    "/",
    "/static/.*",
    "/health/",
    "/api/v1/studies/?",
    f"{_API}/?",
    f"{_STUDY}/tokens/",
    # It reports on the very work that it would otherwise wait for.
    f"{_STUDY}/data/material/progress/",
)
_FIRST_PAGE = re.compile("/studies/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/")
_SIGNING_IN = re.compile("/(sign-in|sign-out|account|join|welcome|invitations|links|demo)/.*")
_TAKES_A_PIECE = re.compile(f"(/api/v1)?{_STUDY}/data/material/pieces/?")
_TAKES_A_FILE = _any_of(
    rf"(/api/v1)?{_STUDY}/(data/(roster|material|outcomes|groups)|coded-copy|rounds/\d+/scenarios)/?",
    rf"({_API}|{_STUDY}/data)/tools/\d+/(scores|scored-roster)/?",
    f"{_STUDY}/pilot/files/",
    "(/api/v1)?/analyze/(pairs|agreement|fit|roc|compare|injection|risk-profile)/?",
)


def route_of(method: str, path: str) -> Route:
    form_bytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    reads = method in ("GET", "HEAD")
    if _LIGHT.fullmatch(path) or (reads and _LIGHT_TO_READ.fullmatch(path)):
        return Route(Work.RATING, form_bytes)
    if first_page := _FIRST_PAGE.fullmatch(path):
        return Route(Work.RATING, SMALL_BYTES, first_page_of=first_page[1])
    if _SIGNING_IN.fullmatch(path):
        return Route(Work.SIGNING_IN, SMALL_BYTES)
    if method == "POST" and _TAKES_A_PIECE.fullmatch(path):
        return Route(Work.OTHER, PIECE_BYTES + 2**20)
    if method == "POST" and _TAKES_A_FILE.fullmatch(path):
        return Route(Work.FILES, settings.FILE_UPLOAD_MAX_MEMORY_SIZE)
    return Route(Work.OTHER, form_bytes)
