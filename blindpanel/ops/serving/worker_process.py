"""What runs in the process for heavy work. A new process imports this before Django is set up.

Each of its threads has a line to the server. What goes over a line is sent in parts, each after its length.
"""

import ctypes
import json
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import closing
from io import BufferedRWPair, BytesIO
from typing import Any, cast

from django.core.handlers.wsgi import LimitedStream

from blindpanel.ops import memory
from blindpanel.ops.serving.application import Application

# In place of a part's length: the answer has ended, or has broken off.
_WHOLE, BROKEN = -1, -2
BLOCK_BYTES = 2**20
_PR_SET_PDEATHSIG = 1

log = logging.getLogger(__name__)


def send(line: BufferedRWPair, part: bytes) -> None:
    line.write(b"%d\n" % len(part))
    line.write(part)


def read(line: BufferedRWPair, length: int) -> bytes:
    part = line.read(length)
    if len(part) < length:
        raise EOFError
    return part


def work(load: Callable[[], Application], ends: list[socket.socket], parent: int) -> None:
    """It ends with the server, however that ends. Until then the server decides what a signal means."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    application = load()
    for end in ends:
        threading.Thread(target=_keep_answering, args=[application, end.makefile("rwb")]).start()
    threading.Event().wait()


def _keep_answering(application: Application, line: BufferedRWPair) -> None:
    try:
        while True:
            with memory.tidied_if_heavy():
                line.write(b"%d\n" % _answer(application, line))
                line.flush()
    finally:
        # Whoever waits on this line would otherwise wait for ever.
        os._exit(1)


def _answer(application: Application, line: BufferedRWPair) -> int:
    environ = json.loads(read(line, int(line.readline())))
    body = LimitedStream(cast(BytesIO, line), int(environ["CONTENT_LENGTH"]))
    head: list[Any] = []
    try:
        try:
            answer = application(environ | {"wsgi.input": body}, lambda *given: head.extend(given))
        finally:
            while body.read(BLOCK_BYTES):
                pass
        with closing(answer):
            send(line, json.dumps(head).encode())
            for part in answer:
                send(line, part)
    except Exception:
        log.exception("could not finish an answer")
        return BROKEN
    return _WHOLE
