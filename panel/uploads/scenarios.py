"""Loading the written scenarios of a round."""

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.tables import Table
from deidentify.keys.identity import IdentityKey
from deidentify.roster.directory import Directory
from deidentify.roster.people import Roster
from panel.models import Round, State
from panel.rounds import lifecycle, scenarios
from panel.uploads.base import Option, Options, Understood, Upload
from panel.uploads.scenario_file import ScenarioReading, read_scenarios


class ScenariosUpload(Upload[ScenarioReading]):
    title = "Load scenarios"
    lead = (
        "One row per written scenario: its text, its indicators separated by semicolons, and a column of numbers for "
        "each model. Scenarios are not redacted, so they must not describe real people."
    )
    left_out_are = "totals, small print or hidden"
    options = {
        "name_column": Option("Name", "column or none"),
        "text_column": Option("Text", "column"),
        "indicators_column": Option("Indicators", "column or none"),
        "model_columns": Option("Models' outputs", "columns"),
    }
    reading_type = ScenarioReading
    sample_files = ("scenarios",)
    key_step = None

    def __init__(self, actor: Actor, round: Round) -> None:
        super().__init__(actor, Can.MANAGE)
        lifecycle.require_state(round, State.DRAFT)
        self.round = round

    def sample(self, table: Table, options: Options, rows: int) -> dict[str, list[str]]:
        """Scenarios are about nobody, so every column can be shown."""
        return {name: table.column(name)[:rows] for name in table.header}

    @classmethod
    def parse(cls, table: Table, roster: Roster | None, options: Options) -> ScenarioReading:
        return read_scenarios(table, **cls._for_reader(options))

    def read(self, table: Table, people: Directory, options: Options) -> tuple[ScenarioReading, Understood]:
        reading = self.parse(table, people.roster, options)
        counts = {"scenarios": len(reading.scenarios), "models": len(reading.model_columns)}
        return reading, self._understood(reading, options, counts, table.left_out)

    def store(self, reading: ScenarioReading, people: Directory, options: Options, key: IdentityKey | None) -> None:
        scenarios.load_scenarios(self.actor, self.round, reading.scenarios)
