"""What is recomputed from a bundle. Each check yields what differs."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from blindpanel.errors import BadInput
from evaluation.bundle import trail
from evaluation.bundle.contents import Entry, Receipt
from evaluation.bundle.figures import differences, required_keys
from evaluation.bundle.reading import Opened
from panel.core.allocation import deal
from panel.core.draw import draw
from panel.core.protocol import MAX_ARM
from panel.core.receipts import draw_digest, freeze_digests, phrase_digest, results_digest
from panel.record import Rater
from panel.rounds.actions import RECEIPT_FORMAT

Differences = Iterator[str]


class Replay:
    def __init__(self, bundle: Opened) -> None:
        self._bundle, self._trail = bundle, bundle.trail
        self._entries = [entry for entry in bundle.trail.steps if entry["data"].get("round") == bundle.round]

    def files(self) -> Differences:
        for name, listed in self._bundle.listed.items():
            if self._bundle.files.digests[name] != listed:
                yield f"{name} does not have the digest that the manifest gives."

    def chain(self) -> Differences:
        bundle = self._bundle
        yield from (fault for _, fault in self._trail.breaks)
        first, last = self._trail.steps[0], self._trail.last
        if first["action"] != "study.created" or first["number"] != 1:
            yield "The trail does not start with the study's creation."
        elif first["data"]["simulated"] is not bundle.simulated:
            yield "The manifest and the trail's first entry disagree on whether the study is simulated."
        if (last["action"], last["data"].get("round")) != ("round.bundled", bundle.round):
            yield "The trail does not end with the making of this bundle, so it has been cut short."

    def steps(self) -> Differences:
        return trail.missteps(self._entries)

    def protocol(self) -> Differences:
        return self._as_frozen("protocol", "protocol.json is not the protocol that was frozen.")

    def population(self) -> Differences:
        codes = self._bundle.population.codes
        yield from self._as_frozen("population", "The codes in population.csv are not those that were frozen.")
        if any(first >= second for first, second in pairwise(codes)):
            yield "The codes in population.csv are not in order, each once."
        if self._step("round.frozen")["data"]["population_count"] != len(codes):
            yield "population.csv holds another number of people than was frozen."
        yield from self._left_out()

    def _left_out(self) -> Differences:
        """The people whom a test of versions left out first, since earlier rounds had judged them."""
        frozen, population = self._step("round.frozen"), self._bundle.population
        everyone = set().union(*population.left_out.values())
        if frozen["data"].get("left_out") != self._digests.get("left_out"):
            yield "“left_out” in draw.json is not the people who were left out at freeze."
        if frozen["data"].get("already_judged_count", 0) != len(everyone):
            yield "Another number of people was left out at freeze than draw.json lists."
        if everyone.intersection(population.codes):
            yield "Someone who was left out is still in population.csv."
        earlier = [entry for entry in self._trail.steps if entry["number"] <= frozen["number"]]
        closed = {entry["data"]["round"] for entry in earlier if entry["action"] == "round.closed"}
        draws = [entry["data"] for entry in earlier if entry["action"] == "round.drawn"]
        cases = {str(data["round"]): data["cases"] for data in draws if data["round"] in closed}
        if any(len(codes) > cases.get(number, 0) for number, codes in population.left_out.items()):
            yield "People were left out whom no round that closed before the freeze can have judged."

    def scores(self) -> Differences:
        return self._as_frozen("scores", "The scores in population.csv, salted with the secret, are not those frozen.")

    def seed(self) -> Differences:
        bundle = self._bundle
        yield from self._as_frozen("seed", "The secret in seed.json is not the one that was committed to at freeze.")
        witnessed = self._all("round.witnessed")
        stated = [phrase_digest(bundle.study, bundle.phrase)] if bundle.phrase else []
        if [entry["data"]["phrase"] for entry in witnessed] != stated:
            yield "The phrase in seed.json is not the one that the trail records."
        if self._step("round.drawn")["data"]["witnessed"] is not bool(witnessed):
            yield "The draw's entry and the trail disagree on whether it was witnessed."
        joined = (entry for entry in self._trail.steps if entry["action"] == "member.joined")
        auditors = [entry["actor"] for entry in joined if entry["data"]["role"] == "auditor"]
        if any(entry["actor"] not in auditors for entry in witnessed):
            yield "The phrase was not added by an auditor."

    def draw(self) -> Differences:
        bundle = self._bundle
        if not bundle.protocol.draws_people and len(bundle.population.codes) > MAX_ARM:
            raise BadInput("There are more scenarios than a round can have.")
        replayed = draw(bundle.protocol, bundle.population, bundle.seed).as_json()
        stated = bundle.draw.as_json()
        for part in {**replayed, **stated}:
            if stated.get(part) != replayed.get(part):
                yield f"“{part}” in draw.json is not what the seed gives."
        if self._step("round.drawn")["data"]["draw"] != draw_digest(bundle.study, bundle.stored_draw, bundle.seed):
            yield "draw.json is not the one that the trail records."

    def panel(self) -> Differences:
        seated = [entry["data"] for entry in self._all("round.seated")]
        if [Rater(data["seat"], data["discipline"], data["adjudicator"]) for data in seated] != self._bundle.panel:
            yield "panel.json is not the panel that the trail seated."
        holders = self._holders()
        users = [user for user in holders.values() if user is not None]
        if len(holders) != len(seated) or len(set(users)) != len(users):
            yield "The trail gives one seat to two raters, or two seats to one."

    def _holders(self) -> dict[str, int | None]:
        """Each seat's user. A seat that was held for a member is that of the first who joined as them, if any did."""
        joined: dict[int, int | None] = {}
        for entry in self._trail.steps:
            if entry["action"] == "member.joined" and "member" in entry["data"]:
                joined.setdefault(entry["data"]["member"], entry["actor"])
        holders = {}
        for entry in self._all("round.seated"):
            data = entry["data"]
            holders[data["seat"]] = joined.get(data["member"]) if data["user"] is None else data["user"]
        return holders

    def ratings(self) -> Differences:
        bundle, saved = self._bundle, self._trail.answers
        columns, written = bundle.ratings_as_written()
        # The entries that no line has claimed yet.
        left, previous, in_order = set(saved), 0, True
        versions: dict[str, Counter[str]] = defaultdict(Counter)
        for line, (rating, cells) in enumerate(written, 2):
            versions[rating.seat][sys.intern(rating.item)] += 1
            if rating.entry not in left:
                yield f"Line {line:,} of ratings.csv has no entry of its own in the trail."
            elif saved[rating.entry].digest != rating.digest(bundle.study, bundle.round):
                yield f"Line {line:,} of ratings.csv is not the answer that entry {rating.entry:,} records."
            elif rating.version != versions[rating.seat][rating.item]:
                yield f"Line {line:,} of ratings.csv is not the next version of its answer."
            else:
                rating.answer.check(bundle.protocol.method)
                rating.answer.check_reasons(bundle.protocol)
            if not cells.items() <= bundle.rating_row(rating).items():
                yield f"Line {line:,} of ratings.csv says what does not follow from its answer and the draw."
            left.discard(rating.entry)
            previous, in_order = rating.entry, in_order and rating.entry > previous
        for number in sorted(left):
            yield f"Entry {number:,} saved an answer that ratings.csv lacks."
        if not in_order:
            yield "ratings.csv is not in the order of the trail."
        if self._step("round.closed")["data"]["answers"] != sum(map(len, bundle.latest.answers.values())):
            yield "The round closed with another number of answers than ratings.csv holds."
        if not set(bundle.first_columns) <= set(columns) <= set(bundle.rating_columns):
            yield "ratings.csv lacks a column, or has one that this Blind Panel does not know."

    def raters(self) -> Differences:
        """A successor's and an adjudicator's cases depend on who had answered what, so only their seats are checked."""
        bundle = self._bundle
        seats = {entry["data"]["seat"]: entry for entry in self._all("round.seated")}
        released = {entry["data"]["seat"]: entry["number"] for entry in self._all("round.seat_released")}
        shares = deal(bundle.protocol, bundle.draw.items, bundle.first_panel, bundle.seed)
        dealt = {seat: {item.label for item in share} for seat, share in shares.items()}
        holders = self._holders()
        for line, rating in enumerate(bundle.ratings(), 2):
            seated, saved = seats.get(rating.seat), self._trail.answers.get(rating.entry)
            if not seated or not seated["number"] < rating.entry < released.get(rating.seat, math.inf):
                yield f"Line {line:,} of ratings.csv was saved while nobody held its seat."
            elif holders[rating.seat] is None or not saved or saved.actor != holders[rating.seat]:
                yield f"Line {line:,} of ratings.csv was not saved by the rater in its seat."
            elif rating.seat in dealt and rating.item not in dealt[rating.seat]:
                yield f"Line {line:,} of ratings.csv answers a case that was not dealt to its seat."

    def receipts(self) -> Differences:
        for when, receipt in self._bundle.receipts.items():
            if receipt["taken_at"] != when or any(self.receipt(receipt)):
                yield f"The {when} receipt in receipts.json does not fit the rest of the bundle."

    def receipt(self, receipt: Receipt) -> Differences:
        bundle, when = self._bundle, receipt["taken_at"]
        if (receipt["format"], receipt["study"], receipt["round"]) != (RECEIPT_FORMAT, bundle.study, bundle.round):
            yield "The receipt is of another study, round or format."
            return
        for name in sorted({*receipt["digests"], *self._digests}):
            if receipt["digests"].get(name) != self._digests.get(name):
                yield f"The digest of the {name} is not the one on the receipt."
        entry = self._step("round.frozen" if when == "freeze" else "round.closed")
        broken = any(place <= entry["number"] for place, _ in self._trail.breaks)
        head = {"number": entry["number"], "hash": entry["hash"]}
        if receipt["chain"] != head or broken:
            yield f"The trail up to the {when} is not the one on the receipt: it has been rewritten."

    def figures(self) -> Differences:
        bundle = self._bundle
        computed = bundle.recomputed
        required = required_keys(computed["method_version"], computed["method"])
        yield from differences(bundle.results, computed, required)
        recorded = [entry["data"]["results"] for entry in self._all("round.results_stored")]
        # 0.1.0 recorded neither the method version nor the results.
        if not recorded and "method_version" not in bundle.stored_protocol:
            return
        if recorded != [results_digest(bundle.study, bundle.results, bundle.secret)]:
            yield "results.json is not the one result that the trail records."

    @cached_property
    def _digests(self) -> dict[str, str]:
        bundle = self._bundle
        return freeze_digests(bundle.study, bundle.stored_protocol, bundle.population, bundle.secret)

    def _as_frozen(self, name: str, otherwise: str) -> Differences:
        if self._step("round.frozen")["data"][name] != self._digests[name]:
            yield otherwise

    def _all(self, action: str) -> list[Entry]:
        return [entry for entry in self._entries if entry["action"] == action]

    def _step(self, action: str) -> Entry:
        found = self._all(action)
        if len(found) != 1:
            raise BadInput(f"The trail has {len(found):,} {action} entries for this round, and not one.")
        return found[0]
