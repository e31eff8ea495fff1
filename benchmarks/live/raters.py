"""Simulated raters on the rater's pages. Unless they are given a pause, they never stop to think."""

import random
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.live.browser import NO_ANSWER, Reply, Unexpected
from benchmarks.live.studies import browser_of
from blindpanel.studies.access import Actor
from panel.core.answers import Answer, Choice
from panel.core.protocol import SCALE, Method
from panel.models import Round
from panel.rating import queue

RETRY_SECONDS = 0.25


def answer_to(method: Method, seat: str, label: str) -> Answer:
    chance = random.Random(f"{seat}/{label}")
    if method.rules.paired:
        return Answer(choice=chance.choice(list(Choice)))
    return Answer(rating=chance.choice(SCALE), of_interest=chance.random() < 0.3)


class Rater:
    def __init__(self, actor: Actor, round: Round, port: int, pause: float = 0) -> None:
        self.pause = pause
        self.browser, self.method = browser_of(actor, port), round.protocol.method
        self.seat, self.overview = queue.own_seat(actor, round.number).label, round.url("queue")
        # By label, what the server said was saved.
        self.acknowledged: dict[str, Answer] = {}
        # The labels of answers that reached a server, which then never replied.
        self.in_doubt: set[str] = set()
        # For each rating, from sending the answer to having the next case.
        self.seconds: list[float] = []
        self.unanswered = 0
        self.refusals: Counter[int] = Counter()
        fields = self.browser.get(self.overview).expect(200).hidden_fields
        resumed = self.browser.post(round.url("resume"), fields | {"agree": "start"})
        self.page = self.browser.get(resumed.expect(302).location).expect(200)

    def work(self, most: int, deadline: float, stop: threading.Event) -> None:
        """Until the queue ends or a request is refused. One that gets no reply is sent again, as a reload does."""
        goal, following = len(self.acknowledged) + most, ""
        while (following or len(self.acknowledged) < goal) and time.monotonic() < deadline and not stop.is_set():
            began = time.perf_counter()
            try:
                following = following or self._save()
                self.page, following = self._checked(self.browser.get(following), 200), ""
            except NO_ANSWER:
                self.unanswered += 1
                stop.wait(RETRY_SECONDS)
                continue
            except Unexpected:
                return
            self.seconds.append(time.perf_counter() - began)
            if self.page.path == self.overview:
                return
            stop.wait(self.pause * random.uniform(0.5, 1.5))

    def _save(self) -> str:
        label = self.page.path.split("/")[-2]
        answer = answer_to(self.method, self.seat, label)
        typed = {name: str(value).lower() for name, value in answer.as_json().items() if value is not None}
        try:
            reply = self._checked(self.browser.submit(self.page, None, **typed), 302)
        except NO_ANSWER as error:
            if not isinstance(error, ConnectionRefusedError):
                self.in_doubt.add(label)
            raise
        # A sign-in that has ended also redirects, and saves nothing.
        if not reply.location.startswith(self.overview):
            self._checked(reply, 0)
        self.acknowledged[label] = answer
        return reply.location

    def _checked(self, reply: Reply, status: int) -> Reply:
        if reply.status != status:
            self.refusals[reply.status] += 1
        return reply.expect(status)


def seated(actors: Sequence[Actor], round: Round, ports: Sequence[int], *, pause: float = 0) -> list[Rater]:
    """Each with their first case on screen, spread over the servers."""
    return [Rater(actor, round, ports[number % len(ports)], pause) for number, actor in enumerate(actors)]


@contextmanager
def at_work(panel: Sequence[Rater], *, each: int, seconds: float) -> Iterator[threading.Event]:
    """All rate at once. Leaving waits for them; setting the event makes that quick."""
    stop, deadline = threading.Event(), time.monotonic() + seconds
    with ThreadPoolExecutor(len(panel)) as pool:
        working = [pool.submit(rater.work, each, deadline, stop) for rater in panel]
        try:
            yield stop
            for work in working:
                work.result()
        finally:
            stop.set()


def percentile_ms(panel: Sequence[Rater], percent: int) -> float:
    seconds = sorted(taken for rater in panel for taken in rater.seconds)
    return 1000 * seconds[len(seconds) * percent // 100]
