"""python -m benchmarks.faults [TRIAL ...] [--size 0.1] [--small-disk FOLDER]

With DATABASE_URL it makes a database of its own on that PostgreSQL server, and runs two server processes on it.

--small-disk fills the file system that it is given, so it takes only one of at most 1 GB:

    sudo mkdir /mnt/small && sudo mount -t tmpfs -o size=200m tmpfs /mnt/small

For PostgreSQL, put the cluster on it, under something that starts it again when it stops.
"""

import argparse
import os
import shutil
import sys
import time
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.live.site import Server, temporary_site

# Each one's module and title.
TRIALS = {
    "holdup": ("holdups", "Four logs load, a large round opens, long cases are approved and a PDF is made"),
    "million": ("holdups", "A very long roster loads"),
    "crowd": ("trials", "Many raters at once"),
    "kills": ("kills", "kill -9 during rating, uploads and key rotation"),
    "steps": ("trials", "kill -9 during freeze, draw, open and close"),
    "stop": ("trials", "SIGTERM during an import"),
    "close": ("trials", "Close racing with 10 raters"),
    "draws": ("trials", "Two draws at once"),
}
DISK = {"disk": ("trials", "A full disk during an import")}
# These start their servers again and again.
KILLING = ("kills", "steps")
SMALL_DISK_BYTES = 2**30


def run(chosen: dict[str, tuple[str, str]], processes: int, size: float) -> bool:
    from django.conf import settings

    from benchmarks.faults.checks import FAULTS
    from benchmarks.faults.servers import ForkedServer

    heads = ["Trial", "What happened", *map(str.capitalize, FAULTS), "Seconds"]
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    sound = True
    for name, (module, title) in chosen.items():
        trial, began = getattr(import_module(f"benchmarks.faults.{module}"), name), time.monotonic()
        with ExitStack() as stack:
            servers = [stack.enter_context(ForkedServer() if name in KILLING else Server()) for _ in range(processes)]
            found = trial(servers, settings.HOME if name in DISK else size)
        events = ", ".join(f"{count:,} {event}" for event, count in found.items() if count and event not in FAULTS)
        cells = [title, events, *(str(int(found[fault])) for fault in FAULTS), f"{time.monotonic() - began:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
        sound &= not any(found[fault] for fault in FAULTS)
    return sound


def main() -> None:
    parser = argparse.ArgumentParser(description="Put a server of this product through faults, on loopback.")
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"any of {', '.join(TRIALS)} (default: all)")
    parser.add_argument("--size", type=float, default=1, help="a share of the full size, such as 0.1")
    about = "instead, fill this file system during an import; with DATABASE_URL, the cluster must be on it"
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER", help=about)
    options = parser.parse_args()
    if set(options.trials) - set(TRIALS):
        parser.error(f"the trials are {', '.join(TRIALS)}")
    if not 0 < options.size <= 1:
        parser.error("--size takes a number above 0, up to 1")
    disk, postgres = options.small_disk, os.environ.get("DATABASE_URL", "")
    if disk and not (disk.is_dir() and shutil.disk_usage(disk).total <= SMALL_DISK_BYTES):
        parser.error("--small-disk takes a folder on a file system of at most 1 GB, which nothing else needs")
    chosen = DISK if disk else {name: TRIALS[name] for name in options.trials or TRIALS}
    # As the `serve` command sets it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with temporary_site(postgres=postgres, within=disk):
        sound = run(chosen, 2 if postgres else 1, options.size)
    sys.exit(
        0
        if sound
        else "Something was lost, doubled or half changed, did not verify, got a wrong reply or waited too long."
    )


if __name__ == "__main__":
    main()
