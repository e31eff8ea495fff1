"""Taking a person who objects out of all later rounds, and erasing what no round has committed."""

from dataclasses import dataclass, replace

from blindpanel import audit
from blindpanel.errors import BadInput, WrongState
from blindpanel.models import Study
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.roles import Can
from deidentify.intake import Matcher
from deidentify.keys.datakey import rotate
from deidentify.keys.identity import IdentityKey, keyring
from deidentify.roster import directory, groupings, objectors
from deidentify.roster.by_name import people_named
from deidentify.storage import store
from deidentify.storage.columns import erase_from_columns
from deidentify.storage.work import at_commit, working
from panel.cases import review
from panel.cases.preparation import find_preparation, keep_preparation, preparation_of
from panel.cases.prepared import drop_cases, empty_case
from panel.cases.tracing import drop_trace
from panel.models import Round, State
from panel.rounds import documents
from panel.studies.roster import changing_population

_AFTER_FREEZE = "objected"


@dataclass(frozen=True, repr=False)
class Person:
    code: str
    personal_id: str
    name: str
    on_a_roster: bool
    objected: bool


def find_person(actor: Actor, key: IdentityKey, text: str) -> Person:
    """By ID, e-mail address or full name. What fits nobody is taken for an ID that a later roster may bring."""
    actor.require(Can.HOLD_KEY)
    if not (text := text.strip()):
        raise BadInput("Give the person's ID.")
    people = directory.everyone(key) if keyring(actor.study).people else directory.NOBODY
    found = [person for person in Matcher(people.roster).match([text]).tolist() if person >= 0]
    found = found or people_named(people.roster, [text])[0]
    if len(found) > 1:
        raise BadInput(f"{len(found):,} people have that name. Give the person's ID.")
    if not found:
        (code,) = directory.codes_of(key, [text])
        return Person(code, text, "", on_a_roster=False, objected=code in objectors.codes(actor.study))
    code, personal_id = people.codes[found[0]], people.roster.ids[found[0]]
    return Person(code, personal_id, people.full_name(found[0]), True, code in objectors.codes(actor.study))


def record_objection(actor: Actor, key: IdentityKey, person: Person) -> None:
    """Doing it again is harmless, and finishes an erasure that was cut short."""
    from deidentify.material.loading import erase_person

    study = actor.study
    with working(actor, Can.HOLD_KEY):
        before = objectors.codes(study)
        objected = before | {person.code}
        erase_from_columns(key, person.code)
        groupings.erase(key, person.code)
        _keep(actor, key, objected)
        for round in study.rounds.exclude(freeze_receipt=None):
            if round.protocol.draws_people:
                frozen = objected.intersection(documents.frozen_population(round).codes)
                store.put_json(study, round.stored(_AFTER_FREEZE), len(frozen))
        if person.code not in before:
            for round, label in _unopened_cases(study, person.code):
                _empty_case(round, label)
        at_commit(audit.record, actor, "objection.recorded", objections=len(objected))
    if person.on_a_roster:
        erase_person(actor, key, person.code)
        for round, _ in _unopened_cases(study, person.code):
            _prepare_again(actor, key, round)
        with acting(actor, Can.HOLD_KEY):
            # An old database backup still holds the records.
            rotate(actor)


def withdraw_objection(actor: Actor, key: IdentityKey, person: Person) -> None:
    """They are in later rounds again, once their records have been loaded again."""
    with working(actor, Can.HOLD_KEY):
        objected = objectors.codes(actor.study)
        if person.code not in objected:
            raise BadInput("No objection by that person is on record.")
        _keep(actor, key, objected - {person.code})
        at_commit(audit.record, actor, "objection.withdrawn", objections=len(objected) - 1)


def objected_after_freeze(round: Round) -> int:
    """Of the round's population, whether drawn or not."""
    return store.get_json(round.study, round.stored(_AFTER_FREEZE)) or 0


def _keep(actor: Actor, key: IdentityKey, objected: set[str]) -> None:
    objectors.keep(actor.study, objected)
    if keyring(actor.study).people:
        with changing_population(actor, key):
            directory.keep_population(key, *directory.latest_roster(key))


def _unopened_cases(study: Study, code: str) -> list[tuple[Round, str]]:
    """The rounds that have prepared a case of this person and not committed it, each with its label."""
    found = []
    for round in study.rounds.filter(opened_at=None):
        if round.protocol.draws_people and find_preparation(round):
            found += [(round, label) for label, drawn in documents.draw_of(round).codes.items() if drawn == code]
    return found


def _empty_case(round: Round, label: str) -> None:
    """The draw is committed, so the case stays, with nothing in it."""
    if round.state == State.ABANDONED:
        drop_cases(round)
    else:
        empty_case(round, label)
        keep_preparation(round, replace(preparation_of(round), approved=False))


def _prepare_again(actor: Actor, key: IdentityKey, round: Round) -> None:
    """The words that redaction noted still tell of the case. Corrections and progress carry over."""
    if round.state == State.DRAWN and preparation_of(round).summarised:
        try:
            review.prepare_cases(actor, round, key, keep_approval=True)
        except WrongState:
            # Nobody else who was drawn has material.
            with working(actor, Can.HOLD_KEY):
                drop_trace(round)
