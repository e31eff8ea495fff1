"""A site of the benchmark's own, and its `serve` processes."""

import logging
import os
import secrets
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TextIO
from urllib.parse import urlsplit

import django
from django.db import connections

MANAGE = Path(__file__).parents[2] / "manage.py"
START_SECONDS = 120


@contextmanager
def temporary_site(*, postgres: str = "", within: Path | None = None) -> Iterator[None]:
    """Set Django up on a new data folder, and with `postgres` on a new database there. Both go afterwards.

    Import whatever needs models inside it.
    """
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    for name in [name for name in os.environ if name.startswith(("BLINDPANEL_", "DATABASE_URL", "OIDC_", "EMAIL_"))]:
        del os.environ[name]
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="blindpanel-", dir=within))
        os.environ.update(BLINDPANEL_HOME=folder, DJANGO_SETTINGS_MODULE="blindpanel.settings")
        if postgres:
            os.environ["DATABASE_URL"] = stack.enter_context(_new_database(postgres))
        django.setup()
        logging.disable(logging.INFO)
        stack.callback(connections.close_all)
        from panel import startup

        startup.prepare()
        yield


@contextmanager
def _new_database(url: str) -> Iterator[str]:
    import psycopg

    def administer(statement: str) -> None:
        with psycopg.connect(url, autocommit=True, connect_timeout=10) as connection:
            connection.execute(statement)

    name = f"blindpanel_benchmark_{secrets.token_hex(8)}"
    administer(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(url)._replace(path=f"/{name}").geturl()
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


def show_faults(log: TextIO) -> None:
    """Of the server's log, all but routine events and call stacks."""
    for line in log:
        if not line.startswith(" ") and " INFO " not in line and " WARNING " not in line:
            print("server:", line, end="", file=sys.stderr)


def _megabytes(report: Path, name: str) -> float:
    return int(report.read_text().partition(f"{name}:")[2].split()[0]) / 1024


@dataclass
class Cost:
    wall_s: float = 0
    cpu_s: float = 0


class Server:
    """`blindpanel serve` with its default settings. Started again, it takes the same port."""

    port = 0

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()

    def start(self) -> None:
        command = [sys.executable, str(MANAGE), "serve", "--port", str(self.port)]
        pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, text=True, **pipes)
        threading.Thread(target=show_faults, args=[self.process.stderr], daemon=True).start()
        self.await_port(self.process.stdout)

    def await_port(self, output: IO[str] | None) -> None:
        line = output.readline() if output and select.select([output], [], [], START_SECONDS)[0] else ""
        if not line:
            self.kill()
            raise RuntimeError("The server did not start.")
        self.port = urlsplit(line.split()[4]).port or 0

    def kill(self) -> None:
        """As `kill -9` does."""
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.kill()
        self.start()

    def _processes(self) -> list[Path]:
        """Its own, and the one that does its heavy work."""
        own = Path(f"/proc/{self.process.pid}")
        children = (own / "task" / own.name / "children").read_text().split()
        return [own, *(own.with_name(child) for child in children)]

    def cpu_seconds(self) -> float:
        """User and system time of all its threads."""
        ticks = 0
        for process in self._processes():
            fields = (process / "stat").read_text().rpartition(")")[2].split()
            ticks += int(fields[11]) + int(fields[12])
        return ticks / os.sysconf("SC_CLK_TCK")

    def megabytes(self, *, peak: bool = False) -> float:
        """Resident memory, with what its processes share counted once. The peak is the plain sum of theirs."""
        processes = self._processes()
        if peak:
            return sum(_megabytes(process / "status", "VmHWM") for process in processes)
        of_files = max(_megabytes(process / "status", "RssFile") for process in processes)
        return of_files + sum(_megabytes(process / "smaps_rollup", "Pss_Anon") for process in processes)

    @contextmanager
    def timing(self) -> Iterator[Cost]:
        cost, cpu, began = Cost(), self.cpu_seconds(), time.perf_counter()
        yield cost
        cost.wall_s, cost.cpu_s = time.perf_counter() - began, self.cpu_seconds() - cpu
