"""Queries that are written with the ORM and turned into SQL only once.

Building a small query costs Django several times what running it does, and a rating needs a dozen.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet, Value

Row = TypeVar("Row")


class _Slot(Expression):
    """Stands for an argument while the query is built."""

    def __init__(self, index: int) -> None:
        super().__init__(output_field=Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """The function then returns its query's rows, read afresh at each call.

    It runs only once, so it may do nothing with its arguments but filter by them. They are numbers, texts or UUIDs.
    """

    @cache
    def compiled(arguments: int) -> tuple[QuerySet[Any, Row], Any, str, tuple[Any, ...]]:
        queryset = build(*map(_Slot, range(arguments)))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, slots = compiler.as_sql()
        return queryset, compiler, sql, tuple(slots)

    @wraps(build)
    def run(*values: object) -> list[Row]:
        shared_queryset, shared_compiler, sql, slots = compiled(len(values))
        # Copies, because threads share the compiled query and each has its own connection.
        queryset, compiler = shared_queryset.all(), copy(shared_compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        given = [Value(value).as_sql(compiler, compiler.connection)[1][0] for value in values]
        parameters = [given[slot.index] if isinstance(slot, _Slot) else slot for slot in slots]
        compiler.as_sql = lambda: (sql, parameters)
        queryset.query.get_compiler = lambda *_, **__: compiler  # type: ignore[method-assign]
        try:
            return list(queryset)
        except OverflowError:
            # SQLite takes no number beyond 64 bits, and so no row has one.
            return []

    return run
