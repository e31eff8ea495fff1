"""Each trial brings about one kind of fault, and counts what came of it."""

import random
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path

from django.db import DatabaseError, connection

from benchmarks.faults.checks import Tally, documents_of, inspect, scaled, snapshot
from benchmarks.live.browser import NO_ANSWER, Unexpected
from benchmarks.live.raters import at_work, percentile_ms, seated
from benchmarks.live.site import Server
from benchmarks.live.studies import InventedStudy, browser_of, people_file
from blindpanel.models import Study
from deidentify.keys.identity import keyring
from deidentify.roster.directory import population_codes
from deidentify.storage import store
from panel.studies import leftovers

RATERS, PEOPLE, TIMES = 50, 1_000, 20
LARGE = 100_000
# How much room an import of `LARGE` people finds.
MEGABYTES_LEFT = (0, 1, 4)
chance = random.Random(1)


def crowd(servers: Sequence[Server], size: float) -> Tally:
    invented = InventedStudy(scaled(RATERS, size)).load(PEOPLE)
    round = invented.open(40)
    panel = seated(invented.raters, round, _ports(servers))
    with at_work(panel, each=40, seconds=180):
        pass
    found = inspect(invented, round, panel)
    found["wrong replies"] += len(panel) * 40 - found["acknowledged"] + sum(rater.unanswered for rater in panel)
    found["ms at p95"] = int(percentile_ms(panel, 95))
    return found


def steps(servers: Sequence[Server], size: float) -> Tally:
    """Kill the server ever later in each step of a round, until the step gets through."""
    invented, server, found = InventedStudy(10).load(max(scaled(LARGE // 5, size), PEOPLE)), servers[0], Tally()
    round, panel = invented.draft(400), []
    for step in ("freeze", "draw", "open", "close"):
        if step == "open":
            invented.approve(round)
        elif step == "close":
            panel = seated(invented.raters, round, _ports(servers))
            with at_work(panel, each=20, seconds=60):
                pass
        before = after = snapshot(round)
        for attempt in range(10):
            press = _button(invented, round.url(step), server)
            with ThreadPoolExecutor(1) as pool, suppress(*NO_ANSWER):
                sent = pool.submit(press)
                time.sleep(0.02 * 2**attempt)
                server.restart()
                found["kills"] += 1
                if sent.result() != 302:
                    raise Unexpected(f"The server refused to {step} the round.")
            if (after := snapshot(round))[0] != before[0]:
                break
            found["steps undone"] += 1
            found["half changed"] += after != before
            found["lost"] += sent.exception() is None
    return found + inspect(invented, round, panel)


def close(servers: Sequence[Server], size: float) -> Tally:
    invented, found = InventedStudy(10).load(PEOPLE), Tally()
    for race in range(scaled(TIMES, size)):
        round = invented.open(40, stop_at_majority=bool(race % 2))
        panel = seated(invented.raters, round, _ports(servers))
        press = _button(invented, round.url("close"), servers[0])
        with at_work(panel, each=40, seconds=60):
            time.sleep(chance.uniform(0, 0.3))
            found["wrong replies"] += press() != 302
        found += inspect(invented, round, panel, refusal=409) + Counter(races=1)
    return found


def draws(servers: Sequence[Server], size: float) -> Tally:
    invented, found = InventedStudy().load(5 * PEOPLE), Tally()
    for _ in range(scaled(TIMES, size)):
        round = invented.frozen(40)
        tabs = [_button(invented, round.url("draw"), server) for server in (servers[0], servers[-1])]
        with ThreadPoolExecutor(len(tabs)) as pool:
            sent = [pool.submit(press) for press in tabs]
        statuses = sorted(request.result() for request in sent)
        found["wrong replies"] += statuses != [302, 409]
        found["refused"] += statuses.count(409)
        found["doubled"] += (
            invented.study.audit_trail.filter(action="round.drawn", data__round=round.number).count() - 1
        )
        found += inspect(invented, invented.open_drawn(round), []) + Counter(races=1)
    return found


def stop(servers: Sequence[Server], size: float) -> Tally:
    """SIGTERM, on a server of its own, once that has worked on an import for a moment."""
    invented, people = InventedStudy(), scaled(2 * LARGE, size)
    file = people_file(people)
    with Server() as server, ThreadPoolExecutor(1) as pool:
        idle = server.cpu_seconds()
        sent = pool.submit(invented.send_by_api, server.port, "scored-roster", file)
        while server.cpu_seconds() < idle + 0.2 and not sent.done():
            time.sleep(0.01)
        found, began = Counter({"imports under way": int(not sent.done())}), time.perf_counter()
        server.process.terminate()
        found["wrong replies"] += sent.exception() is not None or sent.result().status != 200
        found["wrong replies"] += server.process.wait(60) != 0
        found["ms to stop"] = int(1000 * (time.perf_counter() - began))
    found["lost"] += len(population_codes(invented.study)) != people
    return found


def disk(servers: Sequence[Server], folder: Path) -> Tally:
    """Raters go on while an import runs out of room. With room again it must succeed, with no restart."""
    invented, found = InventedStudy(5).load(PEOPLE), Tally()
    study, round, port = invented.study, invented.open(200), servers[0].port
    panel, file = seated(invented.raters, round, _ports(servers)), people_file(LARGE)
    browser_of(invented.admin, port)
    for left in MEGABYTES_LEFT:
        for send in (invented.send_by_api, invented.send_by_pages):
            stored, in_use = documents_of(study), _roster_in_use(study)
            with _filled(folder, left), at_work(panel, each=20, seconds=60):
                status = send(port, "roster", file).status
            if _await_database():
                found["database restarts"] += 1
            # The database may have room of its own, from the tries before.
            if status in (200, 302):
                found["imports that found room"] += 1
                found["lost"] += _roster_in_use(study) == in_use or len(population_codes(study)) != LARGE
                continue
            found["imports refused" if status == 503 else "wrong replies"] += 1
            found["half changed"] += _roster_in_use(study) != in_use
            if documents_of(study) != stored:
                # Deleting needs room too, so staged rows, which nobody reads, may have to wait for the site's chores.
                leftovers.sweep_all()
                found["left for the chores"] += 1
                found["half changed"] += documents_of(study) != stored
    loaded = invented.send_by_api(port, "roster", people_file(LARGE + 1)).status == 200
    found["imports afterwards" if loaded and len(population_codes(study)) == LARGE + 1 else "wrong replies"] += 1
    return found + inspect(invented, round, panel, refusal=503)


def _roster_in_use(study: Study) -> tuple[list[int], int]:
    return store.stamp(study, ""), keyring(study).people


@contextmanager
def _filled(folder: Path, megabytes_left: int) -> Iterator[None]:
    ballast = folder / "ballast"
    try:
        with suppress(OSError):
            ballast.write_bytes(bytes(shutil.disk_usage(folder).free - megabytes_left * 2**20))
        yield
    finally:
        ballast.unlink()


def _await_database() -> bool:
    """PostgreSQL stops when its log finds no room, and whatever supervises it must start it again."""
    if connection.is_usable():
        return False
    for _ in range(120):
        connection.close()
        with suppress(DatabaseError):
            connection.ensure_connection()
            return True
        time.sleep(0.5)
    raise RuntimeError("The database did not come back.")


def _ports(servers: Sequence[Server]) -> list[int]:
    return [server.port for server in servers]


def _button(invented: InventedStudy, address: str, server: Server) -> Callable[[], int]:
    """Open a step's page in a new tab of the admin's. The function presses its button, and gives the status."""
    admin = copy(browser_of(invented.admin, server.port))
    page, panel = admin.get(address), [rater.members[0].pk for rater in invented.raters]
    return lambda: admin.submit(page, raters=panel).status
