"""Loading groupings, such as department, role, sex or age band."""

from collections import Counter

from blindpanel.tables import Table
from deidentify.intake.groupings import GroupingReading, check_headings, naming_someone, read_groupings
from deidentify.keys.identity import IdentityKey
from deidentify.roster import directory, groupings, objectors
from deidentify.roster.directory import Directory
from deidentify.roster.people import Roster
from panel.uploads.base import Option, Options, Understood, Upload


class GroupsUpload(Upload[GroupingReading]):
    title = "Load groupings"
    lead = (
        "An ID, and a column for each way of grouping people, such as department, role, sex or age band. "
        "Raters never see them, and admins and auditors see only totals. The file replaces any earlier groupings."
    )
    options = {
        "id_column": Option("Personal ID", "column"),
        "group_columns": Option("Groupings", "columns"),
    }
    reading_type = GroupingReading
    key_use = "load_groupings"
    # A roster can serve.
    sample_files = ("roster",)

    def people(self, key: IdentityKey | None) -> Directory:
        """Objectors too: no row is matched with them, but no heading may name them."""
        return directory.everyone(self._needed(key))

    @classmethod
    def parse(cls, table: Table, roster: Roster | None, options: Options) -> GroupingReading:
        return read_groupings(table, roster or Roster([]), **cls._for_reader(options))

    def read(self, table: Table, people: Directory, options: Options) -> tuple[GroupingReading, Understood]:
        matched = self._without_objectors(people)
        reading = self.parse(table, matched.roster, options)
        if matched is not people:
            check_headings(table, reading.group_columns, people.roster)
        large, small = [], 0
        for cells in reading.columns.values():
            for group, size in Counter(filter(None, cells)).items():
                if size >= groupings.SMALLEST_GROUP:
                    large.append(group)
                else:
                    small += 1
        counts = {
            "people": sum(map(any, zip(*reading.columns.values(), strict=True))),
            "groupings": len(reading.columns),
            "groups": len(large),
            "groups_too_small_to_show": small,
        }
        if named := naming_someone(large, people.roster):
            counts["groups_shown_by_number_because_named_after_a_person"] = len(named)
        return reading, self._understood(reading, options, counts, reading.unmatched_rows)

    def store(self, reading: GroupingReading, people: Directory, options: Options, key: IdentityKey | None) -> None:
        groupings.load_groupings(self.actor, self._without_objectors(people).codes, reading.columns)

    def _without_objectors(self, people: Directory) -> Directory:
        objected = objectors.codes(self.actor.study)
        return people.without(objected) if objected else people
