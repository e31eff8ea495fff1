"""A study's columns and documents, by name, in chunks under the data key.

Write to it in the study's lock, or inside `working`. There, changes are gathered and then stored as the study's next
version, which nobody sees until `Study.store_version` says so. A name's latest version hides its earlier ones.
"""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from blindpanel import sql
from blindpanel.models import Study
from blindpanel.studies import batches
from blindpanel.studies.locking import is_locked, locked
from deidentify.keys.datakey import DataKey
from deidentify.models import Chunk

CHUNK_SIZE = 2**20
# The one part of a version in which the name was deleted.
_DELETED = -1
# In plain SQL, since opening a round reads a document for every case.
_CURRENT = """
    FROM deidentify_chunk c WHERE c.study_id = %s AND c.part >= 0 AND c.version = (
        SELECT MAX(other.version) FROM deidentify_chunk other JOIN blindpanel_study study ON study.id = other.study_id
        WHERE other.study_id = c.study_id AND other.name = c.name AND other.version <= study.store_version
    )
"""
_STARTS_WITH = "AND SUBSTR(c.name, 1, %s) = %s"

# By name, the new content; None for what is deleted.
Changes = dict[str, bytes | None]


class _Thread(threading.local):
    def __init__(self) -> None:
        self.gathered: dict[UUID, Changes] = {}


_thread = _Thread()


def put(study: Study, name: str, data: bytes) -> None:
    """Replace what is stored under `name`."""
    if (changes := _gathered(study)) is not None:
        changes[name] = data
        return
    _visible(study).filter(name=name).delete()
    put_new(study, {name: data})


def put_new(study: Study, documents: Mapping[str, bytes]) -> None:
    """Under names that hold nothing. The caller holds the study's lock."""
    rows = _rows(DataKey(study), documents, study.store_version)
    for batch in batches.split(rows, lambda row: len(row["sealed"])):
        sql.insert(Chunk, batch)


def get(study: Study, name: str) -> bytes:
    """Empty if nothing is stored under `name`."""
    if name in (changes := _gathered(study) or {}):
        return changes[name] or b""
    rows = sql.rows(f"SELECT c.id, c.part, c.parts, c.sealed {_CURRENT} AND c.name = %s", study.pk.hex, name)
    key, pieces = DataKey(study), {}
    for pk, part, parts, sealed in rows:
        pieces[part] = key.open(Chunk(pk=pk, name=name, part=part, parts=parts, sealed=sealed))
    return b"".join(pieces[part] for part in range(len(pieces)))


def has(study: Study, name: str) -> bool:
    if name in (changes := _gathered(study) or {}):
        return changes[name] is not None
    return bool(sql.rows(f"SELECT c.id {_CURRENT} AND c.name = %s AND c.part = 0", study.pk.hex, name))


def names(study: Study, prefix: str) -> list[str]:
    """Sorted."""
    rows = sql.rows(f"SELECT c.name {_CURRENT} AND c.part = 0 {_STARTS_WITH}", study.pk.hex, len(prefix), prefix)
    present = {name: True for (name,) in rows}
    for name, data in (_gathered(study) or {}).items():
        if name.startswith(prefix):
            present[name] = data is not None
    return sorted(name for name in present if present[name])


def stamp(study: Study, prefix: str) -> list[int]:
    """It changes with anything that is committed under `prefix`, since a row's number is never used again."""
    return sorted(pk for (pk,) in sql.rows(f"SELECT c.id {_CURRENT} {_STARTS_WITH}", study.pk.hex, len(prefix), prefix))


def delete(study: Study, name: str) -> None:
    if (changes := _gathered(study)) is not None:
        changes[name] = None
    else:
        _visible(study).filter(name=name).delete()


def drop(study: Study, prefix: str) -> None:
    """Delete everything whose name starts with `prefix`."""
    if (changes := _gathered(study)) is not None:
        changes.update(dict.fromkeys(names(study, prefix)))
    else:
        _visible(study).filter(name__startswith=prefix).delete()


def drop_in_batches(study: Study, prefix: str) -> None:
    """For what nothing refers to any more. Call it outside the study's lock."""
    batches.delete(study, _visible(study).filter(name__startswith=prefix))


def put_json(study: Study, name: str, value: Any) -> None:
    put(study, name, json.dumps(value).encode())


def get_json(study: Study, name: str) -> Any:
    """None if nothing is stored under `name`."""
    return json.loads(get(study, name) or b"null")


@contextmanager
def gathering(study: Study) -> Iterator[Changes]:
    """Keep this thread's changes in memory, where only it sees them. The caller is `alone`, here and below."""
    _thread.gathered[study.pk] = {}
    try:
        yield _thread.gathered[study.pk]
    finally:
        del _thread.gathered[study.pk]


def stage(study: Study, changes: Changes) -> None:
    """Store them as the next version, in place of any that a crash has left."""
    batches.delete(study, _staged(study))
    batches.insert(study, Chunk, _rows(sealing_key(study), changes, study.store_version + 1))


def sealing_key(study: Study) -> DataKey:
    """To seal with outside the study's lock. The study may have no key yet."""
    if not study.key_id:
        with locked(study):
            DataKey(study).make_sure_of_key()
    return DataKey(study)


def switch(study: Study) -> None:
    """Let everyone see the staged version. The caller holds the study's lock."""
    study.store_version += 1
    study.save(update_fields=["store_version"])


def sweep(study: Study) -> None:
    """Delete what was staged in vain, and what a later version hides."""
    batches.delete(study, _staged(study))
    chunks = Chunk.objects.filter(study=study)
    later = chunks.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    batches.delete(study, chunks.filter(Exists(later)))
    # These go last, or the deleted name would come back.
    batches.delete(study, chunks.filter(part=_DELETED))


def _gathered(study: Study) -> Changes | None:
    return None if is_locked() else _thread.gathered.get(study.pk)


def _visible(study: Study) -> QuerySet[Chunk]:
    # The lock may have been taken through another copy of the study.
    query = "SELECT store_version, key_id FROM blindpanel_study WHERE id = %s"
    ((study.store_version, study.key_id),) = sql.rows(query, study.pk.hex)
    return Chunk.objects.filter(study=study, version__lte=study.store_version)


def _staged(study: Study) -> QuerySet[Chunk]:
    study.refresh_from_db()
    return Chunk.objects.filter(study=study, version__gt=study.store_version)


def _rows(key: DataKey, changes: Mapping[str, bytes | None], version: int) -> Iterator[sql.Row]:
    for name, data in changes.items():
        content = data or b""
        starts = range(0, max(len(content), 1), CHUNK_SIZE)
        for number, start in enumerate(starts):
            place = {"name": name, "part": _DELETED if data is None else number, "parts": len(starts)}
            chunk = key.seal(Chunk(**place), content[start : start + CHUNK_SIZE])
            yield place | {"study_id": key.study.pk.hex, "version": version, "sealed": chunk.sealed}
