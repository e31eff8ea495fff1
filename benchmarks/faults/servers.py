"""A server that starts again in a moment, so that it can be killed hundreds of times.

Each is a new process that runs the whole `serve` command. It is forked from one that has only imported the code.
"""

import multiprocessing
import os
import sys
import threading
from multiprocessing.connection import Connection
from typing import TextIO

from django.core.management import call_command

from benchmarks.live.site import Server, show_faults

_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["benchmarks.faults.preloaded"])


class ForkedServer(Server):
    def start(self) -> None:
        (output, to_output), (log, to_log) = _FORKING.Pipe(duplex=False), _FORKING.Pipe(duplex=False)
        with to_output, to_log:
            self.forked = _FORKING.Process(target=_serve, args=[self.port, to_output, to_log])
            self.forked.start()
        threading.Thread(target=show_faults, args=[_as_text(log)], daemon=True).start()
        self.output = _as_text(output)
        self.await_port(self.output)

    def kill(self) -> None:
        self.forked.kill()
        self.forked.join()


def _as_text(pipe: Connection) -> TextIO:
    with pipe:
        return os.fdopen(os.dup(pipe.fileno()))


def _serve(port: int, output: Connection, log: Connection) -> None:
    os.dup2(output.fileno(), sys.stdout.fileno())
    os.dup2(log.fileno(), sys.stderr.fileno())
    call_command("serve", port=port)
