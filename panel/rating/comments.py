"""Raters' comments. They reach anyone else only after a custodian has redacted them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from blindpanel.errors import BadInput
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.locking import turn
from blindpanel.studies.roles import Can
from deidentify.keys.identity import IdentityKey
from deidentify.redaction.terms import redactor
from deidentify.roster import directory
from deidentify.storage import store
from deidentify.storage.work import at_commit
from panel.cases.corrections import Guard
from panel.models import Round, State
from panel.rating.answering import MAX_COMMENT
from panel.rating.ratings import comment_digest, comment_purpose, each_current, open_comment
from panel.rounds import derived, documents, lifecycle
from panel.rounds.closed import require_closed

# A placeholder can be longer than the name that it replaces.
MAX_RELEASED = 5 * MAX_COMMENT
_COLLEAGUE = re.compile(r"colleague(?= \d+\])")


@dataclass(frozen=True, repr=False)
class Comment:
    """All that a custodian is shown of a comment. Neither `id` nor `number` tells its rater or its case."""

    id: str
    number: int
    typed: str
    # As it was released, or else as redaction suggests.
    text: str
    withheld: bool


def comment_states(actor: Actor, round: Round) -> dict[str, bool]:
    """By comment ID, in the order of their numbers, whether it still waits. This needs no passphrase."""
    _require_review(actor, round)
    decided = _decisions(round)
    return {id: id not in decided for id in _commented(round)}


def has_comments(actor: Actor, round: Round) -> bool:
    """Whether there are any that this actor could open."""
    if not actor.can(Can.HOLD_KEY) or round.state != State.CLOSED or actor.study.identities_destroyed_at:
        return False
    return bool(round.comments_waiting or _decisions(round))


def open_comments(actor: Actor, round: Round, key: IdentityKey, part: slice = slice(None)) -> list[Comment]:
    _require_review(actor, round)
    # Written scenarios take no comments, and have no people to look up.
    if not round.protocol.draws_people:
        return []
    people, drawn, decided = directory.everyone(key), documents.draw_of(round), _decisions(round)
    redaction = redactor(key, people)
    subjects = {item.label: [people.index[drawn.codes[case]] for case in item.cases] for item in drawn.items}

    def suggest(text: str, item: str) -> str:
        if len(subjects[item]) == 1:
            return redaction.redact(text, subjects[item][0])
        # A pair has two subjects, and neither may pass for a colleague.
        return _COLLEAGUE.sub("person", redaction.redact(text))

    comments = []
    for number, (id, (seat, item, sealed)) in list(enumerate(_commented(round).items(), 1))[part]:
        typed = open_comment(key, bytes.fromhex(sealed), comment_purpose(round, seat, item))
        comments.append(Comment(id, number, typed, decided.get(id) or suggest(typed, item), decided.get(id) == ""))
    return comments


def release_comments(actor: Actor, round: Round, key: IdentityKey, texts: Mapping[str, str | None]) -> None:
    """By comment ID, the text to release; None or an empty text withholds it. A later decision replaces an earlier."""
    _require_review(actor, round)
    numbers = {id: number for number, id in enumerate(_commented(round), 1)}
    if not texts.keys() <= numbers.keys():
        raise BadInput(f"{round} has no such comment.")
    decided = {id: (text or "").strip() for id, text in texts.items()}
    # With no suspected words, the custodian can still write back what was hidden on suspicion alone.
    guard = Guard(redactor(key, directory.everyone(key)), ())
    places = [numbers[id] for id in decided]
    batch = slice(min(places, default=1) - 1, max(places, default=0))
    shown = {comment.id: comment.text for comment in open_comments(actor, round, key, batch)}
    for id, text in decided.items():
        if len(text) > MAX_RELEASED:
            raise BadInput(f"Comment {numbers[id]} is longer than {MAX_RELEASED:,} characters. Nothing was released.")
        if guard.names_someone(text, shown[id]):
            raise BadInput(
                f"Comment {numbers[id]} still names someone on the roster. Write [subject] or [colleague 1] instead, "
                "or withhold it. Nothing was released."
            )
        if guard.redacted(text, shown[id]) != text:
            raise BadInput(
                f"Comment {numbers[id]} still holds an address, a personal number or one of the terms to redact. "
                "Write [redacted] instead, or withhold the comment. Nothing was released."
            )
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.CLOSED):
        decisions = _decisions(round) | decided
        store.put_json(actor.study, round.stored("comments"), decisions)
        # The identities may have been destroyed meanwhile, and then nothing waits any more.
        round.comments_waiting = min(round.comments_waiting, len(numbers) - len(decisions))
        at_commit(round.save, update_fields=["comments_waiting"])
        released = sum(map(bool, decided.values()))
        withheld = len(decided) - released
        at_commit(lifecycle.record, actor, round, "comments.released", released=released, withheld=withheld)


def released_comments(actor: Actor, round: Round) -> dict[tuple[str, str], str]:
    """By seat and item. For an analyst limited to one tool, the caller narrows the items, as with the record."""
    require_closed(actor, round)
    decided = _decisions(round)
    if not any(decided.values()):
        return {}
    released = {(seat, item): decided[id] for id, (seat, item, _) in _commented(round).items() if decided.get(id)}
    return dict(sorted(released.items()))


def forget_copies(round: Round) -> None:
    """The list of comments holds their ciphertexts. It is made again when needed."""
    # One that is being made may have read the ratings before they changed.
    with derived.making(round), turn(round.study):
        store.delete(round.study, round.stored("commented"))


def _require_review(actor: Actor, round: Round) -> None:
    actor.require(Can.HOLD_KEY)
    require_unshredded(actor.study)
    lifecycle.require_state(round, State.CLOSED)


def _commented(round: Round) -> dict[str, list[str]]:
    """By ID: the seat, the item and the sealed comment in hex. Finding them opens every rating, so it is done once.

    The ID is the digest of a ciphertext, which is random, so this order follows neither rater, case nor time.
    """
    found = derived.read(round, "commented")
    if found is None:
        found = {}
        with derived.making(round):
            for rating in each_current(round):
                if sealed := rating.sealed_comment:
                    found[comment_digest(round.study_id, sealed)[:16]] = [rating.seat, rating.item, sealed.hex()]
            derived.keep(round, "commented", found)
    return dict(sorted(found.items()))


def _decisions(round: Round) -> dict[str, str]:
    """By comment ID, the released text; empty for one that is withheld."""
    return store.get_json(round.study, round.stored("comments")) or {}
