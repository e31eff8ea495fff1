"""Writing many rows of a study without holding its raters up: a short transaction for each batch."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from django.db.models import Model, QuerySet, Value
from django.db.models.functions import Length

from blindpanel import sql
from blindpanel.models import Study
from blindpanel.studies.locking import turn

MOST_ROWS, MOST_BYTES = 1000, 4 * 2**20
# To delete or change a row takes more work than to add one.
MOST_CHANGED = 500

T = TypeVar("T")


def split(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and (len(batch) == MOST_ROWS or total + size(item) > MOST_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


def insert(study: Study, model: type[Model], rows: Iterable[sql.Row]) -> None:
    """The rows are made between the transactions."""
    for batch in split(rows, lambda row: len(row.get("sealed", b""))):
        with turn(study):
            sql.insert(model, batch)


def of_rows(rows: QuerySet[Any]) -> Iterator[list[Any]]:
    """Their IDs, a batch at a time. The newest come first, so that a row goes before one that it points to."""
    size = Length("sealed") if hasattr(rows.model, "sealed") else Value(0)
    ids = sorted(rows.values_list("pk", flat=True), reverse=True)
    for start in range(0, len(ids), MOST_CHANGED):
        page = rows.model._base_manager.filter(pk__in=ids[start : start + MOST_CHANGED]).order_by("-pk")
        for batch in split(list(page.values_list("pk", size)), lambda row: row[1]):
            yield [pk for pk, _ in batch]


def delete(study: Study, rows: QuerySet[Any]) -> None:
    """Nothing cascades, so the caller first deletes what points to these rows."""
    for batch in of_rows(rows):
        with turn(study):
            sql.delete(rows.model, batch)
