"""Verifying a bundle: offline, without a database, and trusting nothing in it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from typing import Any

from blindpanel.errors import BadInput
from evaluation.bundle.checks import Differences, Replay
from evaluation.bundle.contents import Receipt
from evaluation.bundle.figures import count_figures
from evaluation.bundle.reading import MALFORMED, Opened, read_bundle

MOST_SHOWN = 10


@dataclass(frozen=True)
class Check:
    name: str
    checked: str
    differences: list[str]


@dataclass(frozen=True)
class Verification:
    bundle: Opened
    checks: list[Check]
    # When each of the auditor's own receipts was taken.
    receipts: list[str]

    @property
    def verified(self) -> bool:
        return not any(check.differences for check in self.checks)

    def as_json(self) -> dict[str, Any]:
        return {
            "verified": self.verified,
            **{name: getattr(self.bundle, name) for name in ("study", "round", "simulated", "phrase")},
            "receipts": self.receipts,
            "checks": [{**asdict(check), "agrees": not check.differences} for check in self.checks],
        }


def verify(data: bytes, receipts: Sequence[Receipt] = ()) -> Verification:
    """Raises BadInput for what is not a bundle at all. Every check runs, whatever the others find."""
    bundle = read_bundle(data)
    replay = Replay(bundle)
    people = f"{len(bundle.population.codes):,} {'codes' if bundle.protocol.draws_people else 'scenarios'}"
    checks = [
        _run("files", f"the {len(bundle.listed)} files have the manifest's digests", replay.files),
        _run("chain", f"the audit trail's {bundle.trail.length:,} entries form one whole chain", replay.chain),
        _run("steps", "the round took its steps in order, with no answer before opening or after close", replay.steps),
        _run("protocol", "the protocol is the one that was frozen", replay.protocol),
        _run("population", f"the {people} are those that were frozen", replay.population),
        _run("scores", "the scores are those that were frozen", replay.scores),
        _run("seed", "the secret is the one committed to, and any phrase is the auditor's", replay.seed),
        _run("draw", "the seed gives this very draw", replay.draw),
        _run("panel", f"the panel of {len(bundle.panel):,} is the one that was seated", replay.panel),
        _run(
            "ratings", f"the {bundle.latest.saved:,} saved answers are those in the trail, all of them", replay.ratings
        ),
        _run("raters", "each answer is from the rater in its seat, on a case dealt to them", replay.raters),
        _run("receipts", "the bundle's own copies of the receipts fit it", replay.receipts),
        _run("figures", f"the {count_figures(bundle.results):,} figures recompute to 1e-6", replay.figures),
    ]
    for receipt in receipts:
        when = receipt["taken_at"]
        checked = f"nothing that your {when} receipt covers has changed since"
        checks.append(_run(f"{when} receipt", checked, partial(replay.receipt, receipt)))
    return Verification(bundle, checks, [receipt["taken_at"] for receipt in receipts])


def _run(name: str, checked: str, check: Callable[[], Differences]) -> Check:
    found: list[str] = []
    try:
        for difference in islice(check(), MOST_SHOWN + 1):
            found.append(difference if len(found) < MOST_SHOWN else "There are more.")
    except BadInput as fault:
        found.append(f"This cannot be recomputed. {fault}")
    except MALFORMED:
        found.append("This cannot be recomputed, because the files that it rests on do not fit together.")
    return Check(name, checked, found)
