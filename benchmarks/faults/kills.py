"""Kill the server again and again while people rate, files load and a key is rotated."""

import random
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np

from benchmarks.faults.checks import Tally, inspect, scaled, staged_rows, unreadable_rows
from benchmarks.live.browser import NO_ANSWER, Reply
from benchmarks.live.raters import at_work, seated
from benchmarks.live.site import Server
from benchmarks.live.studies import PASSPHRASE, InventedStudy, people_file
from deidentify.keys import custody, datakey
from deidentify.keys.identity import keyring
from deidentify.material import catalogue, reading
from deidentify.models import Attempts
from deidentify.roster import directory
from deidentify.storage.columns import get_column

KILLS, RATERS, PAUSE_SECONDS = 200, 20, 1.0
PEOPLE, EVENTS = 2_000, 5_000
chance = random.Random(2)


class Job:
    """Something that a custodian does again and again. Each time changes one number that tells what is stored."""

    name: str

    def __init__(self, invented: InventedStudy) -> None:
        self.invented = invented
        # How long before the kill it is sent. This follows its duration, so that kills gather around its writing.
        self.lead = 0.0
        self.before = self.stored()

    def send(self, port: int, turn: int) -> Reply:
        raise NotImplementedError

    def stored(self) -> int | None:
        """None if its parts disagree."""
        raise NotImplementedError

    def meant(self, turn: int) -> int:
        raise NotImplementedError

    def undisturbed(self, port: int, turn: int) -> Tally:
        began = time.monotonic()
        with ThreadPoolExecutor(1) as pool:
            sent = pool.submit(self.send, port, turn)
        # It will take longer beside raters and another job.
        self.lead = 2 * (time.monotonic() - began)
        sent.result()
        return self.judge(sent, turn)

    def judge(self, sent: Future[Reply], turn: int) -> Tally:
        self.invented.admin.study.refresh_from_db()
        meant, now, found = self.meant(turn), self.stored(), Tally()
        try:
            reply = sent.result()
            if reply.status in (200, 204):
                found["lost"] += now != meant
                found[f"{self.name} finished"] += 1
            else:
                print(f"{self.name}: {reply.status} {reply.body[:300]!r}", file=sys.stderr)
                found["wrong replies"] += 1
            self.lead *= 0.85
        except NO_ANSWER:
            found["half changed"] += now is None or now not in (self.before, meant)
            found[f"{self.name} cut off"] += 1
            self.lead = min(1.1 * self.lead, 10)
        self.before = now
        return found


class Roster(Job):
    """With scores, and one person more each time."""

    name = "rosters"

    def meant(self, turn: int) -> int:
        return PEOPLE + 1 + turn

    def send(self, port: int, turn: int) -> Reply:
        return self.invented.send_by_api(port, "scored-roster", people_file(self.meant(turn)))

    def stored(self) -> int | None:
        admin, tool = self.invented.admin, self.invented.tool
        tool.refresh_from_db()
        codes = directory.population_codes(admin.study)
        scores = np.sort(get_column(admin.study, tool.scores_name, codes))
        in_file = sorted(float(line.split(b",")[1]) for line in people_file(len(codes)).splitlines()[1:])
        return len(codes) if keyring(admin.study).people == len(codes) and scores.tolist() == in_file else None


class Log(Job):
    """It replaces the last, with one event more."""

    name = "logs"

    def __init__(self, invented: InventedStudy) -> None:
        self.key = custody.unlock(invented.admin, PASSPHRASE, to="benchmark")
        super().__init__(invented)

    def meant(self, turn: int) -> int:
        return EVENTS + turn

    def send(self, port: int, turn: int) -> Reply:
        lines = ["date,user,activity"]
        for event in range(self.meant(turn)):
            lines.append(
                f"{date(2025, 1, 1) + timedelta(event % 359)} 09:{event % 60:02}:00,E{event % PEOPLE:08},Logon"
            )
        fields = {"passphrase": PASSPHRASE, "source": "Log", "earlier": "replace"}
        return self.invented.api(port).post(self.invented.address("data/material/"), fields, "\n".join(lines).encode())

    def stored(self) -> int | None:
        source = catalogue.named(catalogue.sources(self.key), "Log")
        if source is None:
            return 0
        return source.rows if len(reading.rows(self.key, source, None)) == source.rows else None


class Rotation(Job):
    name = "key rotations"

    def meant(self, turn: int) -> int:
        return (self.before or 0) + 1

    def send(self, port: int, turn: int) -> Reply:
        return self.invented.api(port).post_json(self.invented.address("keys/rotate/"), {})

    def stored(self) -> int | None:
        study = self.invented.admin.study
        is_whole = study.key_id in datakey.read_keys(study)
        return study.audit_trail.filter(action="key.rotated").count() if is_whole else None


def kills(servers: Sequence[Server], size: float) -> Tally:
    """The log and the rotation are in the raters' own study."""
    times, found = scaled(KILLS, size), Tally()
    invented, other = InventedStudy(RATERS).load(PEOPLE), InventedStudy().load(PEOPLE)
    round = invented.open(max(2 * times, 100))
    panel = seated(invented.raters, round, [server.port for server in servers], pause=PAUSE_SECONDS)
    uploads, rotation = [Log(invented), Roster(other)], Rotation(invented)
    for job in (*uploads, rotation):
        found += job.undisturbed(servers[0].port, 0)
    with at_work(panel, each=10 * KILLS, seconds=30 * times) as stop, ThreadPoolExecutor(2) as pool:
        for turn in range(1, times + 1):
            server = servers[turn // 2 % len(servers)]
            leads = {job: job.lead * chance.uniform(0.7, 1.2) for job in (uploads[turn % 2], rotation)}
            kill_at, sent = time.monotonic() + max(leads.values()), {}
            for job in sorted(leads, key=leads.__getitem__, reverse=True):
                _sleep_until(kill_at - leads[job])
                sent[job] = pool.submit(job.send, server.port, turn)
            _sleep_until(kill_at)
            server.restart()
            found["kills"] += 1
            # A try counts as wrong until it is found right, so five such kills in a row would lock the custodian out.
            found["passphrase checks cut off"] += Attempts.objects.all().delete()[0]
            for job, request in sent.items():
                found += job.judge(request, turn)
        stop.set()
    found["answers cut off"] = sum(len(rater.in_doubt) for rater in panel)

    # With no kill in its way, each must still work, and leave one key that opens everything.
    for job in (*uploads, rotation):
        found += job.undisturbed(servers[0].port, times + 1)
    found["half changed"] += len(datakey.read_keys(invented.admin.study)) != 1
    for study in (invented.admin.study, other.admin.study):
        found["lost"] += unreadable_rows(study)
        found["half changed"] += staged_rows(study)
    return found + inspect(invented, round, panel)


def _sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))
