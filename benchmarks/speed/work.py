"""The work that is timed. Each figure is the median of its repeats."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

from benchmarks.live.browser import Reply, Unexpected
from benchmarks.live.raters import answer_to, at_work, percentile_ms, seated
from benchmarks.live.site import Server
from benchmarks.live.studies import InventedStudy, browser_of, people_file
from blindpanel import audit
from blindpanel.studies.access import locked
from panel.core.protocol import Method
from panel.models import Rating, Round, State
from panel.rating import answering, queue

Figures = dict[str, float]
Send = Callable[[InventedStudy, int, str, bytes], Reply]
ROUTES: dict[str, Send] = {"api": InventedStudy.send_by_api, "pages": InventedStudy.send_by_pages}
ONE_FILE, TWO_FILES = ["scored-roster"], ["roster", "scores"]

RATERS, CASES, SMALL, LARGE, MILLION = 20, 2_000, 5_000, 100_000, 1_000_000
EARLIER_IMPORTS = (SMALL, SMALL, SMALL, CASES, CASES)
RATINGS_EACH, RATING_SECONDS = 25, 15
GROWTH_RATERS, GROWTH_RATINGS, GROWTH_TURNS = 3, 20, 7


def summary(runs: Sequence[Figures]) -> dict[str, Any]:
    return {"median": {name: round(median(run[name] for run in runs), 3) for name in runs[0]}, "runs": runs}


def rating(repeats: int) -> dict[str, Any]:
    """On a server that has done the same imports as the peer's had, since they load code that stays in memory."""
    invented = InventedStudy(RATERS).load(SMALL)
    round = invented.open(CASES)
    with Server() as server:
        for people in EARLIER_IMPORTS:
            _import(server, InventedStudy(), people, "pages", ONE_FILE)
        found = {"rate_20": summary([_rate(server, invented, round, RATINGS_EACH) for _ in range(repeats)])}
        for people in EARLIER_IMPORTS:
            _import(server, InventedStudy(), people, "api", ONE_FILE)
        found["rate_20_after_api"] = summary([_rate(server, invented, round, RATINGS_EACH)])
    return found


def importing(repeats: int, route: str, files: Sequence[str]) -> dict[str, Any]:
    with Server() as server:
        _import(server, InventedStudy(), SMALL, route)
        return summary([_import(server, InventedStudy(), LARGE, route, files) for _ in range(repeats)])


def load_and_draw(people: int, route: str) -> Figures:
    """Roster, scores, freeze and draw, on a server of their own."""
    invented = InventedStudy()
    with Server() as server:
        _import(server, InventedStudy(), SMALL, route)
        loading, admin = _import(server, invented, people, route), browser_of(invented.admin, server.port)
        invented.check_raters()
        round = invented.draft(100)
        with server.timing() as drawing:
            for step in ("freeze", "draw"):
                admin.submit(admin.get(round.url(step))).expect(302)
        round.refresh_from_db()
        if (round.state, round.counts["population"]) != (State.DRAWN, people):
            raise Unexpected("The round was not drawn from everyone.")
        costs = {name: loading[name] + cost for name, cost in asdict(drawing).items()}
        return costs | {"peak_rss_mb": server.megabytes(peak=True)}


def growth() -> dict[str, float]:
    """Milliseconds of CPU for a rating in each kind of study. They take turns, so that drift falls on all alike."""

    def study(people: int = SMALL, drawn: int = 200, **choices: Any) -> tuple[InventedStudy, Round]:
        invented = InventedStudy(GROWTH_RATERS).load(people)
        return invented, invented.open(drawn, **choices)

    long_trail, late = study(), study(drawn=CASES)
    early: dict[str, Any] = {"method": Method.PAIRS, "stop_early": True}
    studies = {
        "5,000 people, 200 cases": study(),
        "100,000 people": study(LARGE),
        "100,000 audit entries": long_trail,
        "2,000 cases, at the start": study(drawn=CASES),
        "2,000 cases, near the end": late,
        "Stopping at the majority, 200 cases": study(stop_at_majority=True),
        "Stopping at the majority, 2,000 cases": study(drawn=CASES, stop_at_majority=True),
        "Stopping early, 200 pairs": study(drawn=400, **early),
        "Stopping early, 2,000 pairs": study(drawn=2 * CASES, **early),
    }
    _answer_all_but(*late, 200)
    admin = long_trail[0].admin
    with locked(admin.study):
        audit.append_all(admin.study, admin.user, "key.used", [{"to": "benchmark"}] * LARGE)
    with Server() as server:
        turns = [
            {name: _rate(server, *each, GROWTH_RATINGS)["cpu_ms_per_rating"] for name, each in studies.items()}
            for _ in range(GROWTH_TURNS)
        ]
    return summary(turns)["median"]


def _import(
    server: Server, invented: InventedStudy, people: int, route: str, files: Sequence[str] = TWO_FILES
) -> Figures:
    file = people_file(people)
    if route == "pages":
        browser_of(invented.admin, server.port)
    with server.timing() as cost:
        for what in files:
            ROUTES[route](invented, server.port, what, file).expect(200, 302)
    invented.tool.refresh_from_db()
    if invented.tool.scored != people:
        raise Unexpected(f"{invented.tool.scored:,} of {people:,} scores were stored.")
    return asdict(cost)


def _rate(server: Server, invented: InventedStudy, round: Round, each: int) -> Figures:
    panel, before = seated(invented.raters, round, [server.port]), Rating.objects.count()
    with server.timing() as cost, at_work(panel, each=each, seconds=RATING_SECONDS):
        pass
    saved = sum(len(rater.acknowledged) for rater in panel)
    if saved != Rating.objects.count() - before or any(rater.unanswered or rater.refusals for rater in panel):
        raise Unexpected("A request failed, or an answer was not stored.")
    return {
        "ratings": saved,
        "ratings_per_s": saved / cost.wall_s,
        "cpu_ms_per_rating": 1000 * cost.cpu_s / saved,
        "p50_ms": percentile_ms(panel, 50),
        "p95_ms": percentile_ms(panel, 95),
        "rss_mb": server.megabytes(),
    }


def _answer_all_but(invented: InventedStudy, round: Round, left: int) -> None:
    for rater in invented.raters:
        seat = queue.own_seat(rater, round.number)
        labels = [label for _, label, _ in queue.overview(seat)[:-left]]
        answers = {label: (answer_to(Method.LIST, seat.label, label), None) for label in labels}
        answering.save_answers(rater, round.number, answers)
