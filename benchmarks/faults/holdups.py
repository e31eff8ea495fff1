"""How long raters wait, and signing in takes, while the server does the heaviest work that it is asked for."""

import json
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.urls import reverse

from benchmarks.faults.checks import Tally, inspect, scaled
from benchmarks.live.browser import Browser, Reply
from benchmarks.live.raters import Rater, at_work, seated
from benchmarks.live.site import Server
from benchmarks.live.studies import PASSPHRASE, PASSWORD, InventedStudy, people_file
from benchmarks.logs.invented import PEOPLE, write_files
from blindpanel.web.stashed_file import PIECE_BYTES
from deidentify.keys import custody
from deidentify.roster.directory import population_codes
from panel.cases import review
from panel.models import Assignment, Round
from panel.rounds import actions

MOST_SECONDS = 2.0
PANEL, LARGE_ROUND, LONG_CASES, MILLION = 50, 20_000, 100, 1_000_000
# In each study that is watched, these few rate at a brisk pace.
WATCHERS, WATCHED_CASES, PAUSE_SECONDS = 2, 600, 0.5
SIGN_IN_SECONDS = 3
Request = Callable[[], Reply]


def holdup(servers: Sequence[Server], size: float) -> Tally:
    """All on one server, whose raters must then share it."""
    port, logs = servers[0].port, _logs(size)
    quiet, loading, also_loading, approving = (InventedStudy(4 * WATCHERS).load(PEOPLE) for _ in range(4))
    cases = 2 * scaled(LARGE_ROUND // 2, size)
    opening = InventedStudy(PANEL).load(max(cases + cases // 10, PEOPLE))
    studies = {
        "another study": quiet,
        "one that loads": loading,
        "one that opens": opening,
        "one that approves": approving,
    }
    closed = _rated_round(quiet, port)
    watched = _watchers(studies, port)
    large = opening.frozen(cases)
    actions.make_draw(opening.admin, large)
    opening.approve(large)
    long = _long_cases(approving, port, logs, 2 * scaled(LONG_CASES // 2, size))

    with _watching(watched, port) as found:
        requests: list[tuple[str, Request]] = []
        for invented in (loading, also_loading):
            requests += [("the logs", _all_but_last_piece(invented, port, *log)) for log in logs.items()]
        requests.append(("opening", partial(opening.api(port).post_json, _step(opening, large, "open"), {})))
        approve = _step(approving, long, "review/approve")
        requests.append(("approving", partial(approving.api(port).post_json, approve, {})))
        requests.append(("the PDF", partial(quiet.api(port).get, _step(quiet, closed, "report/pdf"))))
        found.update(_all_at_once(requests))
    found["assignments"] = Assignment.objects.filter(seat__round=large).count()
    found["half changed"] += found["assignments"] != cases * PANEL
    return found


def million(servers: Sequence[Server], size: float) -> Tally:
    port, people = servers[0].port, scaled(MILLION, size)
    quiet, loading = (InventedStudy(2 * WATCHERS).load(PEOPLE) for _ in range(2))
    send = partial(loading.send_by_api, port, "scored-roster", people_file(people))
    with _watching(_watchers({"another study": quiet, "the same": loading}, port), port) as found:
        found.update(_all_at_once([("the roster", send)]))
    found["lost"] += len(population_codes(loading.study)) != people
    return found


Watched = Mapping[str, tuple[InventedStudy, Round, list[Rater]]]


def _watchers(studies: Mapping[str, InventedStudy], port: int) -> Watched:
    """Other people in each study, since each has one browser."""
    watched = {}
    for number, (name, invented) in enumerate(studies.items()):
        actors = invented.raters[number * WATCHERS : (number + 1) * WATCHERS]
        round = invented.open(WATCHED_CASES)
        watched[name] = invented, round, seated(actors, round, [port], pause=PAUSE_SECONDS)
    return watched


@contextmanager
def _watching(watched: Watched, port: int) -> Iterator[Tally]:
    """A rater's wait is from sending an answer to having the next case."""
    found, everyone = Tally(), [rater for _, _, panel in watched.values() for rater in panel]
    email = next(iter(watched.values()))[0].raters[-1].user.email
    with ThreadPoolExecutor(1) as pool, at_work(everyone, each=WATCHED_CASES, seconds=3600) as stop:
        signing_in = pool.submit(_keep_signing_in, email, port, stop)
        yield found
        stop.set()
    waits = {"to sign in": signing_in.result()}
    for name, (invented, round, panel) in watched.items():
        waits[f"in {name}"] = [seconds for rater in panel for seconds in rater.seconds]
        found.update(inspect(invented, round, panel))
    for where, seconds in waits.items():
        found[f"ms at most {where}"] = int(1000 * max(seconds))
        found["held up"] += sum(each > MOST_SECONDS for each in seconds)
    found["wrong replies"] += sum(rater.unanswered for rater in everyone)
    # They did not see the end of the heavy work.
    found["raters out of cases"] = sum(len(rater.acknowledged) == WATCHED_CASES for rater in everyone)
    found["unverified"] += found["raters out of cases"]


def _keep_signing_in(email: str, port: int, stop: threading.Event) -> list[float]:
    """The form and the password."""
    seconds: list[float] = []
    while not (seconds and stop.wait(SIGN_IN_SECONDS)):
        began, browser = time.perf_counter(), Browser(port)
        browser.submit(browser.get(reverse("account_login")), email=email, password=PASSWORD).expect(302)
        seconds.append(time.perf_counter() - began)
    return seconds


def _all_at_once(requests: Sequence[tuple[str, Request]]) -> Tally:
    found, began = Tally(), time.perf_counter()

    def send(name: str, request: Request) -> bool:
        status = request().status
        found[f"s for {name}"] = round(time.perf_counter() - began)
        return status in (200, 204)

    with ThreadPoolExecutor(len(requests)) as pool:
        sent = [pool.submit(send, *request) for request in requests]
    found["wrong replies"] = sum(not request.result() for request in sent)
    return found


def _logs(size: float) -> dict[str, bytes]:
    """Logons and e-mail, about the people of `people_file`."""
    with tempfile.TemporaryDirectory(prefix="blindpanel-logs-") as folder:
        logs = {}
        for path in write_files(Path(folder), 1)[2:]:
            with path.open("rb") as file:
                lines = file.read(scaled(path.stat().st_size, size)) + file.readline()
            logs[path.stem.capitalize()] = lines.replace(b",U0", b",E000")
        return logs


def _all_but_last_piece(invented: InventedStudy, port: int, source: str, log: bytes) -> Request:
    """What it returns sends the last piece, and so loads the log."""
    api, last = invented.api(port), (len(log) - 1) // PIECE_BYTES
    upload: dict[str, object] = {}
    for piece in range(last):
        data = log[piece * PIECE_BYTES : (piece + 1) * PIECE_BYTES]
        reply = api.post(invented.address("data/material/pieces/"), upload | {"piece": piece}, data)
        upload = json.loads(reply.expect(200).body)
    fields = {"passphrase": PASSPHRASE, "source": source} | upload | ({"size": len(log)} if upload else {})
    return partial(api.post, invented.address("data/material/"), fields, log[last * PIECE_BYTES :])


def _long_cases(invented: InventedStudy, port: int, logs: Mapping[str, bytes], cases: int) -> Round:
    for log in logs.items():
        _all_but_last_piece(invented, port, *log)().expect(200)
    round = invented.frozen(cases, collection_start="2023-01-01", collection_end="2024-12-31")
    actions.make_draw(invented.admin, round)
    review.prepare_cases(invented.admin, round, custody.unlock(invented.admin, PASSPHRASE, to="prepare_cases"))
    return round


def _rated_round(invented: InventedStudy, port: int) -> Round:
    round = invented.open(40)
    with at_work(seated(invented.raters[:5], round, [port]), each=40, seconds=120):
        pass
    actions.close_round(invented.admin, round)
    return round


def _step(invented: InventedStudy, round: Round, step: str) -> str:
    return invented.address(f"rounds/{round.number}/{step}/")
