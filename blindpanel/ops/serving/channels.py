"""One connection, and the server that hands its requests to their lanes."""

import socket
import time
from contextlib import suppress
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer

from blindpanel.ops import memory
from blindpanel.ops.serving.lanes import Lane, make_lanes
from blindpanel.ops.serving.requests import Refusal, Request, SenderCheck, Task
from blindpanel.ops.serving.routes import SMALL_BYTES, Route, Work
from blindpanel.web import faults

# How long what follows a refusal is read and dropped: in all, and while nothing comes.
DISCARD_SECONDS, QUIET_SECONDS = 120, 2
# A longer answer keeps its thread until it is sent, so that answers cannot pile up in memory.
UNSENT_BYTES = 2**20


class Channel(HTTPChannel):
    parser_class = Request
    task_class = Task
    error_task_class = Refusal
    request: Request | None
    discards_until = 0.0

    def readable(self) -> bool:
        if not super().readable():
            return False
        if self.discards_until:
            return self._keeps_discarding()
        if self.request is None:
            return not self.server.is_stopping
        return not self.request.is_large or self._may_read(self.request)

    def _may_read(self, request: Request) -> bool:
        """A large body is read once its sender has been checked and there is room for it."""
        if request.has_room:
            return True
        # It is we who keep the sender waiting.
        self.last_activity = time.time()
        if request.is_being_checked:
            return False
        if request.room is not None:
            request.has_room = request.room.admits(request, request.size)
            return request.has_room
        lanes = self.server.lanes
        if not request.refusal and (lanes[request.route.work].is_full or lanes[Work.SIGNING_IN].is_full):
            request.refuse(503, faults.BUSY)
        if request.refusal:
            with self.requests_lock:
                self.request, self.requests = None, [request]
                self.server.add_task(self)
        else:
            request.is_being_checked = True
            lanes[Work.SIGNING_IN].tasks.add_task(SenderCheck(self, request))
        return False

    def recv(self, buffer_size: int) -> bytes:
        in_bulk = self.request is not None and self.request.has_room and not self.request.chunked
        return bytes(super().recv(buffer_size if in_bulk else SMALL_BYTES))

    def received(self, data: bytes) -> bool:
        return not self.discards_until and bool(super().received(data))

    def discard_the_rest(self) -> None:
        self.discards_until = time.time() + DISCARD_SECONDS

    def _keeps_discarding(self) -> bool:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)
        self.will_close = time.time() > min(self.discards_until, self.last_activity + QUIET_SECONDS)
        return not self.will_close

    def writable(self) -> bool:
        """Wait for a thread that is sending. Waitress would spin meanwhile, and take that thread's CPU."""
        with self.outbuf_lock:
            return bool(super().writable())

    def service(self) -> None:
        request = self.requests[0]
        if not request.error and request.is_for_staff():
            request.route = Route(Work.OTHER, request.route.most_bytes)
            self.server.add_task(self)
            return
        with memory.tidied_if_heavy():
            super().service()
        if request.has_room:
            memory.trim()
        while request.route.work is not Work.RATING and self.total_outbufs_len > UNSENT_BYTES:
            time.sleep(0.05)

    def handle_close(self) -> None:
        super().handle_close()
        if self.request is not None:
            self.request.close()

    @property
    def is_busy(self) -> bool:
        return bool(self.requests or self.total_outbufs_len or (self.request and self.request.headers_finished))


class Server(TcpWSGIServer):
    channel_class = Channel
    is_stopping = False

    def __init__(self, application: Any, **options: Any) -> None:
        self.lanes: dict[Work, Lane] = make_lanes()
        super().__init__(application, dispatcher=self.lanes[Work.RATING].tasks, **options)

    def add_task(self, channel: Channel) -> None:
        request = channel.requests[0]
        lane = self.lanes[request.route.work]
        if lane.is_full and not (request.error or request.has_room):
            request.refuse(503, faults.BUSY)
        if request.error:
            lane = self.lanes[Work.RATING]
        lane.tasks.add_task(channel)

    def maintenance(self, now: float) -> None:
        super().maintenance(now)
        for channel in self.active_channels.values():
            # Waitress closes a connection only once it can write to it, and so never one whose reader has stalled.
            if channel.total_outbufs_len and channel.last_activity < now - self.adj.channel_timeout:
                with suppress(OSError):
                    channel.socket.shutdown(socket.SHUT_RDWR)

    def run(self) -> None:
        for lane in self.lanes.values():
            lane.tasks.set_thread_count(lane.threads)
        while not self.is_stopping:
            self._poll()

    def stop(self) -> None:
        """Makes `run` return. A signal's handler may call it."""
        self.is_stopping = True
        self.pull_trigger()

    def close_port(self) -> None:
        wasyncore.dispatcher.close(self)

    def under_way(self) -> int:
        return sum(channel.is_busy for channel in self.active_channels.values())

    def finish(self) -> None:
        """Serve the requests that have begun to arrive, and no others."""
        while self.under_way():
            self.maintenance(time.time())
            self._poll()
            for channel in list(self.active_channels.values()):
                if not channel.is_busy:
                    channel.handle_close()

    def _poll(self) -> None:
        wasyncore.loop(timeout=self.adj.asyncore_loop_timeout, use_poll=True, map=self._map, count=1)
