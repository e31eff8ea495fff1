"""Ratings as they are sealed and opened."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet

from blindpanel import audit
from blindpanel.digests import digest
from blindpanel.errors import WrongState
from blindpanel.studies.access import Actor
from deidentify.keys.datakey import DataKey
from deidentify.keys.identity import IdentityKey, seal_for_custodians
from panel.core.answers import Answer
from panel.core.receipts import rating_digest
from panel.models import Assignment, Rating, Round, Seat, seat_label

# Every answer is padded to this many characters, so that a row's length does not tell how many reasons it has.
ANSWER_WIDTH = 120
# How many ratings are read at a time.
AT_ONCE = 2000
# Once the identity key was replaced, a comment is this byte, its digest in hex, and its ciphertext sealed once more.
_COVERED, _COVER_START = b"\x00", 65


@dataclass(frozen=True)
class SealedComment:
    # Only the identity key opens it; empty if there is no comment.
    text: bytes = b""
    # Recognises the same text from the same sender. Its key is never stored, so a guess cannot be tested.
    mark: str = ""


@dataclass(frozen=True)
class Saved:
    """One version of an answer."""

    seat: str
    item: str
    version: int
    answer: Answer
    # Only the identity key opens it; empty if there is no comment.
    sealed_comment: bytes
    salt: str
    # The number of its audit entry.
    entry: int
    # The parts of the answer that its digest covers. An old answer lacks those that were added since.
    stored_answer: dict[str, Any]
    comment_mark: str

    @property
    def comment(self) -> SealedComment:
        return SealedComment(self.sealed_comment, self.comment_mark)


def comment_purpose(round: Round, seat: str, item: str) -> str:
    return round.stored(f"comment/{seat}/{item}")


def comment_digest(study: object, sealed_comment: bytes) -> str:
    """Of the ciphertext, so that a guess at the text cannot be tested."""
    if sealed_comment.startswith(_COVERED):
        return sealed_comment[1:_COVER_START].decode()
    return digest(study, "comment", sealed_comment) if sealed_comment else ""


def open_comment(key: IdentityKey, sealed_comment: bytes, purpose: str) -> str:
    return key.unseal(_as_committed(key, sealed_comment, purpose), purpose).decode()


def cover_comment(key: IdentityKey, sealed_comment: bytes, purpose: str) -> bytes:
    """Keep it from earlier identity keys. The audit trail commits to the ciphertext, so that is sealed as it is."""
    cover = seal_for_custodians(key.study, _as_committed(key, sealed_comment, purpose), f"{purpose}/cover")
    return _COVERED + comment_digest(key.study.pk, sealed_comment).encode() + cover


def _as_committed(key: IdentityKey, sealed_comment: bytes, purpose: str) -> bytes:
    if not sealed_comment.startswith(_COVERED):
        return sealed_comment
    committed = key.unseal(sealed_comment[_COVER_START:], f"{purpose}/cover")
    if comment_digest(key.study.pk, committed) != comment_digest(key.study.pk, sealed_comment):
        raise WrongState("A stored comment is not the one that the audit trail records. Tell the study's auditor.")
    return committed


def add_versions(
    actor: Actor, key: DataKey, seat: Seat, changes: list[tuple[Assignment, Answer, SealedComment]]
) -> None:
    """Store each next version, with its sealed comment and audit entry. The caller holds the study's lock."""
    committed: list[dict[str, audit.Datum]] = []
    ratings = []
    for assignment, answer, comment in changes:
        version, salt = assignment.latest_version + 1, os.urandom(16).hex()
        stored_answer = answer.as_json()
        salted = rating_digest(
            actor.study.pk,
            round_number=seat.round.number,
            seat=seat.label,
            item=assignment.case.label,
            version=version,
            answer=stored_answer,
            comment=comment_digest(actor.study.pk, comment.text),
            salt=salt,
        )
        committed.append({"round": seat.round.number, "digest": salted})
        padding = " " * (ANSWER_WIDTH - len(json.dumps(stored_answer)))
        content = stored_answer | {"comment": comment.text.hex(), "mark": comment.mark, "salt": salt, "pad": padding}
        ratings.append(key.seal_json(Rating(assignment=assignment, version=version), content))

    entries = audit.append_all(actor.study, actor.user, "rating.saved", committed)
    alike = defaultdict(list)
    for (assignment, answer, _), rating, entry in zip(changes, ratings, entries, strict=True):
        rating.entry = entry.number
        if answer.withdrawn:
            assignment.version, assignment.withdrawn_version, assignment.answered_at = 0, rating.version, None
        else:
            assignment.version, assignment.answered_at = rating.version, assignment.answered_at or entry.time
        alike[assignment.version, assignment.withdrawn_version, assignment.answered_at].append(assignment.pk)
    Rating.objects.bulk_create(ratings)
    for (version, withdrawn, answered_at), assignments in alike.items():
        changed = Assignment.objects.filter(pk__in=assignments)
        changed.update(version=version, withdrawn_version=withdrawn, answered_at=answered_at)


def own_rating(key: DataKey, assignment: Assignment, *, back: int = 0) -> Saved | None:
    """The latest version, which may be a withdrawal, or the one so many before it."""
    version = assignment.latest_version - back
    if version < 1:
        return None
    rating = assignment.ratings.get(version=version)
    return _Opener(key).open(rating, assignment.seat.number, assignment.case.label)


def all_ratings(round: Round) -> list[Saved]:
    return list(each_version(round))


def each_version(round: Round) -> Iterator[Saved]:
    """Every version, in the order of the audit trail."""
    # Only the numbers are sorted, since SQLite would hold all the rows in memory to do so.
    numbers = list(Rating.objects.filter(assignment__seat__round=round).order_by("entry").values_list("pk", flat=True))
    for start in range(0, len(numbers), AT_ONCE):
        yield from _open_all(round, Rating.objects.filter(pk__in=numbers[start : start + AT_ONCE]).order_by("entry"))


def current_ratings(round: Round, **where: object) -> list[Saved]:
    """`each_current`, in the order of the audit trail."""
    return sorted(each_current(round, **where), key=lambda rating: rating.entry)


def each_current(round: Round, **where: object) -> Iterator[Saved]:
    """Each rater's last answer, in any order. `where` narrows it down by assignment, as in `case=case`."""
    narrowed = {f"assignment__{name}": value for name, value in where.items()}
    latest = Rating.objects.filter(assignment__seat__round=round, version=F("assignment__version"), **narrowed)
    # A seat that was released may end on a withdrawal.
    return (rating for rating in _open_all(round, latest) if not rating.answer.withdrawn)


def by_item(ratings: Iterable[Saved]) -> dict[str, dict[str, Answer]]:
    """Answers by item label, then by seat."""
    answers: dict[str, dict[str, Answer]] = {}
    for rating in ratings:
        answers.setdefault(rating.item, {})[sys.intern(rating.seat)] = rating.answer
    return answers


def _open_all(round: Round, ratings: QuerySet[Rating]) -> Iterator[Saved]:
    opener = _Opener(DataKey(round.study))
    named = ratings.annotate(seat=F("assignment__seat__number"), item=F("assignment__case__label"))
    for rating in named.defer("study").iterator(AT_ONCE):
        yield opener.open(rating, rating.seat, rating.item)


class _Opener:
    def __init__(self, key: DataKey) -> None:
        self._key = key
        # There are few different answers, so a large round's ratings share them.
        self._answers: dict[str, Answer] = {}

    def open(self, rating: Rating, seat: int, item: str) -> Saved:
        content = self._key.open_json(rating)
        comment, salt = bytes.fromhex(content.pop("comment")), content.pop("salt")
        mark = content.pop("mark", "")
        content.pop("pad", None)
        if (spelt := repr(content)) not in self._answers:
            self._answers[spelt] = Answer.from_json(content)
        answer = self._answers[spelt]
        return Saved(seat_label(seat), item, rating.version, answer, comment, salt, rating.entry, content, mark)
