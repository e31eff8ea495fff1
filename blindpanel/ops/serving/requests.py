"""A request on its way in: its limit, the check of its sender, and its refusal."""

from contextlib import closing
from io import BytesIO
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.http.cookie import parse_cookie
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask, WSGITask

from blindpanel.models import Member
from blindpanel.ops.serving.lanes import Lane, Room
from blindpanel.ops.serving.routes import SMALL_BYTES, Route, Work, route_of
from blindpanel.ops.serving.worker import HEAVY
from blindpanel.studies.roles import Role
from blindpanel.web import faults
from blindpanel.web.rates import account_of


class Request(HTTPRequestParser):
    command = path = ""
    route = Route(Work.RATING, SMALL_BYTES)
    # The status and words of a refusal that is the site's own.
    refusal: tuple[int, faults.Words] | None = None
    # Where a large body is held. The check of its sender decides that.
    room: Room | None = None
    is_being_checked = False
    has_room = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.path = "/" + self.path.lstrip("/")
        self.route = route_of(self.command.upper(), self.path)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if max(self.content_length, self.body_bytes_received) > self.route.most_bytes:
            self.refuse(413, None if self.route.work is Work.FILES else faults.too_much(self.route.most_bytes))
        if self.completed:
            # Waitress would invite the body of a request that it has refused.
            self.expect_continue = False
        # What follows a refused request is its body, and must not be read as another request.
        return len(data) if self.error else consumed

    @property
    def is_large(self) -> bool:
        return bool(max(self.content_length, self.body_bytes_received) > SMALL_BYTES)

    @property
    def size(self) -> int:
        """A chunked body does not tell its length, so it counts as the longest that it may be."""
        return int(self.content_length or self.route.most_bytes)

    def refuse(self, status: int, words: faults.Words | None = None) -> None:
        self.refusal = status, words or faults.WORDS[status]
        self.error = self.completed = True

    def close(self) -> None:
        super().close()
        if self.room is not None:
            self.room.leave(self)

    def is_for_staff(self) -> bool:
        """Whether it asks for a study's first page, for a member who is no rater. This only chooses the lane."""
        study = self.route.first_page_of
        if not study:
            return False
        try:
            account = account_of(parse_cookie(self.headers.get("COOKIE", "")))
            members = Member.objects.filter(study_id=UUID(study), removed_at=None).exclude(role=Role.RATER)
            return account is not None and members.filter(user=account).exists()
        except (DatabaseError, InterfaceError):
            connection.close()
            return False


class Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environ: dict[str, Any] = super().get_environment()
        environ[HEAVY] = self.request.route.work in (Work.FILES, Work.OTHER)
        return environ


class SenderCheck:
    """Before a large body is read, asks the site for its list of studies with the same cookies or token."""

    def __init__(self, channel: Any, request: Request) -> None:
        self.channel, self.request = channel, request

    def service(self) -> None:
        request, status = self.request, 503
        lanes: dict[Work, Lane] = self.channel.server.lanes
        try:
            status = self._ask()
        finally:
            if status == 200:
                request.room = lanes[request.route.work].room
            elif request.size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                request.room = lanes[Work.SIGNING_IN].room
            elif status == 429:
                request.refuse(429)
            elif status >= 500:
                request.refuse(503)
            else:
                request.refuse(401, faults.NO_TOKEN if faults.is_api(request.path) else None)
            request.is_being_checked = False
            self.channel.server.pull_trigger()

    def _ask(self) -> int:
        path = "/api/v1/studies/" if faults.is_api(self.request.path) else "/"
        environ = WSGITask(self.channel, self.request).get_environment()
        environ |= {"REQUEST_METHOD": "GET", "PATH_INFO": path, "QUERY_STRING": ""}
        environ |= {"CONTENT_LENGTH": "0", "CONTENT_TYPE": "", "wsgi.input": BytesIO()}
        statuses = []
        with closing(self.channel.server.application(environ, lambda status, headers: statuses.append(status))):
            return int(statuses[0][:3])


class Refusal(ErrorTask):
    """Says in the site's words why a request was not read."""

    def execute(self) -> None:
        if not self.request.refusal:
            super().execute()
            return
        page = faults.fault(self.request.path, *self.request.refusal)
        self.status = f"{page.status_code} {page.reason_phrase}"
        self.response_headers.extend([*page.items(), ("Cache-Control", "no-store")])
        self.response_headers.append(("X-Content-Type-Options", "nosniff"))
        self.set_close_on_finish()
        self.content_length = len(page.content)
        self.write(b"" if self.request.command == "HEAD" else page.content)
        # Closing under a sender would cost them this answer.
        self.close_on_finish = False
        self.channel.discard_the_rest()
