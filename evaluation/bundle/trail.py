"""Checks on an audit trail as JSON. Each yields what differs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from blindpanel.digests import CHAIN_START, entry_hash
from evaluation.bundle.contents import Entry

# For each step of a round, the states in which it can be taken, and the state to which it leads.
STEPS = {
    "round.created": (["not started"], "a draft"),
    "round.protocol_changed": (["a draft"], None),
    "round.scenarios_loaded": (["a draft"], None),
    "round.frozen": (["a draft"], "frozen"),
    "round.witnessed": (["frozen"], "witnessed"),
    "round.drawn": (["frozen", "witnessed"], "drawn"),
    "round.cases_prepared": (["drawn"], None),
    "round.case_edited": (["drawn"], None),
    "round.fields_withheld": (["drawn"], None),
    "round.cases_approved": (["drawn"], None),
    "round.field_kept": (["drawn"], None),
    "round.field_dropped": (["drawn"], None),
    "round.seated": (["drawn", "open"], None),
    "round.opened": (["drawn"], "open"),
    "round.undertaken": (["open"], None),
    "rating.saved": (["open"], None),
    "round.seat_released": (["open"], None),
    "round.ties_referred": (["open"], None),
    "round.closed": (["open"], "closed"),
    "round.results_stored": (["closed"], None),
    "round.bundled": (["closed"], None),
    "round.abandoned": ([], None),
}
# Of the breaks in a chain, this many are kept. `verify` shows fewer.
MOST_BREAKS = 100


class SavedAnswer(NamedTuple):
    actor: int | None
    digest: object


class Trail:
    """What one reading of a whole trail leaves. Nearly all entries are saved answers, so those are kept in brief."""

    def __init__(self, study: str, round: int, chain: Iterable[Entry]) -> None:
        self.length = 0
        self.last: Entry = {}
        # Each break, after the number of entries that were read up to it.
        self.breaks: list[tuple[int, str]] = []
        # The round's own, by entry number.
        self.answers: dict[int, SavedAnswer] = {}
        # All other entries, and the first of each run of the round's answers.
        self.steps: list[Entry] = []
        in_a_run = False
        for entry in chain:
            self.length += 1
            for fault in breaks(study, [entry], after=self.last or None):
                if len(self.breaks) < MOST_BREAKS:
                    self.breaks.append((self.length, fault))
            self.last = entry
            is_own, is_answer = entry["data"].get("round") == round, entry["action"] == "rating.saved"
            if not is_answer or (is_own and not in_a_run):
                self.steps.append(entry)
            if is_own:
                in_a_run = is_answer
            if is_own and is_answer:
                self.answers[entry["number"]] = SavedAnswer(entry["actor"], entry["data"].get("digest"))


def breaks(study: object, chain: Iterable[Entry], after: Entry | None = None) -> Iterator[str]:
    """`after` is the entry before these, unless they start the trail."""
    number, previous = (after["number"], after["hash"]) if after else (0, CHAIN_START)
    for entry in chain:
        if entry["number"] != number + 1:
            yield f"Entry {entry['number']:,} stands where entry {number + 1:,} should."
        elif entry["previous"] != previous:
            yield f"Entry {entry['number']:,} does not carry the hash of the one before it."
        if entry["hash"] != entry_hash(study, entry):
            yield f"Entry {entry['number']:,} does not match its own hash."
        number, previous = entry["number"], entry["hash"]


def missteps(entries: Iterable[Entry]) -> Iterator[str]:
    """`entries` are those of one round, which must end closed."""
    state = "not started"
    for entry in entries:
        allowed, reached = STEPS.get(entry["action"], ([state], None))
        if state not in allowed:
            yield f"Entry {entry['number']:,} is {entry['action']}, while the round was {state}."
        else:
            state = reached or state
    if state != "closed":
        yield f"The trail leaves the round {state}, and not closed."
