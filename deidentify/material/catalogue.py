"""The list of a study's sources, and the custodian's changes to it.

It is kept twice: whole under the identity key, and as names and counts that pages show without the passphrase.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from blindpanel import audit
from blindpanel.errors import BadInput, NotFound
from blindpanel.models import Study
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import afterwards, tidying
from blindpanel.studies.roles import Can
from deidentify.keys.identity import NAMED, IdentityKey, keyring, put_named
from deidentify.material.naming import check_name
from deidentify.material.source import Column, Kind, Role, Section, Source
from deidentify.roster import directory
from deidentify.storage import store
from deidentify.storage.work import at_commit, working

LISTING = "sources"
SECTIONS = "sections/"
# Where 0.1.0 kept each file as one document.
OLD_FILES = "material/"
# The names of the sections that the sources list, for the site's chores, which have no identity key.
_IN_USE = LISTING + "/sections"
# No load takes this long, so a section of this age that no source lists was left by a crash.
_ABANDONED_SECONDS = 6 * 3600
LONGEST_CAPTION = 80
# The stored totals are the same for these, so a custodian can change one for another.
WORD_ROLES = (Role.CATEGORY, Role.IDENTIFIER, Role.TEXT)

_LISTED = ("number", "name", "kind", "from_tool", "files", "rows", "people", "first", "last", "timed", "peer_key")


def listed(study: Study) -> list[Source]:
    """Without their columns, and without what 0.1.0 stored until `sources` has been called."""
    return [Source(**entry | {"kind": Kind(entry["kind"])}) for entry in store.get_json(study, LISTING) or []]


def has_old_files(study: Study) -> bool:
    return bool(store.names(study, NAMED + OLD_FILES))


def sources(key: IdentityKey) -> list[Source]:
    """In the order in which they were first loaded. Call it outside the study's lock."""
    if has_old_files(key.study):
        from deidentify.material.upgrade import convert_old_files

        convert_old_files(key)
    return stored_sources(key)


def stored_sources(key: IdentityKey) -> list[Source]:
    return [_from_json(entry) for entry in key.get_named(LISTING) or []]


def recount(key: IdentityKey) -> None:
    """Count each source's people again, once the change to the population that is under way has been committed."""
    if listed(key.study):
        from deidentify.material.loading import recount_people

        at_commit(afterwards, lambda: recount_people(key))


def find_source(known: list[Source], number: int) -> Source:
    for source in known:
        if source.number == number:
            return source
    raise NotFound("There is no such source.")


def named(known: list[Source], name: str) -> Source | None:
    return next((source for source in known if source.name.casefold() == name.casefold()), None)


def next_number(study: Study) -> int:
    """A number is never used again, so that a round's notes on one source cannot pass to another."""
    number = int(store.get_json(study, LISTING + "/count") or 0) + 1
    store.put_json(study, LISTING + "/count", number)
    return number


def keep(key: IdentityKey, known: list[Source]) -> set[str]:
    """Part of an action. Returns the sections that are now unused, for `drop_sections`."""
    key.require_current()
    study, before = key.study, _section_names(stored_sources(key))
    put_named(study, LISTING, [asdict(source) for source in known])
    store.put_json(study, LISTING, [{name: getattr(source, name) for name in _LISTED} for source in known])
    store.put_json(study, _IN_USE, sorted(_section_names(known)))
    loaded = keyring(study)
    loaded.material_files = sum(source.files for source in known)
    loaded.material_rows = sum(source.rows for source in known)
    at_commit(loaded.save, update_fields=["material_files", "material_rows"])
    return before - _section_names(known)


def drop_sections(study: Study, names: set[str]) -> None:
    for name in names:
        store.drop_in_batches(study, f"{NAMED}{SECTIONS}{name}/")


def unlisted_sections(study: Study) -> set[str]:
    """Those of a load that is under way, or that a crash has left. The caller is `alone`."""
    stored = {name.split("/")[2] for name in store.names(study, NAMED + SECTIONS)}
    return stored - set(store.get_json(study, _IN_USE) or [])


def drop_abandoned(study: Study) -> None:
    long_ago = time.time() - _ABANDONED_SECONDS
    drop_sections(study, {name for name in unlisted_sections(study) if int(name.partition("-")[0]) < long_ago})


@contextmanager
def changing(actor: Actor, key: IdentityKey) -> Iterator[list[Source]]:
    """The sources, to be changed in place."""
    actor.require(Can.HOLD_KEY)
    sources(key)
    with working(actor, Can.HOLD_KEY):
        known = stored_sources(key)
        yield known
        unused = keep(key, known)
    with tidying():
        drop_sections(actor.study, unused)


def remove_source(actor: Actor, key: IdentityKey, number: int) -> None:
    """Cases that were prepared from it stay as they are."""
    with changing(actor, key) as known:
        source = find_source(known, number)
        known.remove(source)
        at_commit(audit.record, actor, "material.removed", source=number, rows=source.rows)


def describe_source(
    actor: Actor,
    key: IdentityKey,
    number: int,
    *,
    name: str | None = None,
    from_tool: bool | None = None,
    captions: Mapping[str, str] | None = None,
    roles: Mapping[str, str] | None = None,
    peer_column: str | None = None,
) -> Source:
    """What is None stays. Columns go by their names, and a `peer_column` of "" compares people with everyone."""
    actor.require(Can.HOLD_KEY)
    if name is not None:
        name = check_name(name, directory.everyone(key).roster)
    with changing(actor, key) as known:
        source = before = find_source(known, number)
        if name is not None:
            if named(known, name) not in (None, before):
                raise BadInput("Another source has that name.")
            source = replace(source, name=name)
        if from_tool is not None:
            if source.holds_score and not from_tool:
                raise BadInput(
                    "This source holds a score, so it counts as a tool's. Replace it with one that does not."
                )
            source = replace(source, from_tool=from_tool)
        source = replace(source, columns=_described(source, captions or {}, roles or {}))
        if peer_column is not None:
            source = replace(source, peer_key=_peer_key(source, peer_column))
        if source.peer_key and source.from_tool:
            raise BadInput("Peers cannot come from a source that a tool produced or selected.")
        for place, other in enumerate(known):
            if other is before:
                known[place] = source
            elif source.peer_key:
                known[place] = replace(other, peer_key="")
        at_commit(audit.record, actor, "material.described", source=number, from_tool=source.from_tool)
    return source


def _described(source: Source, captions: Mapping[str, str], roles: Mapping[str, str]) -> list[Column]:
    if not {*captions, *roles} <= {column.name for column in source.columns}:
        raise BadInput("The source has no such column.")
    columns = []
    for column in source.columns:
        caption = re.sub(r"\s+", " ", captions.get(column.name, column.caption)).strip()
        if len(caption) > LONGEST_CAPTION:
            raise BadInput(f"A caption can have up to {LONGEST_CAPTION} characters.")
        role = roles.get(column.name, column.role)
        if role != column.role and not (role in WORD_ROLES and column.role in WORD_ROLES):
            raise BadInput("Dates, counts and numbers are settled when a source is loaded. Replace it to change them.")
        columns.append(replace(column, caption=caption, role=Role(role)))
    if len({column.title.casefold() for column in columns}) < len({column.name.casefold() for column in columns}):
        raise BadInput("Two columns would have the same caption.")
    return columns


def peer_columns(source: Source) -> list[Column]:
    """Those that could define peers. A grade or a unit's number is a group too."""
    if source.kind != Kind.FACTS:
        return []
    return source.with_role(Role.CATEGORY, Role.NUMBER, Role.IDENTIFIER, Role.TEXT)


def _peer_key(source: Source, name: str) -> str:
    keys = {column.name: column.key for column in peer_columns(source)}
    if name and name not in keys:
        raise BadInput("Peers come from a column of facts, such as a role or a department.")
    return keys.get(name, "")


def _section_names(known: list[Source]) -> set[str]:
    names: set[str] = set()
    for source in known:
        names.update(section.name for section in source.sections)
    return names


def _from_json(entry: dict[str, Any]) -> Source:
    columns = [Column(**column | {"role": Role(column["role"])}) for column in entry["columns"]]
    sections = [Section(**section) for section in entry["sections"]]
    return replace(Source(**entry), kind=Kind(entry["kind"]), columns=columns, sections=sections)
