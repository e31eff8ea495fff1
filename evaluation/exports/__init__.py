"""A closed round as tidy tables, by code and seat only."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from blindpanel.errors import NotFound
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.tables import write_csv, write_xlsx
from evaluation.downloads.files import File, hand_out
from evaluation.exports import tables
from evaluation.exports.about import about_sheets
from evaluation.exports.columns import Tidy, dictionary
from evaluation.exports.figures import figures, for_workbook
from evaluation.exports.groups import groups
from evaluation.findings import require_results
from panel.models import Round
from panel.studies.groups import tabulated_groupings

WORKBOOK, DICTIONARY = "workbook.xlsx", "dictionary.csv"
# A workbook is built whole in memory, at about 2 kB for each row. Excel itself stops at a million rows.
MOST_ROWS_A_SHEET = 100_000


@dataclass(frozen=True)
class Offer:
    name: str
    holds: str


TABLES: dict[str, Callable[[Actor, Round], Tidy]] = {
    "ratings": tables.ratings,
    "cases": tables.cases,
    "figures": figures,
    "comments": tables.comments,
}
EXPORTS = (
    Offer(WORKBOOK, "All of the tables below, with the finding and the data dictionary."),
    Offer("ratings.csv", "A row for each case or pair assigned to a rater, answered or not."),
    Offer("cases.csv", "A row for each case and tool, with its arm, rank, score and verdict."),
    Offer("figures.csv", "Every figure of the results, unrounded, with its interval."),
    Offer("comments.csv", "The comments that a custodian has redacted and released."),
    Offer(DICTIONARY, "What each column of each table means."),
)
GROUPS = Offer("groups.csv", "How often each tool picked each group of staff, against everyone else.")


def offers(actor: Actor, round: Round) -> list[Offer]:
    """The tables by group are for admins and auditors, once they have been made."""
    if actor.can(Can.SEE_REPORT) and tabulated_groupings(round):
        return [*EXPORTS[:-1], GROUPS, EXPORTS[-1]]
    return list(EXPORTS)


def export(actor: Actor, round: Round, name: str) -> File:
    """One of `offers`, by name. An analyst who is limited to one tool gets that tool's list and the controls."""
    require_results(actor, round)
    names = [offer.name for offer in offers(actor, round)]
    if name not in names:
        raise NotFound(f"There is no such export. Choose from {', '.join(names)}.")
    return hand_out(actor, round, name, _written(actor, round, name))


def every_table(actor: Actor, round: Round) -> Iterator[tuple[str, bytes]]:
    """The workbook, and then as CSV each table that is too long for it."""
    made, too_long = _tables(actor, round), []
    sheets = {}
    for name, table in made.items():
        unread = iter(table.rows)
        rows = list(islice(unread, MOST_ROWS_A_SHEET + 1))
        if len(rows) > MOST_ROWS_A_SHEET:
            too_long.append((f"{name}.csv", Tidy(table.header, chain(rows, unread))))
            note = f"This table has more than {MOST_ROWS_A_SHEET:,} rows, so it is only in {name}.csv."
            sheets[name] = Tidy(["note"], [[note]])
        else:
            sheets[name] = for_workbook(Tidy(table.header, rows)) if name == "figures" else Tidy(table.header, rows)
    yield WORKBOOK, write_xlsx({**about_sheets(actor, round), **sheets, "dictionary": dictionary(made)})
    for name, table in too_long:
        yield name, write_csv(*table)


def _tables(actor: Actor, round: Round) -> dict[str, Tidy]:
    """Their rows are made only as they are read."""
    makers = TABLES | {"groups": groups} if GROUPS in offers(actor, round) else TABLES
    return {name: make(actor, round) for name, make in makers.items()}


def _written(actor: Actor, round: Round, name: str) -> bytes:
    if name == WORKBOOK:
        return next(every_table(actor, round))[1]
    made = _tables(actor, round)
    return write_csv(*(dictionary(made) if name == DICTIONARY else made[name.removesuffix(".csv")]))
