"""Loading known outcomes."""

from blindpanel.tables import Table
from deidentify import intake
from deidentify.keys.identity import IdentityKey
from deidentify.roster import directory, known_outcomes
from deidentify.roster.directory import Directory
from deidentify.roster.people import Roster
from panel.uploads.base import Option, Options, Understood, Upload


class OutcomesUpload(Upload[intake.OutcomeReading]):
    title = "Load known outcomes"
    lead = "An ID, and 1 where the person was confirmed to be of interest, else 0. It replaces any earlier outcomes."
    options = {
        "id_column": Option("Personal ID", "column"),
        "outcome_column": Option("Outcome", "column"),
        "unlisted": Option("People whom the file does not list", "choice", known_outcomes.UNLISTED, for_reader=False),
        "found": Option(
            "How were the confirmed cases found? Tools are ranked only if it was without them",
            "choice",
            known_outcomes.FOUND,
            for_reader=False,
            always_offered=True,
        ),
    }
    reading_type = intake.OutcomeReading
    sample_files = ("outcomes",)
    key_use = "load_outcomes"

    def people(self, key: IdentityKey | None) -> Directory:
        key = self._needed(key)
        return directory.all_but_objectors(key).without(set(directory.rater_codes(key).values()))

    @classmethod
    def parse(cls, table: Table, roster: Roster | None, options: Options) -> intake.OutcomeReading:
        return intake.read_outcomes(table, roster or Roster([]), **cls._for_reader(options))

    def read(self, table: Table, people: Directory, options: Options) -> tuple[intake.OutcomeReading, Understood]:
        reading = self.parse(table, people.roster, options)
        with self._causes_first(table, reading.unmatched_rows):
            known_outcomes.check_unlisted(reading.values, options.get("unlisted"))
        counts = {"confirmed": int((reading.values == 1).sum()), "cleared": int((reading.values == 0).sum())}
        return reading, self._understood(reading, options, counts, reading.unmatched_rows)

    def store(
        self, reading: intake.OutcomeReading, people: Directory, options: Options, key: IdentityKey | None
    ) -> None:
        known_outcomes.load_outcomes(
            self.actor, people.codes, reading.values, unlisted=options.get("unlisted"), found=options.get("found")
        )
