"""python -m benchmarks.speed [--peer result.json] [--json ours.json] [PART ...]

The JSON file of --peer holds the other product's medians from the same machine:

    {"import_100000": {"median": {"wall_s": 20.6}},
     "rate_20": {"median": {"cpu_ms_per_rating": 263, "p95_ms": 10366, "rss_mb": 318}}}
"""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.live.site import temporary_site

PARTS = ["rating", "import", "million", "growth"]
# The work, our measurement, the peer's, the figure, its unit, and how many times better ours should be.
COMPARED = [
    ("Import 100,000 people with scores, by the pages", "import_pages", "import_100000", "wall_s", "s", 20),
    ("The same by the API", "import_api", "import_100000", "wall_s", "s", 15),
    ("The same by the API, as two files", "import_two_files", "import_100000", "wall_s", "s", 15),
    ("Server CPU per rating and next case", "rate_20", "rate_20", "cpu_ms_per_rating", "ms", 8),
    ("p95 of that, 20 raters", "rate_20", "rate_20", "p95_ms", "ms", 20),
    ("Server memory under that load, after imports by the pages", "rate_20", "rate_20", "rss_mb", "MB", 3),
    ("The same after imports by the API as well", "rate_20_after_api", "rate_20", "rss_mb", "MB", 3),
]
MOST_TIMES, MOST_MEGABYTES = 12, 1500


def measure(parts: list[str], repeats: int) -> dict[str, Any]:
    from benchmarks.speed import work

    found: dict[str, Any] = {"cores": os.cpu_count(), "load_before": os.getloadavg()[0]}
    if "rating" in parts:
        found |= work.rating(repeats)
    if "import" in parts:
        found |= {f"import_{route}": work.importing(repeats, route, work.ONE_FILE) for route in work.ROUTES}
        found["import_two_files"] = work.importing(repeats, "api", work.TWO_FILES)
    if "million" in parts:
        sizes = (work.LARGE, work.MILLION)
        found["million"] = {route: [work.load_and_draw(people, route) for people in sizes] for route in work.ROUTES}
    if "growth" in parts:
        found["growth"] = work.growth()
    return found | {"load_after": os.getloadavg()[0]}


def tables(ours: dict[str, Any], peer: dict[str, Any]) -> Iterator[str]:
    if any(name in ours for _, name, *_ in COMPARED):
        yield from _heading("Work", "Label Studio", "Blind Panel", "Times better", "Target")
    for work, our_name, peer_name, figure, unit, target in COMPARED:
        if our_name in ours:
            mine, theirs = ours[our_name]["median"][figure], peer.get(peer_name, {}).get("median", {}).get(figure)
            if theirs:
                verdict = f"{target}: {_met(theirs / mine >= target)}"
                yield _row(work, _amount(theirs, unit), _amount(mine, unit), f"{theirs / mine:.1f}", verdict)
            else:
                yield _row(work, "not given", _amount(mine, unit), "", target)
    if "million" in ours:
        limits = f"At most {MOST_TIMES} times, under {MOST_MEGABYTES:,} MB"
        yield from _heading("Load and draw", "100,000 people", "A million", "Times", "Peak memory", limits)
        for route, (large, million) in ours["million"].items():
            times, peak = million["wall_s"] / large["wall_s"], million["peak_rss_mb"]
            seconds = (_amount(run["wall_s"], "s") for run in (large, million))
            met = _met(times <= MOST_TIMES and peak < MOST_MEGABYTES)
            yield _row(route, *seconds, f"{times:.1f}", _amount(peak, "MB"), met)
    if "growth" in ours:
        yield from _heading("Study", "Server CPU per rating and next case")
        yield from (_row(study, _amount(cost, "ms")) for study, cost in ours["growth"].items())


def _heading(*cells: str) -> list[str]:
    return ["", _row(*cells), "|---" * len(cells) + "|"]


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _met(met: bool) -> str:
    return "met" if met else "missed"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a server of this product, on SQLite and on loopback.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--peer", type=Path, help="Label Studio's figures from the same machine, as JSON")
    parser.add_argument("--json", type=Path, help="where to keep every run's figures")
    parser.add_argument("--repeats", type=int, choices=range(1, 21), default=3, metavar="N")
    options = parser.parse_args()
    if set(options.parts) - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    peer = json.loads(options.peer.read_text()) if options.peer else {}
    with temporary_site():
        ours = measure(options.parts or PARTS, options.repeats)
    if options.json:
        options.json.write_text(json.dumps(ours, indent=1))
    print(*tables(ours, peer), sep="\n")


if __name__ == "__main__":
    main()
