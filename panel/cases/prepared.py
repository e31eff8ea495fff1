"""The redacted cases in the store, from preparing until opening. They still hold the withheld fields."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from functools import cached_property

from blindpanel.errors import NotFound, WrongState
from deidentify.storage import store
from panel.cases.corrections import Correction, Corrections, corrected, without_charts_of
from panel.cases.flat_rows import from_rows
from panel.cases.layout import Layout
from panel.cases.preparation import preparation_of
from panel.cases.records import Cells, PreparedCase, Records, Table, visible_records
from panel.cases.summary.cases import summarise
from panel.cases.summary.shapes import Shown
from panel.cases.texts import CaseTexts, texts_in
from panel.cases.tracing import drop_trace
from panel.models import Round

_FOLDER = "prepared/"
_LAYOUT, _CASES = _FOLDER + "layout", _FOLDER + "cases/"
_CORRECTIONS, _TEXTS, _READ = _FOLDER + "corrections", _FOLDER + "texts", _FOLDER + "read"
# Where 0.1.0 kept all the cases, as plain rows.
_OLD_ROWS = "rows"


def keep_cases(round: Round, layout: Layout, packed: Mapping[str, bytes]) -> None:
    """Replace the cases, which are by label."""
    store.drop(round.study, round.stored(_OLD_ROWS))
    store.put_json(round.study, round.stored(_LAYOUT), {"labels": list(packed), "layout": asdict(layout)})
    for label, case in packed.items():
        store.put(round.study, round.stored(_CASES + label), case)


def keep_corrections(round: Round, corrections: Corrections, texts: Mapping[str, CaseTexts]) -> None:
    """`texts` are those of the corrected cases, so that a page of the review need open no case."""
    plain = {label: [asdict(each) for each in of_case] for label, of_case in corrections.items() if of_case}
    store.put_json(round.study, round.stored(_CORRECTIONS), plain)
    store.put_json(round.study, round.stored(_TEXTS), texts)


def keep_read(round: Round, marks: Collection[str]) -> None:
    store.put_json(round.study, round.stored(_READ), sorted(marks))


def drop_cases(round: Round) -> None:
    store.drop(round.study, round.stored(_FOLDER))
    store.drop(round.study, round.stored(_OLD_ROWS))
    drop_trace(round)


def empty_case(round: Round, label: str) -> None:
    """Leave nothing in one case, or of its corrections."""
    cases = PreparedCases(round)
    case = cases.uncorrected(label)
    tables = [Table([], dict.fromkeys(table.cells, Cells([], []))) for table in case.tables]
    packed = {each: cases.packed(each) for each in cases.labels} | {label: replace(case, tables=tables).packed()}
    texts: dict[str, CaseTexts] = {**cases.texts, label: {}}
    keep_cases(round, cases.layout, packed)
    keep_corrections(round, cases.corrections | {label: []}, texts)


class PreparedCases:
    """Opens a case only when it is asked for."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._converted: dict[str, PreparedCase] = {}
        self.corrections: Corrections = {}
        for label, of_case in (store.get_json(round.study, round.stored(_CORRECTIONS)) or {}).items():
            self.corrections[label] = [Correction(**each) for each in of_case]
        if stored := store.get_json(round.study, round.stored(_LAYOUT)):
            layout, self.labels = Layout.from_json(stored["layout"]), list(stored["labels"])
        elif rows := store.get_json(round.study, round.stored(_OLD_ROWS)):
            layout, self._converted = from_rows(rows, preparation_of(round).date_field)
            self.labels = list(rows)
        else:
            raise WrongState("A custodian has not prepared the cases yet.")
        self.layout = without_charts_of(layout, self.corrections)

    @cached_property
    def texts(self) -> dict[str, CaseTexts]:
        """By label."""
        stored = store.get_json(self._round.study, self._round.stored(_TEXTS))
        return stored or {label: texts_in(self.layout, self.case(label)) for label in self.labels}

    @cached_property
    def read(self) -> set[str]:
        """The marks of the texts that a custodian has read."""
        return set(store.get_json(self._round.study, self._round.stored(_READ)) or [])

    def packed(self, label: str) -> bytes:
        if label in self._converted:
            return self._converted[label].packed()
        packed = store.get(self._round.study, self._round.stored(_CASES + label))
        if not packed:
            raise NotFound("There is no such case.")
        return packed

    def uncorrected(self, label: str) -> PreparedCase:
        return self._converted.get(label) or PreparedCase.unpacked(self.packed(label))

    def case(self, label: str) -> PreparedCase:
        return corrected(self.layout, self.uncorrected(label), self.corrections.get(label, []))

    def visible(self, label: str, hidden: Collection[str]) -> tuple[list[Records], str]:
        """What may be shown of a case, and whom it is compared with."""
        case = self.case(label)
        return visible_records(self.layout, case, hidden), self.layout.groups[case.group].description

    def summary(self, label: str, hidden: Collection[str]) -> Shown:
        return summarise(label, *self.visible(label, hidden))
