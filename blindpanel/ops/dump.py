"""A database's rows as lines of JSON, the same for SQLite and PostgreSQL.

Rows are read and written through the models of the migrations that they were made under, so that a later version
can load them and then migrate.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

Migrations = list[tuple[str, str]]
Table = type[models.Model]

# What these hold ends with a session, is rebuilt by migrating, or is never used. Sites that had single sign-on under
# 0.1.0 still list the migrations of "socialaccount".
_PASSING_APPS = {"auth", "contenttypes", "sessions", "socialaccount"}
_PASSING_TABLES = {"blindpanel_parcel", "accounts_formreply"}
_BATCH = 100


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


def create_tables(migrations: Migrations) -> None:
    executor = MigrationExecutor(connection)
    # Only the last of each app: migrating to an earlier one would undo those after it.
    executor.migrate(list(dict(sorted(migrations)).items()))


def read_rows(table: Table) -> Iterator[bytes]:
    for row in table._base_manager.order_by("pk").values().iterator(_BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def write_rows(table: Table, lines: Iterable[bytes]) -> None:
    """By plain INSERT, since saving a model would stamp it with today's date."""
    fields = table._meta.concrete_fields
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = (
        [field.get_db_prep_save(field.to_python(row[field.attname]), connection) for field in fields]
        for row in map(json.loads, lines)
    )
    with connection.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            cursor.executemany(insert, batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(statement)


def _as_text(value: Any) -> str:
    """In the spelling that each field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
