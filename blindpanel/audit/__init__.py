"""The audit trail: one hash chain per study, written in the transaction of each change."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from blindpanel import sql
from blindpanel.audit.words import WORDS
from blindpanel.digests import CHAIN_START, entry_hash
from blindpanel.models import AuditEntry, Study, User
from blindpanel.studies.access import Actor

# A chain cannot be edited, so it takes identifiers, counts and digests, and never free text.
Datum = int | bool | str | None
_IDENTIFIER = re.compile(r"[\w.-]{0,64}", re.ASCII)


def record(actor: Actor, action: str, **data: Datum) -> AuditEntry:
    return append(actor.study, actor.user, action, **data)


def append(study: Study, user: User | None, action: str, /, **data: Datum) -> AuditEntry:
    return append_all(study, user, action, [data])[0]


def append_all(study: Study, user: User | None, action: str, each: list[dict[str, Datum]]) -> list[AuditEntry]:
    """An entry for each set of data. The caller holds the study's lock."""
    values = (value for data in each for value in data.values())
    free_text = any(isinstance(value, str) and not _IDENTIFIER.fullmatch(value) for value in values)
    if free_text or action not in WORDS or not connection.in_atomic_block:
        raise ValueError(f"{action} cannot go into the audit trail like this")
    last, previous = head(study)
    now = timezone.now().replace(microsecond=0)
    entries = []
    for number, data in enumerate(each, last + 1):
        entry = AuditEntry(
            study=study, number=number, time=now, actor=user, action=action, data=data, previous=previous
        )
        entry.hash = previous = entry_hash(study.pk, as_json(entry))
        entries.append(entry)
    return AuditEntry.objects.bulk_create(entries)


def head(study: Study) -> tuple[int, str]:
    """The number and hash of the latest entry."""
    query = "SELECT number, hash FROM blindpanel_auditentry WHERE study_id = %s ORDER BY number DESC LIMIT 1"
    return next(iter(sql.rows(query, study.pk.hex)), (0, CHAIN_START))


def entries_of(study: Study, actions: Iterable[str]) -> QuerySet[AuditEntry]:
    """In order. Asked for several actions and an order at once, SQLite would read the whole trail."""
    return AuditEntry.objects.filter(pk__in=study.audit_trail.filter(action__in=actions).values("pk"))


def each_as_json(entries: QuerySet[AuditEntry]) -> Iterator[dict[str, Any]]:
    """For a long trail: it is read a few rows at a time, and as plain rows."""
    columns = ("number", "time", "actor_id", "action", "data", "previous", "hash")
    return map(as_json, entries.values_list(*columns, named=True).iterator())


def as_json(entry: AuditEntry) -> dict[str, Any]:
    """An entry as it is hashed and exported."""
    return {
        "number": entry.number,
        "time": f"{entry.time:%Y-%m-%dT%H:%M:%SZ}",
        "actor": entry.actor_id,
        "action": entry.action,
        "data": entry.data,
        "previous": entry.previous,
        "hash": entry.hash,
    }
