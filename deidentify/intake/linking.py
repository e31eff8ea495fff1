"""Tying a file's rows to the roster: which column says who, and which rows match nobody."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blindpanel.errors import BadInput
from blindpanel.tables.cells import Kind
from blindpanel.tables.table import Table, columns_named, given_column, name_key, name_lines, name_words
from deidentify.intake.machines import like_a_machine, typed_as_machines
from deidentify.intake.matching import NOBODY, Matcher
from deidentify.intake.roles import ID_NAMES, PLAIN_ID_NAMES, about_others

# A sample of a long log cannot show most of a large roster.
_ENOUGH_IN_A_SAMPLE = 20
_MEND = "Check that this is the right file, with an ID in each row, and that the roster has that kind of ID."


@dataclass(frozen=True, repr=False)
class Link:
    id_column: str
    # The rows that match someone, and for each its person.
    rows: Sequence[int]
    people: NDArray[np.int64]
    # The lines of all other rows, totals included.
    unmatched_rows: list[int]

    def lines_of(self, table: Table, people: NDArray[np.bool_]) -> str:
        """For a message: the lines of the first of these people."""
        first = self.people[people[self.people]][0]
        places = np.flatnonzero(self.people == first).tolist()
        return name_lines([table.lines[self.rows[place]] for place in places])


def link_rows(table: Table, matcher: Matcher, id_column: str | None) -> Link:
    column = _id_column(table, matcher) if id_column is None else given_column(table, id_column, option="id_column")
    if table.has_header and column not in columns_named(table, ID_NAMES) and matcher.match([column])[0] != NOBODY:
        raise BadInput("The file's first row is a person, not a header. Add a header with names such as “id”.")
    cells = table.column(column)
    people = np.arange(len(cells), dtype=np.int64) if matcher.is_the_list(cells) else matcher.match(cells)
    machines = typed_as_machines(table, column)
    people[machines] = NOBODY
    strangers = np.flatnonzero(people == NOBODY)
    if strangers.size * 2 > len(table) and not _is_the_right_file(table, column, people, machines, len(matcher)):
        fault = f"matches nobody on the roster, and that is most rows ({strangers.size:,} of {len(table):,})"
        raise table.refuse(column, strangers.tolist(), fault, _MEND)
    called_ids = column in columns_named(table, PLAIN_ID_NAMES)
    if contested := matcher.contested(cells, people, called_ids=called_ids):
        fault = "fits one person in one column of the roster and another person in another, as badge numbers can"
        mend = "Load the roster with the column that this file uses as its ID, and without the other among its aliases."
        raise table.refuse(column, contested, fault, mend)
    return make_link(table, column, people)


def _is_the_right_file(table: Table, column: str, people: NDArray[np.int64], machines: list[int], size: int) -> bool:
    """Whether it is plain why most rows match nobody: they are machines, or the roster is a part of the file."""
    matched = people[people != NOBODY]
    # Numbers from another numbering can cover a roster by chance.
    enough = min(size / 2, _ENOUGH_IN_A_SAMPLE) if table.is_sample else size / 2
    if np.unique(matched).size > enough and table.kind(column) != Kind.NUMBER:
        return True
    cells = table.column(column)
    strangers = set(np.flatnonzero(people == NOBODY).tolist()).difference(machines)
    return matched.size > 0 and sum(not like_a_machine(cells[row]) for row in strangers) <= matched.size


def make_link(table: Table, column: str, people: NDArray[np.int64]) -> Link:
    unmatched = [table.lines[row] for row in np.flatnonzero(people == NOBODY).tolist()]
    rows = np.flatnonzero(people != NOBODY)
    return Link(
        column, rows.tolist() if unmatched else range(len(table)), people[rows], sorted(unmatched + table.left_out)
    )


def _id_column(table: Table, matcher: Matcher) -> str:
    """The column whose values match the roster."""
    named = columns_named(table, ID_NAMES)
    own = [name for name in table.header if not about_others(name)]
    likely = [name for name in own if name in named or table.kind(name) in (Kind.ADDRESS, Kind.CODE)]
    step = len(table) // 200 + 1
    found: dict[str, NDArray[np.int64]] = {}
    # Trying the likely columns first mostly spares the matcher its looser indexes.
    for names in (likely, table.header):
        found |= {name: matcher.match(table.column(name)[::step]) for name in names if name not in found}
        shares = {name: float(np.mean(people != NOBODY)) for name, people in found.items()}
        fitting = [name for name in found if shares[name] >= 0.5 and name in own]
        # A numeric "id" may only number the rows.
        if any(name in named and (name_key(name) != "id" or table.kind(name) != Kind.NUMBER) for name in fitting):
            break
    # Counts fit a roster that is numbered from 1, by chance.
    fitting = [name for name in fitting if table.kind(name) != Kind.NUMBER or _names_an_id(name, named)] or fitting
    fitting = [name for name in fitting if name_words(name)[-1:] not in (["score"], ["rank"], ["count"])] or fitting
    if not fitting:
        if others := [name for name in found if shares[name] >= 0.5]:
            raise table.ask(
                "Only columns about other people match the roster. Whom is a row about?",
                option="id_column",
                among=others,
            )
        if not any(shares.values()) and len(likely) != 1:
            # No column is named: in a table that lies on its side, the header holds the people.
            raise BadInput(f"Most rows match nobody on the roster, in any column. {_MEND}")
        # The caller refuses it, with its lines.
        return max(likely or found, key=shares.__getitem__)
    best = max(fitting, key=shares.__getitem__)
    if any(_disagree(found[best], found[name]) for name in fitting):
        message = "Several columns hold people from the roster. Whom is a row about?"
        raise table.ask(message, option="id_column", among=fitting)
    return best


def _names_an_id(column: str, named: list[str]) -> bool:
    return column in named or name_words(column)[-1:] in (["id"], ["number"], ["no"], ["badge"])


def _disagree(one: NDArray[np.int64], other: NDArray[np.int64]) -> bool:
    return bool(np.any((one != other) & (one != NOBODY) & (other != NOBODY)))
