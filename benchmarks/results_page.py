"""What results cost: `python -m benchmarks.results_page`.

It times the results page of the demo's paper-sized rounds. With `--flagged 1250 10000` it takes everything that
follows a round's close instead, at those sizes. Requests go through the whole of Django, in this process, to a data
folder that is thrown away.
"""

import argparse
import gc
import io
import re
import sys
import threading
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from django.conf import settings
from django.db import connections

from benchmarks.live.site import temporary_site
from blindpanel.ops.memory import tidied_if_heavy

REPEATS = 5
TARGET_SECONDS = 1


def timed(run: Callable[[], object], before: Callable[[], object] = lambda: None) -> tuple[float, float]:
    """The median seconds on the clock and on the processor."""
    times = []
    for _ in range(REPEATS):
        before()
        clock, processor = time.perf_counter(), time.process_time()
        run()
        times.append((time.perf_counter() - clock, time.process_time() - processor))
    return median(clock for clock, _ in times), median(processor for _, processor in times)


def measure() -> float:
    """Prints the table, and returns the slowest first view."""
    from django.test import Client

    from deidentify.storage import store
    from evaluation.rehearsal.demo import account_of, build_demo

    study, client = build_demo(), Client(headers={"host": "127.0.0.1"})
    client.force_login(account_of("auditor"))

    def fetch(urls: Sequence[str]) -> str:
        responses = [client.post(url) if url.endswith(".pdf") else client.get(url) for url in urls]
        if any(response.status_code != 200 for response in responses):
            sys.exit("A page was refused.")
        return responses[0].content.decode(errors="replace")

    def forget(prefixes: Sequence[str]) -> None:
        for prefix in prefixes:
            store.drop(study, prefix)

    print("Milliseconds on the clock, and in brackets on the processor.\n")
    print("| Round | First view | Later views | All its charts | PDF |\n|---|---|---|---|---|")
    slowest = 0.0
    for round in study.rounds.filter(state="closed"):
        page, pdf = [round.url("results")], [round.url("report-pdf")]
        # This warms the server: SciPy, matplotlib and typst are imported once.
        charts = re.findall(r'<img src="([^"]+)"', fetch([*page, *pdf]))
        first = timed(partial(fetch, page), partial(forget, [round.stored("results/"), round.stored("cases/")]))
        times = [first, *(timed(partial(fetch, urls)) for urls in (page, charts, pdf))]
        tools = len(round.protocol.tools)
        name = round.protocol.method.capitalize() + f", {tools} tools" * (tools > 1)
        print(f"| {name} | " + " | ".join(f"{1000 * clock:,.0f} ({1000 * used:,.0f})" for clock, used in times) + " |")
        slowest = max(slowest, first[0])
    return slowest


@dataclass
class Cost:
    """Seconds are the processor's, so that a busy machine adds little to them."""

    seconds: float = 0
    megabytes: float = 0
    # The longest that another thread could not run, and that a transaction was open.
    pause: float = 0
    transaction: float = 0


@contextmanager
def watched() -> Iterator[Cost]:
    cost, finished, database = Cost(), threading.Event(), connections["default"]

    def watch() -> None:
        before = free = time.process_time()
        while not finished.wait(0.02):
            now = time.process_time()
            if not database.in_atomic_block:
                free = now
            cost.pause, cost.transaction = max(cost.pause, now - before), max(cost.transaction, now - free)
            before = now

    gc.collect()
    # This makes Linux forget the process's peak memory so far.
    Path("/proc/self/clear_refs").write_text("5")
    watcher, began = threading.Thread(target=watch), time.process_time()
    watcher.start()
    with tidied_if_heavy():
        try:
            yield cost
        finally:
            cost.seconds = time.process_time() - began
            finished.set()
            watcher.join()
    cost.megabytes = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def measure_size(method: str, flagged: int, tools: int, raters: int) -> None:
    from django.test import Client
    from django.urls import reverse

    from benchmarks.live.closed_round import closed_round
    from benchmarks.live.studies import InventedStudy
    from evaluation.bundle.verification import verify
    from panel.core.protocol import Method

    invented = InventedStudy(raters)
    with tidied_if_heavy():
        round = closed_round(invented, Method(method), flagged, tools if method == Method.LIST else 1)
    study, client = invented.study, Client(headers={"host": "127.0.0.1"})
    client.force_login(invented.admin.user)
    answers = study.audit_trail.filter(action="rating.saved").count()
    print(f"\n{flagged:,} + {flagged:,}: {round.cases.count():,} cases or pairs, and {answers:,} answers\n")
    print("| Step | Seconds | Peak MB | Longest pause | Longest transaction | Size in kB |\n" + "|---" * 6 + "|")

    def report(name: str, cost: Cost, size: int) -> None:
        figures = f"{cost.seconds:,.2f} | {cost.megabytes:,.0f} | {cost.pause:.2f} | {cost.transaction:.2f}"
        print(f"| {name} | {figures} | {size / 1000:,.0f} |", flush=True)

    def step(name: str, send: Callable[..., Any], url: str, **data: object) -> bytes:
        with watched() as cost:
            response = send(url, data)
        if response.status_code != 200:
            sys.exit(f"{name} was refused.")
        report(name, cost, len(response.content))
        return bytes(response.content)

    step("Results, first view", client.get, round.url("results"))
    page = step("Results, later view", client.get, round.url("results"), page=2)
    if charts := re.findall(r'<img src="([^"]+)"', page.decode()):
        # The first chart imports matplotlib.
        client.get(charts[0])
        step("Its last chart", client.get, charts[-1])
    step("Report", client.get, round.url("report"))
    step("PDF", client.post, round.url("report-pdf"))
    step("Study's overview", client.get, study.get_absolute_url())
    step("Round's progress", client.get, round.get_absolute_url())
    step("Results tab", client.get, reverse("exports", args=[study.pk]))
    step("Audit trail", client.get, reverse("audit", args=[study.pk]))
    step("Audit trail, all checked", client.get, reverse("audit", args=[study.pk]), check="all")
    archive = zipfile.ZipFile(io.BytesIO(step("The one download", client.post, reverse("archive", args=[study.pk]))))
    bundle = archive.read(next(name for name in archive.namelist() if name.endswith(".zip")))
    del archive
    with watched() as cost:
        verified = verify(bundle).verified
    report("`verify`", cost, len(bundle))
    if not verified:
        sys.exit("The bundle does not verify.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flagged", type=int, nargs="+", default=[], help="each size, with as many controls")
    parser.add_argument("--method", choices=["list", "pairs"], default="list")
    parser.add_argument("--tools", type=int, default=5, help="for a list")
    parser.add_argument("--raters", type=int, default=21)
    parser.add_argument("--postgres", default="", metavar="URL", help="a server on which to make a database")
    options = parser.parse_args()
    with temporary_site(postgres=options.postgres):
        settings.SECOND_FACTOR_REQUIRED = False
        for flagged in options.flagged:
            measure_size(options.method, flagged, options.tools, options.raters)
        if not options.flagged and measure() > TARGET_SECONDS:
            sys.exit(f"A first view took more than {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
