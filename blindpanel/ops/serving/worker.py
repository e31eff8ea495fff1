"""A second process, which does the heavy lanes' work.

The threads of one Python process take turns, and sorting a million codes is one turn. A rating needs a few hundred
turns, so threads of its own are not enough. Where there is no such process, heavy work runs in the lanes' threads.
"""

import json
import logging
import multiprocessing
import os
import queue
import shutil
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from io import BufferedRWPair
from multiprocessing.context import ForkContext, SpawnContext
from pathlib import Path
from typing import Any

from blindpanel.ops.serving.application import Application
from blindpanel.ops.serving.lanes import FILE_THREADS, OTHER_THREADS
from blindpanel.ops.serving.worker_process import BLOCK_BYTES, BROKEN, read, send, work
from blindpanel.web.faults import fault

# Set in the WSGI environment of a request that belongs here.
HEAVY = "blindpanel.heavy"

Environ = dict[str, Any]
log = logging.getLogger(__name__)


class Worker:
    """A WSGI application around the site's own."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self._child: _Child | None = None
        self._replacing = threading.Lock()

    def start(self, *, in_child: Callable[[], None], load_again: Callable[[], Application]) -> bool:
        """Forking shares the code that is loaded. It is safe only on Linux, with one thread and no database open.

        So a process that takes over from a dead one starts from nothing, and calls `load_again`, which must pickle.
        """
        if sys.platform != "linux" or len(list(Path("/proc/self/task").glob("*"))) != 1:
            return False

        def inherited() -> Application:
            in_child()
            return self.application

        self._load_again = load_again
        self._child = _Child(multiprocessing.get_context("fork"), inherited)
        return True

    def stop(self) -> None:
        with self._replacing:
            if self._child:
                self._child.stop()
            self._child = None

    def __call__(self, environ: Environ, start_response: Callable[..., Any]) -> Iterable[bytes]:
        if environ.get(HEAVY) and (child := self._living_child()):
            return child.answer(environ, start_response)
        return self.application(environ, start_response)

    def _living_child(self) -> "_Child | None":
        with self._replacing:
            if self._child and not self._child.process.is_alive():
                log.error("the process for heavy work has ended, perhaps for lack of memory; starting another")
                self._child = _Child(multiprocessing.get_context("spawn"), self._load_again)
            return self._child


class _Child:
    """One such process, as the server sees it."""

    def __init__(self, context: ForkContext | SpawnContext, load: Callable[[], Application]) -> None:
        pairs = [socket.socketpair() for _ in range(FILE_THREADS + OTHER_THREADS)]
        self.process = context.Process(target=work, args=(load, [theirs for _, theirs in pairs], os.getpid()))
        self.process.start()
        # A line to each of its threads.
        self.lines: queue.LifoQueue[BufferedRWPair] = queue.LifoQueue()
        for ours, theirs in pairs:
            theirs.close()
            with ours:
                self.lines.put(ours.makefile("rwb"))

    def stop(self) -> None:
        self.process.kill()
        self.process.join()

    def answer(self, environ: Environ, start_response: Callable[..., Any]) -> Iterator[bytes]:
        line = self.lines.get()
        parts = self._exchange(line, environ)
        try:
            if head := next(parts, None):
                status, headers = json.loads(head)
                start_response(status, [tuple(header) for header in headers])
                # Unlike `yield from`, this leaves `parts` open when the reader leaves.
                for part in parts:  # noqa: UP028
                    yield part
            else:
                page = fault(environ["PATH_INFO"], 500)
                start_response("500 Internal Server Error", [*page.items(), ("Cache-Control", "no-store")])
                yield page.content
        finally:
            try:
                # The next request on this line must not get the rest of this answer.
                for _ in parts:
                    pass
            finally:
                self.lines.put(line)

    def _exchange(self, line: BufferedRWPair, environ: Environ) -> Iterator[bytes]:
        """The status with the headers, and then the body's parts. Nothing, if it fails before those."""
        has_begun = False
        try:
            _send_request(line, environ)
            while (length := int(line.readline())) >= 0:
                part = read(line, length)
                has_begun = True
                yield part
        except Exception:
            # The line is out of step, and so cannot be used again.
            log.exception("lost the line to the process for heavy work")
            self.stop()
            length = BROKEN
        if length == BROKEN and has_begun:
            raise RuntimeError("The answer broke off.")


def _send_request(line: BufferedRWPair, environ: Environ) -> None:
    plain = {name: value for name, value in environ.items() if isinstance(value, str)}
    with environ["wsgi.input"] as body:
        plain["CONTENT_LENGTH"] = str(body.seek(0, os.SEEK_END))
        body.seek(0)
        send(line, json.dumps(plain).encode())
        shutil.copyfileobj(body, line, BLOCK_BYTES)
    line.flush()
