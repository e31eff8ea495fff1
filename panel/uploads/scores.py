"""Loading a tool's scores, alone or together with the roster."""

from dataclasses import replace

import numpy as np

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.tables import Table
from deidentify import intake
from deidentify.keys.identity import IdentityKey
from deidentify.roster import directory
from deidentify.roster.directory import Directory
from deidentify.roster.people import Roster
from deidentify.storage.columns import drop_from_columns
from deidentify.storage.work import working
from panel.models import Tool, Unscored
from panel.studies import roster as rosters
from panel.studies import tools
from panel.uploads.base import Option, Options, Understood, Upload, by_code
from panel.uploads.roster import RosterUpload


class ScoresUpload(Upload[intake.ScoreReading]):
    options = {
        "id_column": Option("ID or code", "column"),
        "score_column": Option("Score", "column"),
        "riskier": Option("Riskier people have", "choice", intake.RISKIER),
        "combine": Option("A person with several rows gets", "choice", intake.COMBINE),
        "unscored": Option("People without a score", "choice", dict(Unscored.choices), for_reader=False),
    }
    reading_type = intake.ScoreReading
    sample_files = ("scores",)
    key_use = "load_scores"

    def __init__(self, actor: Actor, tool: Tool) -> None:
        super().__init__(actor, tools.scores_right(actor))
        self.tool, self.title = tool, f"Load the scores of {tool.name}"
        self.key_step = "read" if actor.can(Can.HOLD_KEY) else None
        whom = "an ID" if self.key_step else "their code from the custodian's coded copy"
        self.lead = f"One or more rows per person: {whom}, and a score or a level such as low or high."

    def people(self, key: IdentityKey | None) -> Directory:
        if self.key_step:
            return directory.current(self._needed(key))
        return by_code([code.decode() for code in directory.population_codes(self.actor.study).tolist()])

    @classmethod
    def parse(cls, table: Table, roster: Roster | None, options: Options) -> intake.ScoreReading:
        return intake.read_scores(table, roster, **cls._for_reader(options))

    def read(self, table: Table, people: Directory, options: Options) -> tuple[intake.ScoreReading, Understood]:
        reading = self.parse(table, people.roster, options)
        with self._causes_first(table, reading.unmatched_rows):
            tools.check_unscored(reading.unscored, options.get("unscored"))
        # Storing needs no IDs, so none waits beside its score.
        reading = replace(reading, ids=[], riskier=reading.riskier or "higher")
        counts = {
            "scored": len(reading.values) - reading.unscored,
            "unscored": reading.unscored,
            "different_scores": len(np.unique(reading.values[~np.isnan(reading.values)])),
        }
        return reading, self._understood(reading, options, counts, reading.unmatched_rows)

    def store(self, reading: intake.ScoreReading, people: Directory, options: Options, key: IdentityKey | None) -> None:
        unscored, negated = options.get("unscored"), reading.riskier == "lower"
        tools.load_scores(self.actor, self.tool, people.codes, reading.values, unscored=unscored, negated=negated)


ScoredRoster = tuple[intake.RosterReading, intake.ScoreReading]


class ScoredRosterUpload(Upload[ScoredRoster]):
    """For an export that lists everyone with their score, which then need be read only once."""

    lead = (
        "One file that lists all employees, with IDs, names and scores. It replaces the roster, so do not use "
        "an export that holds only the people with alerts."
    )
    options = ScoresUpload.options | RosterUpload.options
    reading_type = ScoredRoster
    sample_files = ("scored-roster",)
    key_step = "store"
    key_use = "load_roster"
    left_out_are = RosterUpload.left_out_are

    def __init__(self, actor: Actor, tool: Tool) -> None:
        super().__init__(actor)
        self.roster, self.scores = RosterUpload(actor), ScoresUpload(actor, tool)
        self.title = f"Load the roster with the scores of {tool.name}"

    def read(self, table: Table, people: Directory, options: Options) -> tuple[ScoredRoster, Understood]:
        roster, listed = self.roster.read(table, people, options)
        by_id = Directory([], Roster(roster.roster.ids))
        scores, scored = self.scores.read(table, by_id, {**options, "id_column": roster.id_column})
        understood = Understood(listed.counts | scored.counts, listed.left_out, scored.options | listed.options)
        return (roster, scores), understood

    def store(self, reading: ScoredRoster, people: Directory, options: Options, key: IdentityKey | None) -> None:
        roster, scores = reading
        key = self._needed(key)
        with working(self.actor, Can.HOLD_KEY):
            loaded = rosters.load_roster(self.actor, key, roster.roster)
            self.scores.store(scores, loaded, options, key)
            if raters := directory.rater_codes(key):
                drop_from_columns(self.actor.study, list(raters.values()))

    def losses(self, reading: ScoredRoster, key: IdentityKey | None) -> list[str]:
        return self.roster.losses(reading[0], key)
