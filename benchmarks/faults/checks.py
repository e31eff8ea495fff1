"""What must hold after any fault."""

from collections import Counter
from collections.abc import Sequence

from django.db import connection

from benchmarks.live.raters import Rater
from benchmarks.live.studies import InventedStudy
from blindpanel import audit
from blindpanel.models import Study
from blindpanel.studies.access import locked
from deidentify.keys.datakey import DataKey, KeyMissing, sealed_models
from deidentify.models import Chunk
from evaluation.bundle import build_bundle
from evaluation.bundle.auditing import chain_state
from evaluation.bundle.verification import verify
from panel.models import Assignment, Case, Round, Seat, State
from panel.rating.ratings import all_ratings, current_ratings
from panel.rounds import actions

# What must never be counted.
FAULTS = ["lost", "doubled", "half changed", "unverified", "wrong replies", "held up"]
Tally = Counter[str]


def scaled(full: int, size: float) -> int:
    return max(round(full * size), 1)


def inspect(invented: InventedStudy, round: Round, panel: Sequence[Rater], *, refusal: int = 0) -> Tally:
    """Close the round, and compare what it holds with what its raters were told. They may have met one `refusal`."""
    round.refresh_from_db()
    if round.state == State.OPEN:
        actions.close_round(invented.admin, round)
    versions = all_ratings(round)
    stored = {(saved.seat, saved.item): saved.answer for saved in current_ratings(round)}
    told = {(rater.seat, label): answer for rater in panel for label, answer in rater.acknowledged.items()}
    # An answer whose reply never came may have been stored. One that was refused may not.
    in_doubt = {(rater.seat, label) for rater in panel for label in rater.in_doubt}
    trail = invented.study.audit_trail.filter(action="rating.saved", data__round=round.number)
    statuses = sum((rater.refusals for rater in panel), Counter[int]())
    refused = statuses.pop(refusal, 0)
    return Counter(
        {
            "acknowledged": len(told),
            "refused": refused,
            "lost": sum(stored.get(item) != answer for item, answer in told.items()),
            "doubled": len(versions) - len(stored),
            "half changed": len(stored.keys() - told.keys() - in_doubt) + abs(trail.count() - len(versions)),
            "unverified": not _verifies(invented, round),
            "wrong replies": statuses.total(),
        }
    )


def _verifies(invented: InventedStudy, round: Round) -> bool:
    receipts = [round.freeze_receipt or {}, round.close_receipt or {}]
    verified = verify(build_bundle(invented.admin, round), receipts).verified
    return verified and not chain_state(invented.admin).fault and _file_is_sound()


def _file_is_sound() -> bool:
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def unreadable_rows(study: Study) -> int:
    key, count = DataKey(study), 0
    for model in sealed_models():
        for row in model._default_manager.filter(study=study).iterator():
            try:
                key.open(row)
            except KeyMissing:
                count += 1
    return count


def staged_rows(study: Study) -> int:
    """What long work wrote ahead of a commit that never came. A start of the server clears it away."""
    study.refresh_from_db()
    chunks = Chunk.objects.filter(study=study, version__gt=study.store_version)
    return chunks.count() + Seat.with_staged.filter(round__study=study, staged=True).count()


def documents_of(study: Study) -> list[tuple[str, int]]:
    """Storing one again gives its rows new IDs."""
    return list(Chunk.objects.filter(study=study).order_by("pk").values_list("name", "pk"))


def snapshot(round: Round) -> tuple[object, ...]:
    """All that a step of the round changes, its state first."""
    study = round.study
    with locked(study):
        row = Round.objects.values().get(pk=round.pk)
        parts = Case.objects.count(), Seat.objects.count(), Assignment.objects.count()
        return row["state"], row, parts, documents_of(study), audit.head(study)
