"""A database's rows as lines of JSON, the same for SQLite and PostgreSQL.

Rows are read and written through the models of the migrations that they were made under, so that a later version
can load them and then migrate.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Length

Migrations = list[tuple[str, str]]
Table = type[models.Model]

# What these hold ends with a session, is rebuilt by migrating, or is never used. Sites that had single sign-on under
# 0.1.0 still list the migrations of "socialaccount".
_PASSING_APPS = {"auth", "contenttypes", "sessions", "socialaccount"}
_PASSING_TABLES = {"blindpanel_parcel", "accounts_formreply", "accounts_tries"}
# The most that is in memory at once. A single row may be larger.
_BATCH_ROWS, _BATCH_BYTES = 1000, 8 * 2**20


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads see one moment, and no writer waits. `atomic` would take SQLite's write lock."""
    postgres = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
        if not postgres:
            # What was written meanwhile has piled up in the log. Otherwise the next commit would pay for moving it.
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")


def applied_migrations() -> Migrations:
    return sorted(key for key in MigrationLoader(connection).applied_migrations if key[0] not in _PASSING_APPS)


def known(migrations: Migrations) -> bool:
    return set(migrations) <= MigrationLoader(None).graph.nodes.keys()


def tables(migrations: Migrations) -> dict[str, Table]:
    state = MigrationLoader(None).project_state(migrations)
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.app_label not in _PASSING_APPS and model._meta.db_table not in _PASSING_TABLES
    }


@contextmanager
def creating_tables(migrations: Migrations) -> Iterator[None]:
    """Make the tables, for the caller to fill. It is one transaction, so a crash leaves the database as it was."""
    # SQLite changes tables within a transaction only if its checks were turned off before.
    with connection.constraint_checks_disabled(), transaction.atomic():
        # Only the last of each app: migrating to an earlier one would undo those after it.
        MigrationExecutor(connection).migrate(list(dict(sorted(migrations)).items()))
        yield
        connection.check_constraints()


def read_rows(table: Table) -> Iterator[bytes]:
    for row in table._base_manager.order_by("pk").values().iterator(_rows_at_once(table)):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def _rows_at_once(table: Table) -> int:
    largest = 1
    for field in table._meta.concrete_fields:
        if isinstance(field, models.BinaryField):
            largest += table._base_manager.aggregate(size=models.Max(Length(field.name)))["size"] or 0
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // largest))


def write_rows(table: Table, lines: Iterable[bytes]) -> None:
    """By plain INSERT, since saving a model would stamp it with today's date."""
    fields = table._meta.concrete_fields
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        for batch in _batches(lines):
            rows = []
            for row in map(json.loads, batch):
                rows.append([_for_database(field, row[field.attname]) for field in fields])
            cursor.executemany(insert, rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(statement)


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if len(batch) == _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _for_database(field: Any, value: Any) -> Any:
    return field.get_db_prep_save(field.to_python(value), connection)


def _as_text(value: Any) -> str:
    """In the spelling that each field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
