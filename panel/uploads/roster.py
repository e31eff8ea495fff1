"""Loading the roster."""

from blindpanel.studies.access import Actor
from blindpanel.tables import Table
from deidentify import intake
from deidentify.keys import custody
from deidentify.keys.identity import IdentityKey
from deidentify.roster.directory import Directory
from deidentify.roster.people import Roster
from panel.studies import roster as rosters
from panel.uploads.base import Option, Options, Understood, Upload


class RosterUpload(Upload[intake.RosterReading]):
    title = "Load the roster"
    lead = (
        "The list of employees, one row each: an ID, and any names, e-mails and user names. These are what is hidden "
        "from raters, so include every such column. Later rounds draw from the newest roster."
    )
    options = {
        "id_column": Option("Personal ID", "column"),
        "name_columns": Option("Names", "columns"),
        "alias_columns": Option("E-mails, user names and other IDs", "columns"),
        "mention_columns": Option("Names of other people, such as a supervisor", "columns"),
        "duplicates": Option("Rows that share an ID", "choice", intake.DUPLICATES),
    }
    reading_type = intake.RosterReading
    sample_files = ("roster",)
    key_step = "store"
    key_use = "load_roster"
    left_out_are = "totals, small print or built-in accounts"
    sampled = ("id_column", "name_columns", "alias_columns", "mention_columns")

    def __init__(self, actor: Actor) -> None:
        super().__init__(actor)
        custody.require_holder(actor)

    @classmethod
    def parse(cls, table: Table, roster: Roster | None, options: Options) -> intake.RosterReading:
        return intake.read_roster(table, **cls._for_reader(options))

    def read(self, table: Table, people: Directory, options: Options) -> tuple[intake.RosterReading, Understood]:
        reading = self.parse(table, people.roster, options)
        counts = {"people": len(reading.roster), "merged_rows": len(reading.merged_rows)}
        return reading, self._understood(reading, options, counts, reading.left_out)

    def store(
        self, reading: intake.RosterReading, people: Directory, options: Options, key: IdentityKey | None
    ) -> None:
        rosters.load_roster(self.actor, self._needed(key), reading.roster)

    def losses(self, reading: intake.RosterReading, key: IdentityKey | None) -> list[str]:
        return rosters.losses(self.actor, self._needed(key), reading.roster)
