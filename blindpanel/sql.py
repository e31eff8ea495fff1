"""Plain SQL, for the few queries behind every request or rating, and for bulk writes.

The ORM takes several times as long to build such a query as the database takes to run it. Use the ORM elsewhere.
"""

import json
from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Field, JSONField, Model

# By column.
Row = dict[str, Any]


def rows(sql: str, *parameters: int | str) -> list[tuple[Any, ...]]:
    try:
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return cursor.fetchall()
    except OverflowError:
        # SQLite takes no number beyond 64 bits, and so no row has one.
        return []


def value(sql: str, *parameters: int | str) -> Any:
    """The first column of the first row, or None."""
    found = rows(sql, *parameters)
    return found[0][0] if found else None


def insert(model: type[Model], new: list[Row]) -> None:
    """In one statement. With one for each row, a busy server's other threads would cut in each time."""
    columns = ", ".join(f'"{column}"' for column in new[0])
    values = ", ".join([f"({placeholders(len(new[0]))})"] * len(new))
    cells: list[Any] = []
    for row in new:
        cells.extend(row.values())
    execute(f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {values}", cells)


def delete(model: type[Model], ids: list[Any]) -> None:
    stored = [model._meta.pk.get_db_prep_value(pk, connection) for pk in ids]
    execute(f"DELETE FROM {model._meta.db_table} WHERE id IN ({placeholders(len(ids))})", stored)


def execute(sql: str, parameters: list[Any]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)


def placeholders(count: int) -> str:
    return ", ".join(["%s"] * count)


def instances(models: tuple[type[Model], ...], source: str, *parameters: int | str) -> list[list[Any]]:
    """For each row of a join, an instance of each model, where `Model.objects.raw` gives only one.

    `source` is the query from its FROM on. It calls each model's table by the model's name, in lower case.
    """
    found = []
    for row in rows(f"SELECT {_columns(models)} {source}", *parameters):
        cells = iter(row)
        joined = []
        for model in models:
            fields = model._meta.concrete_fields
            values = [_python_value(field, next(cells)) for field in fields]
            joined.append(model.from_db(connection.alias, [field.attname for field in fields], values))
        found.append(joined)
    return found


@cache
def _columns(models: tuple[type[Model], ...]) -> str:
    columns = []
    for model in models:
        for field in model._meta.concrete_fields:
            columns.append(f'"{model._meta.model_name}"."{field.column}"')
    return ", ".join(columns)


def _python_value(field: "Field[Any, Any]", cell: Any) -> Any:
    if cell is None:
        return None
    if isinstance(field, JSONField):
        return json.loads(cell)
    converted = field.to_python(cell)
    if isinstance(converted, datetime) and converted.tzinfo is None:
        # SQLite keeps times in UTC without saying so.
        return converted.replace(tzinfo=UTC)
    return converted
