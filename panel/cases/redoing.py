"""Puts newly redacted cases in the place of the old ones, and carries over the corrections and the progress."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deidentify.redaction.redactor import hide_terms
from panel.cases.corrections import Correction, Corrections, Guard, applies, corrected, with_texts, without_charts_of
from panel.cases.layout import Layout
from panel.cases.preparation import Preparation
from panel.cases.prepared import PreparedCases, keep_cases, keep_corrections, keep_read
from panel.cases.reading import mark_of, marks_in, places_in
from panel.cases.records import PreparedCase
from panel.cases.texts import CaseTexts, merged, texts_in
from panel.cases.tracing import Moves
from panel.models import Round


@dataclass(frozen=True, repr=False)
class Redacted:
    layout: Layout
    # By label, in label order, each packed `PreparedCase` and its texts.
    cases: dict[str, bytes]
    texts: dict[str, CaseTexts]


class Redoing:
    """Part of `working_on` the round."""

    def __init__(self, round: Round, new: Redacted, moves: Moves, guard: Guard, terms: Sequence[str]) -> None:
        self._round, self._old, self._new = round, PreparedCases(round), new
        self._moves, self._guard, self._terms = moves, guard, terms
        self._texts = dict(new.texts)
        # By label, old field key and old corrected text, the new corrected texts.
        self._corrected = Moves()
        self.corrections: Corrections = {}
        for label, of_case in self._old.corrections.items():
            case = PreparedCase.unpacked(new.cases[label])
            self.corrections[label] = self._carried(label, of_case, case)
            self._texts[label] = texts_in(new.layout, corrected(new.layout, case, self.corrections[label]))

    def changes_nothing(self) -> bool:
        old, new = self._old, self._new
        if (old.layout, old.corrections) != (without_charts_of(new.layout, self.corrections), self.corrections):
            return False
        return all(old.packed(label) == packed for label, packed in new.cases.items())

    def keep(self, before: Preparation, now: Preparation) -> None:
        read = set(self._old.read)
        for label, key, text in places_in(self._old.layout, self._old.texts):
            if mark_of(text, set_aside=key in before.set_aside) in self._old.read:
                moves = self._corrected if (label, key, text) in self._corrected.texts else self._moves
                set_aside = self._moves.of_field(key) in now.set_aside
                read.update(mark_of(new, set_aside=set_aside) for new in moves.of_text(label, key, text))
        keep_cases(self._round, self._new.layout, self._new.cases)
        keep_corrections(self._round, self.corrections, self._texts)
        keep_read(self._round, read & marks_in(self._new.layout, self._texts, now.set_aside))

    def _carried(self, label: str, corrections: list[Correction], case: PreparedCase) -> list[Correction]:
        """A correction goes when its text has gone from the material, or when redaction now does the same."""
        carried: dict[tuple[str, str, str], Correction] = {}
        for old in corrections:
            for before in self._moves.of_text(label, old.field, old.before):
                after = self._guard.redacted(merged(old.before, old.after, before), before)
                after = hide_terms(after, self._terms)
                new = replace(old, field=self._moves.of_field(old.field), before=before, after=after)
                self._corrected.texts[label, old.field, old.after].add(after)
                if (new.row or after != before) and applies(new, self._new.layout, case):
                    carried[new.field, new.row, before] = new
        return list(carried.values())


def with_terms_hidden(cases: PreparedCases, terms: Sequence[str]) -> tuple[Redacted, Moves]:
    """For a round that 0.1.0 prepared. Its corrections are part of its text, and a new redaction would undo them."""
    sources = []
    for source in cases.layout.sources:
        fields = [replace(each, name=hide_terms(each.name, terms)) for each in source.fields]
        sources.append(replace(source, fields=fields))
    new, moves = Redacted(replace(cases.layout, sources=sources), {}, {}), Moves()
    for label in cases.labels:
        case = cases.uncorrected(label)
        tables = []
        for table in case.tables:
            changed = {}
            for key, cells in table.cells.items():
                hidden = {text: hide_terms(text, terms) for text in cells.values}
                changed[key] = with_texts(cells, [hidden[cells.text(row)] for row in range(len(table))])
                for text in cells.values:
                    moves.texts[label, key, text].add(hidden[text])
            tables.append(replace(table, cells=changed))
        case = replace(case, tables=tables)
        new.cases[label], new.texts[label] = case.packed(), texts_in(new.layout, case)
    return new, moves
