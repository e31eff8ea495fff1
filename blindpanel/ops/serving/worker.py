"""A second process, which does the heavy lanes' work.

The threads of one Python process take turns, and sorting a million codes is one turn. A rating needs a few hundred
turns, so threads of its own are not enough. Where there is no such process, heavy work runs in the lanes' threads.
"""

import ctypes
import json
import logging
import multiprocessing
import os
import queue
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from io import BufferedRWPair, BytesIO
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, cast

from django.core.handlers.wsgi import LimitedStream

from blindpanel.ops import memory
from blindpanel.ops.serving.lanes import FILE_THREADS, OTHER_THREADS
from blindpanel.web.faults import fault

# Set in the WSGI environment of a request that belongs here.
HEAVY = "blindpanel.heavy"
# In place of a part's length: the answer has ended, or has broken off.
_WHOLE, _BROKEN = -1, -2
_BLOCK_BYTES = 2**20
_PR_SET_PDEATHSIG = 1

Environ = dict[str, Any]
log = logging.getLogger(__name__)


class Worker:
    """A WSGI application around the site's own."""

    def __init__(self, application: Callable[..., Any]) -> None:
        self.application = application
        self.process: BaseProcess | None = None
        # A line to each of its threads.
        self.lines: queue.LifoQueue[BufferedRWPair] = queue.LifoQueue()

    def start(self, *, in_child: Callable[[], None]) -> bool:
        """Forking shares the code that is loaded. It is safe only on Linux, with one thread and no database open."""
        if sys.platform != "linux" or len(list(Path("/proc/self/task").glob("*"))) != 1:
            return False
        pairs = [socket.socketpair() for _ in range(FILE_THREADS + OTHER_THREADS)]
        arguments = self.application, [theirs for _, theirs in pairs], os.getpid(), in_child
        self.process = multiprocessing.get_context("fork").Process(target=_work, args=arguments)
        self.process.start()
        for ours, theirs in pairs:
            theirs.close()
            with ours:
                self.lines.put(ours.makefile("rwb"))
        return True

    def stop(self) -> None:
        if process := self.process:
            process.kill()
            process.join()

    def __call__(self, environ: Environ, start_response: Callable[..., Any]) -> Iterable[bytes]:
        if environ.get(HEAVY) and self._is_running():
            return self._hand_over(environ, start_response)
        return self.application(environ, start_response)

    def _is_running(self) -> bool:
        process = self.process
        if process and not process.is_alive():
            self.process = None
            log.error("the process for heavy work has ended, perhaps for lack of memory; restart the server")
        return self.process is not None

    def _hand_over(self, environ: Environ, start_response: Callable[..., Any]) -> Iterator[bytes]:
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
                part = _read(line, length)
                has_begun = True
                yield part
        except Exception:
            # The line is out of step, and so cannot be used again.
            log.exception("lost the line to the process for heavy work")
            self.stop()
            length = _BROKEN
        if length == _BROKEN and has_begun:
            raise RuntimeError("The answer broke off.")


def _send_request(line: BufferedRWPair, environ: Environ) -> None:
    plain = {name: value for name, value in environ.items() if isinstance(value, str)}
    with environ["wsgi.input"] as body:
        plain["CONTENT_LENGTH"] = str(body.seek(0, os.SEEK_END))
        body.seek(0)
        _send(line, json.dumps(plain).encode())
        shutil.copyfileobj(body, line, _BLOCK_BYTES)
    line.flush()


def _send(line: BufferedRWPair, part: bytes) -> None:
    line.write(b"%d\n" % len(part))
    line.write(part)


def _read(line: BufferedRWPair, length: int) -> bytes:
    part = line.read(length)
    if len(part) < length:
        raise EOFError
    return part


def _work(application: Callable[..., Any], ends: list[socket.socket], parent: int, first: Callable[[], None]) -> None:
    """It ends with the server, however that ends. Until then the server decides what a signal means."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    first()
    for end in ends:
        threading.Thread(target=_keep_answering, args=[application, end.makefile("rwb")]).start()
    threading.Event().wait()


def _keep_answering(application: Callable[..., Any], line: BufferedRWPair) -> None:
    try:
        while True:
            with memory.tidied_if_heavy():
                line.write(b"%d\n" % _answer(application, line))
                line.flush()
    finally:
        # Whoever waits on this line would otherwise wait for ever.
        os._exit(1)


def _answer(application: Callable[..., Any], line: BufferedRWPair) -> int:
    environ = json.loads(_read(line, int(line.readline())))
    body = LimitedStream(cast(BytesIO, line), int(environ["CONTENT_LENGTH"]))
    head: list[Any] = []
    try:
        try:
            answer = application(environ | {"wsgi.input": body}, lambda *given: head.extend(given))
        finally:
            while body.read(_BLOCK_BYTES):
                pass
        with closing(answer):
            _send(line, json.dumps(head).encode())
            for part in answer:
                _send(line, part)
    except Exception:
        log.exception("could not finish an answer")
        return _BROKEN
    return _WHOLE
