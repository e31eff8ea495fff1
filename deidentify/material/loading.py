"""Adding a file to a source. The work is done outside the study's lock, and takes effect all at once or not at all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from blindpanel import audit
from blindpanel.errors import WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.intake.material_rows import FileRows
from deidentify.keys.identity import IdentityKey
from deidentify.material import catalogue, overlap, sections, totals
from deidentify.material.placing import Place, shaped
from deidentify.material.score_check import ScoreCheck
from deidentify.material.sorting import Sorter
from deidentify.material.source import Column, Kind, Role, Section, Source
from deidentify.roster import objectors
from deidentify.roster.directory import CODE_TYPE, population_codes
from deidentify.storage.work import at_commit, working_in

# Told how much is done, from 0 to 1.
Progress = Callable[[float], None]
# Reading the file, as a share of the whole work.
_READING = 0.55


@dataclass(frozen=True, repr=False)
class Loaded:
    source: Source
    # Rows of the file that the source had before.
    already: int


class Writer:
    """Writes sections for a source, which count only once the catalogue lists them."""

    def __init__(self, key: IdentityKey, source: Source) -> None:
        self.key = key
        self.source = source
        self.written: set[str] = set()

    def add(self, rows: pl.DataFrame, keys: list[str]) -> None:
        # Someone may have objected since the file was previewed.
        if objected := objectors.codes(self.key.study):
            rows = rows.filter(~pl.col("code").is_in(objected))
        if rows.is_empty():
            return
        source = replace(self.source, tallied=totals.worth_tallying(self.source, rows))
        name = sections.new_name()
        self.written.add(name)
        section = sections.write(self.key, name, source, rows, keys)
        self.source = replace(source, sections=[*source.sections, section])

    def thin(self, section: Section, kept: pl.DataFrame) -> None:
        """Leave a section with only these of its rows."""
        if len(kept) < section.rows:
            self.source = replace(self.source, sections=[other for other in self.source.sections if other != section])
            self.add(kept, section.keys)

    def counted(self) -> Source:
        stored = self.source.sections
        return replace(
            self.source,
            rows=sum(section.rows for section in stored),
            people=_people_in(self.key, self.source),
            first=min((section.first for section in stored if section.first), default=""),
            last=max((section.last for section in stored), default=""),
        )


def _people_in(key: IdentityKey, source: Source) -> int:
    """Of today's population. The rows of others are kept, since an earlier round or a later roster may have them."""
    codes: set[str] = set()
    for days in sections.read_totals(key, source.sections, "days"):
        codes.update(days["code"].unique())
    return int(np.isin(np.array(list(codes), dtype=CODE_TYPE), population_codes(key.study)).sum())


def recount_people(key: IdentityKey) -> None:
    """After the population has changed. Call it outside the study's lock."""
    before = catalogue.stored_sources(key)
    counts = [_people_in(key, source) for source in before]
    with working_in(key.study):
        known = catalogue.stored_sources(key)
        for source, people in zip(before, counts, strict=True):
            # One that was changed meanwhile has been counted again.
            if source in known:
                known[known.index(source)] = replace(source, people=people)
        catalogue.keep(key, known)


@contextmanager
def writing(key: IdentityKey, source: Source) -> Iterator[Writer]:
    """At the end, whatever was written and is not in the catalogue is deleted."""
    writer = Writer(key, source)
    try:
        yield writer
    finally:
        for listed in catalogue.stored_sources(key):
            writer.written -= {section.name for section in listed.sections}
        catalogue.drop_sections(key.study, writer.written)


def load_file(
    actor: Actor,
    key: IdentityKey,
    codes: list[str],
    file: FileRows,
    place: Place,
    *,
    from_tool: bool,
    progress: Progress | None = None,
) -> Loaded:
    """`codes` are those of the roster that the file is matched with."""
    actor.require(Can.HOLD_KEY)
    source, by_field = shaped(place, file.reading)
    objected = objectors.codes(actor.study)
    with writing(key, source) as writer:
        already = add_file(writer, codes, file, by_field, progress)
        source = writer.counted()
        if source.holds_score or from_tool or source.from_tool:
            source = replace(source, from_tool=True, peer_key="")
        with catalogue.changing(actor, key) as known:
            objectors.require_none_but(actor.study, objected)
            source = settle(key, known, place, source)
            facts = {"rows": file.rows - already, "replaced": bool(place.replaces), "from_tool": source.from_tool}
            at_commit(audit.record, actor, "material.loaded", source=source.number, **facts)
    return Loaded(source, already)


def add_file(
    writer: Writer, codes: list[str], file: FileRows, by_field: dict[str, Column], progress: Progress | None = None
) -> int:
    """Returns how many of the file's rows the source already had."""
    before, check = writer.source, ScoreCheck(writer.key.study, writer.source)
    already = done = 0
    with closing(Sorter(writer.key, codes)) as sorter:
        for block, share in file.blocks(by_field):
            sorter.add(block)
            if progress:
                progress(_READING * share)
        for group in sorter.groups():
            rows = sections.complete(before, group.with_columns(file=pl.lit(before.files + 1, pl.Int32)))
            check.add(rows)
            fresh = _not_stored(writer, before, rows, list(by_field.values()))
            writer.add(fresh, [column.key for column in by_field.values()])
            already, done = already + len(rows) - len(fresh), done + len(rows)
            if progress:
                progress(_READING + (1 - _READING) * done / file.rows)
    writer.source = replace(
        writer.source,
        files=before.files + (already < file.rows),
        timed=before.timed or file.timed,
        date_order=before.date_order or file.dates.order,
        holds_score=before.holds_score or bool(file.reading.score_columns) or check.found(),
    )
    return already


def _not_stored(writer: Writer, before: Source, rows: pl.DataFrame, given: list[Column]) -> pl.DataFrame:
    if rows.is_empty():
        return rows
    low, high = rows["code"][0], rows["code"][-1]
    first, last = sections.span(rows["time"])
    near = []
    for section in writer.source.sections:
        if section.overlaps(low, high) and (before.kind == Kind.FACTS or section.touches(first, last)):
            near.append(section)

    # Of a source that spans years, only the file's own stretch is held.
    time = pl.col("time")
    same_times = time.is_null()
    if first:
        same_times |= time.is_between(pl.lit(rows["time"].min()), pl.lit(rows["time"].max()))

    def earlier() -> Iterable[pl.DataFrame]:
        for section in near:
            parts = [number for number, (start, end) in enumerate(section.parts) if start <= high and low <= end]
            stored = sections.read(writer.key, before, section, parts)
            yield stored if before.kind == Kind.FACTS else stored.filter(same_times)

    if before.kind == Kind.FACTS:
        return overlap.new_rows(rows, overlap.latest_facts(earlier()), given)
    # A column that only one of two exports has cannot tell their events apart.
    compared = [column for column in given if all(column.key in section.keys for section in near)]
    if not before.with_role(Role.COUNT):
        return overlap.new_rows(rows, earlier(), compared)
    fuller = overlap.fuller_totals(rows, earlier(), compared)
    for section in near if len(fuller) else []:
        stored = sections.read(writer.key, before, section)
        writer.thin(section, overlap.without_outdated(stored, fuller, compared))
    return fuller


def settle(key: IdentityKey, known: list[Source], place: Place, source: Source) -> Source:
    """Put the source into `known`, as part of an action."""
    gone = [*place.replaces, *([place.joins] if place.joins else [])]
    if any(old not in known for old in gone) or catalogue.named(known, place.name) not in (None, *gone):
        raise WrongState(sections.CHANGED)
    if not place.joins:
        source = replace(source, number=catalogue.next_number(key.study))
    position = min(map(known.index, gone), default=len(known))
    known[:] = [other for other in known if other not in gone]
    known.insert(position, source)
    return source


def erase_person(actor: Actor, key: IdentityKey, code: str) -> int:
    """Take one person's rows out of every source, and return how many there were. Prepared cases are not touched."""
    actor.require(Can.HOLD_KEY)
    erased = 0
    for before in catalogue.sources(key):
        with writing(key, before) as writer:
            for section in before.sections:
                if section.overlaps(code, code):
                    writer.thin(section, sections.read(key, before, section).filter(pl.col("code") != code))
            source = writer.counted()
            if rows := before.rows - source.rows:
                with catalogue.changing(actor, key) as known:
                    settle(key, known, Place(before.name, joins=before), source)
                    at_commit(audit.record, actor, "material.erased", source=source.number, rows=rows)
                erased += rows
    return erased
