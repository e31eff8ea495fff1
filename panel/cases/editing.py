"""The custodian's corrections: of a text in one case or all, of a word in one case, and of a case's rows."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from blindpanel import audit
from blindpanel.digests import canonical, digest
from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.keys.identity import IdentityKey
from deidentify.material.source import Kind
from deidentify.redaction import terms
from deidentify.redaction.redactor import hide_terms
from deidentify.roster import directory
from deidentify.roster.people import Row
from deidentify.storage.work import at_commit
from panel.cases.corrections import Correction, Guard, corrected, edits_in, row_names
from panel.cases.flat_rows import seconds_of
from panel.cases.layout import Layout
from panel.cases.preparation import keep_preparation, preparation_of
from panel.cases.prepared import PreparedCases, keep_corrections, keep_read
from panel.cases.reading import Place, Text, all_texts, mark_of, marks_in, texts_of_case
from panel.cases.records import PreparedCase
from panel.cases.review import require_review, review_of
from panel.cases.texts import as_typed, merged, texts_in
from panel.cases.tracing import stored_suspects, words_of
from panel.models import Round, State
from panel.rounds import lifecycle

# How many characters a correction may add.
MOST_ADDED = 2000


class Change(NamedTuple):
    id: str
    text: str
    # The one case to correct. If empty, all that hold the text.
    label: str = ""


def correct_texts(actor: Actor, round: Round, key: IdentityKey, changes: Sequence[Change]) -> None:
    """All or none. The report counts each as one edit."""
    with _editing(actor, round, key) as editor:
        listed = {text.id: text for text in all_texts(editor.cases, editor.prepared)}
        in_cases = {}
        for label in {change.label for change in changes} - {""}:
            in_cases[label] = {text.id: text for text in texts_of_case(editor.cases, editor.prepared, label)}
        for number, change in enumerate(changes, 1):
            text = in_cases.get(change.label, {}).get(change.id) or listed.get(change.id)
            if text is None or (change.label and not text.set_aside and change.label not in text.cases):
                raise WrongState("Nothing was saved, because a text that you corrected was changed meanwhile.")
            if change.label and text.set_aside:
                raise BadInput("A text that is set aside can be corrected only for all cases.")
            editor.correct(text, change, f"Correction {number} of {len(changes)}" if changes[1:] else "Your correction")


def hide_in_case(actor: Actor, round: Round, key: IdentityKey, label: str, words: Sequence[str]) -> None:
    """To hide them in every case, add them to the terms."""
    with _editing(actor, round, key) as editor:
        editor.begin_edit(label)
        for text in texts_of_case(editor.cases, editor.prepared, label):
            for place in text.places:
                editor.put(place, hide_terms(place.text, words))


def case_rows(actor: Actor, round: Round, label: str) -> list[Row]:
    """The rows of a case's facts and notes."""
    prepared, cases = review_of(actor, round), PreparedCases(round)
    return [row for _, _, row in _rows(cases.layout, cases.case(label), prepared.set_aside)]


def rows_version(round: Round, rows: list[Row]) -> str:
    return digest(round.study_id, "review", canonical(rows))


def edit_case(actor: Actor, round: Round, key: IdentityKey, label: str, rows: list[Row], version: str = "") -> None:
    """`rows` take the place of `case_rows`. Only with their `rows_version` can they change an earlier correction."""
    with _editing(actor, round, key) as editor:
        before = list(_rows(editor.cases.layout, editor.cases.case(label), editor.prepared.set_aside))
        if version and version != rows_version(round, [row for _, _, row in before]):
            raise WrongState("This case was changed meanwhile. Get its rows again.")
        if [set(row) for row in rows] != [set(row) for _, _, row in before]:
            raise BadInput("An edit changes a case's text. It cannot add or remove rows or fields.")
        editor.begin_edit(label)
        for number, ((place, index, old), new) in enumerate(zip(before, rows, strict=True), 1):
            table = editor.uncorrected(label).tables[place]
            for field, text in new.items():
                if text == old[field]:
                    continue
                if field in table.cells:
                    first = table.cells[field].text(index)
                    text = editor.checked(text, old[field], f"Row {number}")
                elif text and seconds_of(text) is None:
                    raise BadInput(f"Write the date of row {number} like 2025-03-31, or leave it empty.")
                else:
                    first = table.date(index)
                if text == first != old[field] and not version:
                    raise WrongState(f"Row {number} would undo a correction. If you mean to, send the rows' version.")
                editor.put_in_row(Place(label, field, old[field]), row_names(table)[index], first, text)


class _Editor:
    """Gathers the corrections of one action."""

    def __init__(self, round: Round, guard: Guard, hidden_terms: list[str]) -> None:
        self.prepared, self.cases = preparation_of(round), PreparedCases(round)
        self._guard, self._terms = guard, hidden_terms
        self._corrections = {label: list(of_case) for label, of_case in self.cases.corrections.items()}
        self._read = set(self.cases.read)
        self._uncorrected: dict[str, PreparedCase] = {}
        self._edit, self._label = max(edits_in(self._corrections), default=0), ""
        # By number, each edit that changed something, with its one case or "".
        self.made: dict[int, str] = {}
        self._first_edit = self._edit + 1

    def begin_edit(self, label: str) -> None:
        self._edit, self._label = self._edit + 1, label

    def uncorrected(self, label: str) -> PreparedCase:
        if label not in self._uncorrected:
            self._uncorrected[label] = self.cases.uncorrected(label)
        return self._uncorrected[label]

    def checked(self, typed: str, shown: str, what: str) -> str:
        if len(typed) > len(shown) + MOST_ADDED:
            raise BadInput(f"{what} adds more than {MOST_ADDED:,} characters.")
        if self._guard.names_someone(typed, shown):
            raise BadInput(f"{what} would name someone on the roster. Write [subject] or [colleague 1] instead.")
        return hide_terms(self._guard.redacted(typed, shown), self._terms)

    def correct(self, text: Text, change: Change, what: str) -> None:
        shown, typed = as_typed(text.text), as_typed(change.text)
        if typed == shown:
            return
        typed = self.checked(typed, shown, what)
        self.begin_edit(change.label)
        for place in text.places:
            if place.label and change.label in ("", place.label):
                self.put(place, merged(shown, typed, as_typed(place.text)))

    def put(self, place: Place, text: str) -> None:
        """Wherever the case's field shows that text, whether or not a correction put it there."""
        if text == place.text:
            return
        kept, covered = [], False
        for each in self._corrections.get(place.label, []):
            if each.field == place.field:
                covered = covered or (each.before == place.text and not each.row)
                if each.after == place.text and each.edit < self._first_edit:
                    each = replace(each, after=text, edit=self._edit)
            if each.row or each.after != each.before:
                kept.append(each)
        tables = self.uncorrected(place.label).tables
        cells = next(table.cells[place.field] for table in tables if place.field in table.cells)
        if place.text in cells.values and not covered:
            kept.append(Correction(place.field, place.text, text, self._edit))
        self._changed(place, text, kept)

    def put_in_row(self, place: Place, row: str, first: str, text: str) -> None:
        """`first` is the cell as redaction left it."""
        kept = [each for each in self._corrections.get(place.label, []) if (each.field, each.row) != (place.field, row)]
        if text != first or any((each.field, each.before, each.row) == (place.field, first, "") for each in kept):
            kept.append(Correction(place.field, first, text, self._edit, row))
        self._changed(place, text, kept)

    def keep(self, round: Round) -> None:
        layout, texts = self.cases.layout, dict(self.cases.texts)
        for label, case in self._uncorrected.items():
            texts[label] = texts_in(layout, corrected(layout, case, self._corrections.get(label, [])))
        keep_corrections(round, self._corrections, texts)
        # If the uncorrected text comes back with new material, it has to be read again.
        keep_read(round, self._read & marks_in(PreparedCases(round).layout, texts, self.prepared.set_aside))
        # A round that 0.1.0 prepared also counts the edits that were made then.
        added = len(edits_in(self._corrections)) - len(edits_in(self.cases.corrections))
        keep_preparation(round, replace(self.prepared, edits=self.prepared.edits + added, approved=False))

    def _changed(self, place: Place, text: str, corrections: list[Correction]) -> None:
        self._corrections[place.label] = corrections
        self.made[self._edit] = self._label
        set_aside = place.field in self.prepared.set_aside
        if mark_of(place.text, set_aside=set_aside) in self._read:
            self._read.add(mark_of(text, set_aside=set_aside))


@contextmanager
def _editing(actor: Actor, round: Round, key: IdentityKey) -> Iterator[_Editor]:
    require_review(actor, round)
    guard = Guard(terms.redactor(key, directory.everyone(key)), words_of(stored_suspects(round, key)))
    with lifecycle.working_on(actor, round, Can.HOLD_KEY, State.DRAWN):
        # The terms are read again, since another tab may just have added one.
        editor = _Editor(round, guard, terms.terms(key))
        yield editor
        if editor.made:
            editor.keep(round)
        edits: list[dict[str, audit.Datum]] = []
        for label in editor.made.values():
            edits.append({"round": round.number, "case": label or "all"})
        at_commit(audit.append_all, actor.study, actor.user, "round.case_edited", edits)


def _rows(layout: Layout, case: PreparedCase, set_aside: Collection[str]) -> Iterator[tuple[int, int, Row]]:
    """Each row, after the places of its table and of itself."""
    for place, (source, table) in enumerate(zip(layout.sources, case.tables, strict=True)):
        if source.kind == Kind.LOG or source.key in set_aside:
            continue
        for index in range(len(table)):
            row = {key: text for key, text in table.row(index).items() if key not in set_aside}
            # A row that holds nothing but a field set aside would give that field away by being there.
            if not any(row.values()):
                continue
            if source.date_key and source.date_key not in set_aside:
                row = {source.date_key: table.date(index)} | row
            yield place, index, row
