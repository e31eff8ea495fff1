"""What every kind of file shares: its options, what was understood of it, and the steps that load it.

Pages, the API and a rehearsal take the same steps: `people`, then `read`, then `store`.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar

from blindpanel.errors import BadInput, Question
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.roles import Can
from blindpanel.tables import Table, name_lines, read_table
from deidentify.intake.roles import ID_NAMES
from deidentify.keys.identity import IdentityKey
from deidentify.roster import directory
from deidentify.roster.directory import Directory
from deidentify.roster.people import Roster
from deidentify.storage import store

Reading = TypeVar("Reading")
# By option name. One that is absent or None is for the reader to suggest.
Options = Mapping[str, Any]


@dataclass(frozen=True)
class Option:
    """The page's field, the API's field and the command's flag are all made from this."""

    label: str
    takes: Literal["column", "column or none", "columns", "choice", "text", "yes or no"]
    choices: Mapping[str, str] = field(default_factory=dict)
    # The others say how the file is stored.
    for_reader: bool = True
    # For a choice that may be left open, and so is never asked for.
    always_offered: bool = False


@dataclass(frozen=True)
class Understood:
    counts: dict[str, int]
    # The lines of the file that are left out.
    left_out: list[int]
    # Every option as it was settled.
    options: dict[str, Any]

    def summary(self) -> str:
        """The counts on one line: "Scored: 58. Unscored: 2. Lines left out: 1."."""
        counts = self.counts | {"lines_left_out": len(self.left_out)}
        return " ".join(f"{name.replace('_', ' ').capitalize()}: {count:,}." for name, count in counts.items())

    def doubts(self) -> list[str]:
        """Signs that this is the wrong file, or the wrong column of it."""
        doubts = []
        if "name_columns" in self.options and not self.options["name_columns"]:
            doubts.append(
                "No column is read as names, so names in the records may reach the raters. Is this the roster?"
            )
        if self.counts.get("different_scores") == 1 and self.counts["scored"] > 1:
            doubts.append("Everyone in this file has the same score. Is it the right file, and the right column?")
        return doubts


def by_code(codes: list[str]) -> Directory:
    """People whose only ID is their code. That is all that an analyst has, and all that `Upload.store` needs."""
    return Directory(codes, Roster(codes))


class Upload(Generic[Reading]):
    title: str
    lead: str
    # `Reading` itself, by which a preview that has waited is unpacked.
    reading_type: ClassVar[Any]
    options: ClassVar[dict[str, Option]]
    # The step that needs the identity key: to match the file's IDs, or to store it.
    key_step: Literal["read", "store"] | None = "read"
    # What the audit trail calls that use of the key.
    key_use = ""
    left_out_are = "totals, small print, hidden, about raters or people who objected, or match nobody on the roster"
    # The options whose columns the preview shows. Any other column may rank or accuse named people.
    sampled: ClassVar[tuple[str, ...]] = ()
    # The names of the invented files that its page offers.
    sample_files: ClassVar[tuple[str, ...]] = ()

    def __init__(self, actor: Actor, right: Can = Can.HOLD_KEY) -> None:
        actor.require(right)
        require_unshredded(actor.study)
        self.actor = actor

    @classmethod
    def parse(cls, table: Table, roster: Roster | None, options: Options) -> Reading:
        """What the file says. This needs no study, so a command can call it too."""
        raise NotImplementedError

    @staticmethod
    def table(data: bytes, sheet: str | None = None) -> Table:
        return read_table(data, sheet=sheet, expected=ID_NAMES)

    def people(self, key: IdentityKey | None) -> Directory:
        """Whom the file's rows are matched with."""
        return directory.NOBODY

    def people_stamp(self) -> list[int]:
        """It changes whenever `people` may have. Raters and objectors leave or join by a new population too."""
        return [] if self.key_step == "store" else store.stamp(self.actor.study, "population")

    def read(self, table: Table, people: Directory, options: Options) -> tuple[Reading, Understood]:
        raise NotImplementedError

    def store(self, reading: Reading, people: Directory, options: Options, key: IdentityKey | None) -> None:
        raise NotImplementedError

    def losses(self, reading: Reading, key: IdentityKey | None) -> list[str]:
        """What would no longer count once this is stored, in sentences."""
        return []

    def load(self, table: Table, options: Options, key: IdentityKey | None = None) -> Understood:
        """All three steps at once."""
        people = self.people(key)
        reading, understood = self.read(table, people, options)
        self.store(reading, people, understood.options, key)
        return understood

    def sample(self, table: Table, options: Options, rows: int) -> dict[str, list[str]]:
        """By column, the first cells that the preview may show."""
        chosen = [options.get(name) or [] for name in self.sampled]
        names = {name for each in chosen for name in ([each] if isinstance(each, str) else each)}
        return {name: table.column(name)[:rows] for name in table.header if name in names}

    @staticmethod
    def _needed(key: IdentityKey | None) -> IdentityKey:
        if key is None:
            raise BadInput("Give your passphrase.")
        return key

    @staticmethod
    @contextmanager
    def _causes_first(table: Table, left_out: list[int]) -> Iterator[None]:
        """For a question about people without a row. Their rows may be there, hidden or under another ID."""
        try:
            yield
        except Question as question:
            causes = []
            if unmatched := sorted(set(left_out) - set(table.left_out)):
                count = "One row matches" if len(unmatched) == 1 else f"{len(unmatched):,} rows match"
                causes.append(f"{count} nobody on the roster ({name_lines(unmatched)}), so first check their IDs.")
            if table.hidden_rows:
                causes.append(f"Hidden rows are not read: {name_lines(table.hidden_rows)}.")
            message = " ".join([*causes, str(question)])
            raise Question(message, option=question.option, choices=question.choices) from None

    def _understood(
        self, reading: Reading, options: Options, counts: dict[str, int], left_out: list[int]
    ) -> Understood:
        settled = {name: getattr(reading, name) for name in self._for_reader(options)}
        return Understood(counts, left_out, {name: options.get(name) for name in self.options} | settled)

    @classmethod
    def _for_reader(cls, options: Options) -> dict[str, Any]:
        return {name: options.get(name) for name, option in cls.options.items() if option.for_reader}
