"""Choosing among several tables in one file: the sheets of a workbook, or the lists in a JSON object."""

from collections.abc import Callable, Mapping, Sequence

from blindpanel.errors import BadInput, Question
from blindpanel.tables.layout import EMPTY
from blindpanel.tables.table import Table, columns_named, name_key, name_words, word_set

# A sheet may be named after a person, so a message shows only names made of these words.
_SAFE_WORDS = word_set(
    """alerts all and archive case cases copy current data employees events export hits info items list material new
    notes old outcomes people previous q rating ratings raw records report results risk roster rows scenarios score
    scores sheet staff summary tabelle table users value
    january february march april may june july august september october november december jan feb mar apr jun jul aug
    sep sept oct nov dec month quarter week year fy h"""
)


def choose_sheet(sheets: Mapping[str, Callable[[], Table]], given: str | None, expected: Sequence[str]) -> Table:
    """The sheet that the user named, or else the only one that holds such a table as is expected."""
    labels = {name: _label(name, position) for position, name in enumerate(sheets, 1)}
    if len(set(map(name_key, labels.values()))) < len(labels):
        labels = {name: f"number {position}" for position, name in enumerate(sheets, 1)}
    if given is not None:
        named = [name for name in sheets if name == given]
        named += [name for name in sheets if name_key(given) in (name_key(name), name_key(labels[name]))]
        if not named:
            raise Question("No sheet with data has that name.", option="sheet", choices=list(labels.values()))
        return sheets[named[0]]()

    tables, faults = {}, []
    for name, read in sheets.items():
        try:
            tables[name] = read()
        except BadInput as fault:
            faults.append(fault)
    if not tables:
        raise faults[0] if faults else BadInput(EMPTY)
    promise = {name: _promise(table, expected) for name, table in tables.items()}
    best = [name for name in tables if promise[name] == max(promise.values())]
    if faults and not (len(tables[best[0]].header) > 1 and tables[best[0]].has_header):
        # The sheet that could not be read may be the one that matters.
        best = list(sheets)
    if len(best) > 1:
        raise Question("Which sheet holds the table?", option="sheet", choices=[labels[name] for name in best])
    return tables[best[0]]


def _label(name: str, position: int) -> str:
    safe = all(word in _SAFE_WORDS or word.isdigit() for word in name_words(name)) and not name.isdigit()
    return name if safe else f"number {position}"


def _promise(table: Table, expected: Sequence[str]) -> tuple[bool, bool]:
    """Coarse on purpose: it tells a cover sheet from a table, and never prefers one table to another."""
    return bool(columns_named(table, expected)), len(table.header) > 1
