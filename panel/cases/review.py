"""The custodian's actions on drawn cases: redact them, read them, withhold fields and approve."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.tables import write_csv
from deidentify.keys.identity import IdentityKey
from deidentify.material.singling import identifying_fields, singled_out
from deidentify.material.source import LABEL_COLUMN
from deidentify.redaction import terms
from deidentify.roster import directory, objectors
from deidentify.roster.directory import Directory
from deidentify.roster.people import Material
from deidentify.storage.work import at_commit
from panel.cases import leaks
from panel.cases.corrections import Guard, edits_in
from panel.cases.preparation import (
    OUTDATED,
    Preparation,
    find_preparation,
    is_outdated,
    keep_preparation,
    preparation_of,
)
from panel.cases.prepared import PreparedCases, keep_cases, keep_corrections, keep_read
from panel.cases.reading import Text, all_texts, mark_of, texts_of_case
from panel.cases.records import PreparedCase
from panel.cases.redoing import Redoing, with_terms_hidden
from panel.cases.summary.shapes import Shown
from panel.cases.tracing import Moves, words_of
from panel.models import Round, State
from panel.rounds import documents, lifecycle

if TYPE_CHECKING:
    from panel.cases.gathering.cases import Gathering


def require_review(actor: Actor, round: Round, *states: str) -> None:
    actor.require(Can.HOLD_KEY)
    lifecycle.require_state(round, *states or [State.DRAWN])
    if not round.protocol.draws_people:
        raise WrongState("A scenario round has no people, so there is nothing for a custodian to prepare.")


def worklist(actor: Actor, round: Round, key: IdentityKey) -> bytes:
    """The drawn people in label order, with no arm and no score. It is also the sheet for a named review."""
    require_review(actor, round, State.DRAWN, State.OPEN)
    people, objected = directory.everyone(key), objectors.codes(actor.study)
    rows = []
    for label, person in _drawn(round, people).items():
        if people.codes[person] not in objected:
            rows.append([label, people.roster.ids[person], people.full_name(person)])
    with lifecycle.changing(actor, round, Can.HOLD_KEY, State.DRAWN, State.OPEN):
        lifecycle.record(actor, round, "round.sheet_downloaded", people=len(rows))
    return write_csv([LABEL_COLUMN, "id", "name"], rows)


def prepare_cases(actor: Actor, round: Round, key: IdentityKey, *, keep_approval: bool = False) -> None:
    """Redact the drawn people's material. Preparing again keeps the withheld fields, corrections and progress.

    With `keep_approval`, an approval stands if the cases come out the same.
    """
    require_review(actor, round)
    revision, objected = terms.revision(actor.study), objectors.codes(actor.study)
    gathering = _gathering(round, key)
    gathered = gathering.gather()
    if not gathered.rows and not (round.protocol.named_review or actor.study.simulated):
        within = " within the protocol's collection period" if gathering.cut_to_period else ""
        raise WrongState(
            f"None of the drawn people has case material{within}. Load it for everyone, or from the worklist."
        )

    cases = ((label, PreparedCase.unpacked(packed)) for label, packed in gathered.cases.items())
    suspects = gathered.trace.suspects()
    numbers = {word: number for number, word in enumerate(words_of(suspects))}
    prepared = Preparation(
        gathered.layout.field_keys,
        summarised=True,
        traits=gathering.traits,
        cut_to_period=gathering.cut_to_period,
        words_revision=revision,
        suspected={field: sorted(numbers[each.word] for each in words) for field, words in suspects.items()},
    )
    prepared = leaks.with_first_check(round, gathered.layout, cases, prepared)
    described, earlier = gathering.descriptions(), find_preparation(round)
    chosen = [field for field in earlier.singling_fields if field in described.fields] if earlier else []
    drawn = _drawn(round, gathering.people)
    prepared = _with_singling(prepared, described, drawn, chosen or identifying_fields(described))

    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        objectors.require_none_but(actor.study, objected)
        if before := find_preparation(round):
            moves = gathered.trace.moves(round, key)
            redoing = Redoing(round, gathered, moves, Guard(gathered.trace.redactor, numbers), terms.terms(key))
            if keep_approval and redoing.changes_nothing():
                prepared = replace(before, words_revision=revision, suspected=prepared.suspected)
            else:
                prepared.withheld = [field for field in prepared.fields if _was_withheld(field, before, moves)]
                prepared.edits = len(edits_in(redoing.corrections))
                redoing.keep(before, prepared)
        else:
            keep_cases(round, gathered.layout, gathered.cases)
            keep_corrections(round, {}, gathered.texts)
        gathered.trace.keep(round)
        keep_preparation(round, prepared)
        at_commit(lifecycle.record, actor, round, "round.cases_prepared", cases=len(gathered.cases))


def apply_words(actor: Actor, round: Round, key: IdentityKey) -> None:
    """Bring the cases up to date with the study's terms and restored words."""
    if review_of(actor, round).summarised:
        prepare_cases(actor, round, key, keep_approval=True)
        return
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        before, cases, hidden = preparation_of(round), PreparedCases(round), terms.terms(key)
        guard = Guard(terms.redactor(key, directory.everyone(key)), ())
        redoing = Redoing(round, *with_terms_hidden(cases, hidden), guard, hidden)
        prepared = replace(before, words_revision=terms.revision(actor.study))
        if not redoing.changes_nothing():
            prepared.approved = False
            prepared.edits += len(edits_in(redoing.corrections)) - len(edits_in(cases.corrections))
            redoing.keep(before, prepared)
        keep_preparation(round, prepared)
        at_commit(lifecycle.record, actor, round, "round.cases_prepared", cases=len(cases.labels))


def check_singling(actor: Actor, round: Round, key: IdentityKey, fields: Sequence[str]) -> None:
    """Find the drawn cases that these fields, taken together, single out among everyone with material."""
    require_review(actor, round)
    gathering = _gathering(round, key)
    described, drawn = gathering.descriptions(), _drawn(round, gathering.people)
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        prepared = preparation_of(round)
        _check_fields(prepared, fields)
        if set(fields) & set(prepared.set_aside):
            raise BadInput("A field that is set aside cannot be checked, since that could show you the arms.")
        if not set(described.fields) <= set(prepared.fields):
            raise WrongState("Other case material has been loaded since. Prepare the cases again first.")
        if unfit := [field for field in fields if field not in described.fields]:
            raise BadInput(f"“{unfit[0]}” holds dates, aliases or a log's events, which do not describe a person.")
        keep_preparation(round, _with_singling(prepared, described, drawn, fields))


def review_of(actor: Actor, round: Round) -> Preparation:
    """The blinding check's findings are left out: they would show a custodian the arms."""
    require_review(actor, round)
    return replace(preparation_of(round), leaks={}, kept={})


def cases_to_review(actor: Actor, round: Round) -> tuple[Preparation, dict[str, Shown]]:
    """The redacted cases by label, each with all its notes."""
    prepared, cases = review_of(actor, round), PreparedCases(round)
    return prepared, {label: cases.summary(label, prepared.hidden_in_review) for label in cases.labels}


def texts_to_review(actor: Actor, round: Round, label: str = "") -> list[Text]:
    """Each distinct text of the round, or of one case."""
    prepared, cases = review_of(actor, round), PreparedCases(round)
    return texts_of_case(cases, prepared, label) if label else all_texts(cases, prepared)


def mark_read(actor: Actor, round: Round, ids: Collection[str]) -> None:
    """A text that was changed meanwhile has another ID, and stays unread."""
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        prepared, cases, wanted = review_of(actor, round), PreparedCases(round), set(ids)
        texts = [text for text in all_texts(cases, prepared) if text.id in wanted]
        keep_read(round, cases.read | {mark_of(text.text, set_aside=text.set_aside) for text in texts})


def withhold_fields(actor: Actor, round: Round, fields: Sequence[str]) -> None:
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        require_review(actor, round)
        prepared = preparation_of(round)
        _check_fields(prepared, fields)
        keep_preparation(round, replace(prepared, withheld=list(fields), approved=False))
        at_commit(lifecycle.record, actor, round, "round.fields_withheld", fields=len(fields))


def approve_cases(actor: Actor, round: Round) -> None:
    """Hand the cases to the admin, with the findings of the blinding check. The trail notes what is unread."""
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        require_review(actor, round)
        prepared, cases = preparation_of(round), PreparedCases(round)
        if is_outdated(round, prepared):
            raise WrongState(OUTDATED)
        unread = sum(text.unread for text in all_texts(cases, prepared))
        each_case = ((label, cases.case(label)) for label in cases.labels)
        found = leaks.final_check(round, cases.layout, each_case, prepared)
        keep_preparation(round, replace(prepared, approved=True, previewed=False, leaks=found, kept={}))
        at_commit(lifecycle.record, actor, round, "round.cases_approved", edits=prepared.edits, unread=unread)


def _gathering(round: Round, key: IdentityKey) -> "Gathering":
    from panel.cases.gathering.cases import Gathering

    return Gathering(key, round.protocol, documents.draw_of(round).codes)


def _was_withheld(field: str, before: Preparation, moves: Moves) -> bool:
    """A field's key changes with the words that are hidden in it, and when another source gains such a column."""
    if field in map(moves.of_field, before.withheld):
        return True
    if field in before.fields:
        return field in before.withheld
    return any(field.startswith(f"{old} (") or old.startswith(f"{field} (") for old in before.withheld)


def _drawn(round: Round, people: Directory) -> dict[str, int]:
    return {label: people.index[code] for label, code in documents.draw_of(round).codes.items()}


def _with_singling(
    prepared: Preparation, material: Material, drawn: dict[str, int], fields: Sequence[str]
) -> Preparation:
    fields = [field for field in fields if field not in prepared.set_aside]
    unique = set(singled_out(material, list(drawn.values()), fields))
    labels = [label for label, person in drawn.items() if person in unique]
    return replace(prepared, singled_out=labels, singling_fields=fields, singling_among=len(set(material.people)))


def _check_fields(prepared: Preparation, fields: Sequence[str]) -> None:
    if not set(fields) <= set(prepared.fields):
        raise BadInput("The cases have no such field.")
