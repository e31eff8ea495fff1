"""The drawn people's material, redacted and set beside their peers'. Nothing here reads a score or an arm."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import polars as pl

from deidentify.keys.identity import IdentityKey
from deidentify.material import catalogue
from deidentify.material import reading as stored
from deidentify.material.source import Role
from deidentify.redaction import terms
from deidentify.roster import directory, objectors
from deidentify.roster.people import Material, Roster
from panel.cases.gathering.fields import Names
from panel.cases.gathering.peers import Groups, peer_groups
from panel.cases.gathering.sources import RoundSource, Setting, people_at_a_time
from panel.cases.gathering.tables import CaseRedactor
from panel.cases.layout import Layout, PeerGroup
from panel.cases.records import PreparedCase, Table
from panel.cases.redoing import Redacted
from panel.cases.texts import texts_in
from panel.cases.tracing import Trace
from panel.core.protocol import Protocol


@dataclass(frozen=True, repr=False)
class Gathered(Redacted):
    trace: Trace
    rows: int


class Gathering:
    """`drawn` gives each label's code."""

    def __init__(self, key: IdentityKey, protocol: Protocol, drawn: Mapping[str, str]) -> None:
        population = directory.current(key)
        self.people, self._drawn = population + directory.others(key), drawn
        self._setting = Setting(
            key=key,
            redactor=terms.redactor(key, self.people),
            first=date.fromisoformat(protocol.collection_start) if protocol.collection_start else None,
            last=date.fromisoformat(protocol.collection_end) if protocol.collection_end else None,
            population=population.codes,
            drawn=sorted(drawn.values()),
            domains=_domains(self.people.roster),
        )
        sources = catalogue.sources(key)
        self._names = Names(self._setting.redactor, sources)
        self._sources = [RoundSource(source, self._setting, self._names) for source in sources]

    @property
    def traits(self) -> dict[str, str]:
        """By field, the protected trait that it holds."""
        return {each.field.key: each.trait for source in self._sources for each in source.readings if each.trait}

    @property
    def cut_to_period(self) -> list[str]:
        """The names of the sources that reach beyond the period."""
        names = []
        for each in self._sources:
            if each.layout.date_key and (each.source.first, each.source.last) != (each.layout.first, each.layout.last):
                names.append(each.layout.name)
        return names

    def gather(self) -> Gathered:
        groups, grouped_by = self._groups()
        peers = [source.compare(groups) for source in self._sources]
        layout = Layout(
            [source.layout for source in self._sources],
            [PeerGroup(whom, [each[group] for each in peers]) for group, whom in enumerate(groups.descriptions)],
            grouped_by,
        )
        trace = Trace(self._setting.redactor, self._columns())
        labels = {code: label for label, code in self._drawn.items()}
        codes, packed, texts, total = self._setting.drawn, {}, {}, 0
        step = min((people_at_a_time(source.source) for source in self._sources), default=len(codes))
        # Their erasure may be under way, or have been cut short.
        objected = objectors.codes(self._setting.key.study)
        for start in range(0, len(codes), step):
            batch = codes[start : start + step]
            wanted = [code for code in batch if code not in objected]
            frames = [source.for_tables(wanted) for source in self._sources]
            total += sum(map(len, frames))
            by_person = [frame.partition_by("code", as_dict=True) for frame in frames]
            for code in batch:
                rows = [people.get((code,), frame.clear()) for people, frame in zip(by_person, frames, strict=True)]
                redactor = CaseRedactor(trace, labels[code], self.people.index[code])
                case = self._case(redactor, rows, groups.of_drawn[code])
                packed[code], texts[labels[code]] = case.packed(), texts_in(layout, case)
        return Gathered(layout, {label: packed[code] for label, code in self._drawn.items()}, texts, trace, total)

    def descriptions(self) -> Material:
        """For singling out: everyone's facts and notes, and the values in their logs. Aliases describe nobody."""
        frames = []
        for source in self._sources:
            keys = {each.column.key: each.field.key for each in source.readings if each.field.role != Role.IDENTIFIER}
            if source.source.from_tool:
                continue
            if source.everyone is not None:
                renamed = (pl.col(column).alias(f"field {key}") for column, key in keys.items())
                frames.append(source.everyone.select("code", *renamed))
                continue
            standing = [each.column.key for each in source.readings if each.field.standing]
            for values in source.values() if standing else []:
                for column in standing:
                    own = values.filter(column=column).select("code", pl.col("value").alias(f"field {keys[column]}"))
                    frames.append(own.unique())
        if not frames:
            return Material([], {})
        rows = pl.concat(frames, how="diagonal").fill_null("")
        rows = rows.filter(pl.col("code").is_in(self.people.codes))
        fields = {name.removeprefix("field "): rows[name].to_list() for name in rows.columns if name != "code"}
        return Material([self.people.index[code] for code in rows["code"]], fields)

    def _columns(self) -> dict[str, str]:
        columns = {}
        for source in self._sources:
            if source.layout.date_key:
                columns[source.source.name] = source.layout.date_key
            for each in source.readings:
                columns[f"{source.source.name}\n{each.column.name}"] = each.field.key
        return columns

    def _case(self, redactor: CaseRedactor, rows: list[pl.DataFrame], group: int) -> PreparedCase:
        tables: dict[int, Table] = {}
        # Sources that few people have come last, or a gap in the aliases' numbers would show the custodian who has one.
        order = sorted(enumerate(self._sources), key=lambda each: (each[1].source.from_tool, -each[1].source.people))
        for place, source in order:
            tables[place] = source.table(rows[place], redactor, group)
        return PreparedCase(group, [tables[place] for place in range(len(rows))])

    def _groups(self) -> tuple[Groups, list[str]]:
        """A tool's output must not choose the peers, and a protected trait must not either."""
        setting, title, keys = self._setting, "", []
        values: dict[str, str] = {}
        for source in self._sources:
            for each in source.readings:
                if each.column.key == source.source.peer_key and not (each.trait or source.source.from_tool):
                    _, values = stored.peer_groups(setting.key, [source.source])
                    title = each.field.caption or each.field.name.replace("_", " ")
                    keys = [each.field.key, source.layout.key]
        return peer_groups(setting.population, setting.drawn, title, values), keys


def _domains(roster: Roster) -> set[str]:
    cells = (cell for column in (roster.ids, *roster.aliases) for cell in column)
    return {cell.rpartition("@")[2].strip().lower() for cell in cells if "@" in cell} - {""}
