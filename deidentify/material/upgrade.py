"""Turning the files that 0.1.0 stored into sources. Only the identity key opens them, so no migration can."""

from dataclasses import replace
from typing import Any

from blindpanel.errors import WrongState
from blindpanel.tables.table import Table
from deidentify.intake.material import read_material
from deidentify.intake.material_rows import FileRows
from deidentify.keys.identity import NAMED, IdentityKey
from deidentify.material import catalogue, loading, placing
from deidentify.roster.people import Roster
from deidentify.storage import store
from deidentify.storage.work import working_in


def convert_old_files(key: IdentityKey) -> None:
    """One at a time and in order. Files with the same columns become one source."""
    stored = [name.removeprefix(NAMED) for name in store.names(key.study, NAMED + catalogue.OLD_FILES)]
    for name in sorted(stored, key=lambda name: int(name.rpartition("/")[2])):
        if file := key.get_named(name):
            _convert(key, name, file)


def _convert(key: IdentityKey, name: str, file: dict[str, Any]) -> None:
    codes, fields = sorted(set(file["codes"])), file["fields"]
    if not fields:
        store.delete(key.study, NAMED + name)
        return
    id_column = "code " + "_" * max(map(len, fields))
    table = Table([id_column, *fields], [file["codes"], *fields.values()], list(range(2, len(file["codes"]) + 2)))
    reading = read_material(
        table,
        Roster(codes),
        id_column=id_column,
        date_column=file["date_field"] or "",
        count_column="",
        fields=list(fields),
    )
    place = placing.find_place(catalogue.stored_sources(key), reading, None, "keep")
    source, by_field = placing.shaped(place, reading)
    with loading.writing(key, source) as writer:
        loading.add_file(writer, codes, FileRows(reading, strict=False), by_field)
        source = writer.counted()
        with working_in(key.study):
            if not store.has(key.study, NAMED + name):
                raise WrongState("Another request is converting the case material. Please try again in a moment.")
            known = catalogue.stored_sources(key)
            loading.settle(key, known, place, replace(source, from_tool=source.holds_score))
            catalogue.keep(key, known)
            store.delete(key.study, NAMED + name)
