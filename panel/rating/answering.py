"""Saving a rater's answers, and undoing a save."""

import hmac
import os
from collections.abc import Mapping

from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor, locked
from blindpanel.studies.locking import turn
from blindpanel.studies.roles import Can
from deidentify.keys.datakey import DataKey
from deidentify.keys.identity import seal_for_custodians
from panel.core.answers import Answer, Kind
from panel.models import Assignment
from panel.rating import stopping
from panel.rating.queue import is_locked, own_assignments, takes_comments
from panel.rating.ratings import Saved, SealedComment, add_versions, comment_purpose, own_rating

MAX_COMMENT = 2000
# More answers at once are a bulk write, which must leave gaps for other raters.
_FEW = 100
# Marks the comments of a caller who brings no secret of their own.
_PROCESS_SECRET = os.urandom(32)


class ChangedElsewhere(WrongState):
    """The saved answer is no longer the one that the rater's page showed."""


def save_answer(
    actor: Actor,
    round_number: int,
    label: str,
    answer: Answer,
    *,
    comment: str | None = None,
    secret: str = "",
    seen_version: int | None = None,
) -> Assignment:
    """A `comment` of None keeps the saved one, and an empty one removes it."""
    return save_answers(actor, round_number, {label: (answer, comment)}, secret=secret, seen_version=seen_version)[0]


def save_answers(
    actor: Actor,
    round_number: int,
    answers: Mapping[str, tuple[Answer, str | None]],
    *,
    secret: str = "",
    seen_version: int | None = None,
) -> list[Assignment]:
    """Save all or none of these answers and comments, which are by label. What is saved already adds no version.

    A sealed comment cannot be compared with a new one, so it is recognised under `secret`: something that the sender
    holds and the server does not store.
    """
    actor.require(Can.RATE)
    with locked(actor.study) if len(answers) <= _FEW else turn(actor.study):
        assignments = own_assignments(actor, round_number, list(answers))
        if not assignments:
            return []
        seat, key, changes = assignments[0].seat, DataKey(actor.study), []
        protocol = seat.round.protocol
        for assignment, (answer, text) in zip(assignments, answers.values(), strict=True):
            if answer.withdrawn:
                raise BadInput("Not saved: that is not an answer.")
            answer.check(protocol.method)
            answer.check_reasons(protocol)
            before = own_rating(key, assignment)
            comment = _comment(assignment, before, text, secret)
            if before and (before.answer, before.comment) == (answer, comment):
                continue
            if is_locked(assignment):
                raise WrongState("Not saved: this pair has been counted, so its answers are final.")
            if seen_version not in (None, assignment.latest_version):
                raise ChangedElsewhere("Not saved: you changed this answer in another tab or on another device.")
            changes.append((assignment, answer, comment))
        if changes:
            add_versions(actor, key, seat, changes)
            stopping.reconsider(seat.round, [assignment.case for assignment, _, _ in changes])
    return assignments


def undo_save(actor: Actor, round_number: int, label: str, *, version: int) -> None:
    """Go back to what stood before that version: the earlier answer, or none. Undoing it again changes nothing."""
    actor.require(Can.RATE)
    with locked(actor.study):
        (assignment,) = own_assignments(actor, round_number, [label])
        key = DataKey(actor.study)
        latest = own_rating(key, assignment)
        if latest is None or latest.version != version or latest.answer.withdrawn:
            return
        if is_locked(assignment):
            raise WrongState("Not undone: this pair has been counted, so its answers are final.")
        earlier = own_rating(key, assignment, back=1)
        if earlier and not earlier.answer.withdrawn:
            change = (assignment, earlier.answer, earlier.comment)
        else:
            # The comment cannot be shown again, so it waits for the next answer.
            change = (assignment, Answer(Kind.WITHDRAWN), latest.comment)
        add_versions(actor, key, assignment.seat, [change])
        stopping.reconsider(assignment.seat.round, [assignment.case])


def _comment(assignment: Assignment, before: Saved | None, text: str | None, secret: str) -> SealedComment:
    saved = before.comment if before else SealedComment()
    if text is None:
        return saved
    if not text:
        return SealedComment()
    round = assignment.seat.round
    limit = MAX_COMMENT if takes_comments(round) else 0
    if len(text) > limit:
        raise BadInput(f"Not saved: a comment has at most {limit:,} characters.")
    purpose = comment_purpose(round, assignment.seat.label, assignment.case.label)
    mark = hmac.digest(secret.encode() or _PROCESS_SECRET, f"{purpose}\n{text}".encode(), "sha256").hex()
    if mark == saved.mark:
        return saved
    return SealedComment(seal_for_custodians(round.study, text.encode(), purpose), mark)
