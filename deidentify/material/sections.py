"""A source's rows at rest: compressed columns under the identity key, in parts that hold a few people each.

Stored rows have `code`, `time`, `offset`, `timed`, `count`, `file` (which of the source's files gave the row), and
each column under its key. The column of times is not stored as text.
"""

import io
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from blindpanel.compression import compress, decompress
from blindpanel.errors import WrongState
from blindpanel.studies import batches
from blindpanel.studies.locking import turn
from deidentify.keys.identity import NAMED, IdentityKey, seal_for_custodians
from deidentify.material import totals
from deidentify.material.catalogue import SECTIONS
from deidentify.material.source import Role, Section, Source
from deidentify.storage import store

PART_ROWS = 8000

CHANGED = "This source was changed meanwhile. Please try again."


def new_name() -> str:
    return f"{int(time.time())}-{secrets.token_hex(8)}"


def pack(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    # The newer layout of texts can carry along bytes of rows that were filtered out.
    frame.rechunk().write_ipc_stream(buffer, compat_level=pl.CompatLevel.oldest())
    return compress(buffer.getvalue())


def unpack(data: bytes) -> pl.DataFrame:
    return pl.read_ipc_stream(decompress(data))


def put(key: IdentityKey, section: str, pieces: Mapping[str, bytes]) -> None:
    """It waits for no long work, so the identity key may be replaced or destroyed at any moment."""
    for batch in batches.split(pieces.items(), lambda piece: len(piece[1])):
        sealed = {}
        for piece, data in batch:
            name = f"{NAMED}{SECTIONS}{section}/{piece}"
            sealed[name] = seal_for_custodians(key.study, data, name)
        with turn(key.study):
            key.require_current()
            store.put_new(key.study, sealed)


def get(key: IdentityKey, section: str, piece: str) -> bytes:
    name = f"{NAMED}{SECTIONS}{section}/{piece}"
    if not (sealed := store.get(key.study, name)):
        raise WrongState(CHANGED)
    return key.unseal(sealed, name)


def write(key: IdentityKey, name: str, source: Source, rows: pl.DataFrame, keys: list[str]) -> Section:
    """`rows` are in the order of their codes."""
    # Rows are grouped much faster by a number than by a code.
    codes, numbered = rows["code"].rle().struct.field("value"), rows.with_columns(pl.col("code").rle_id())
    pieces = {}
    for piece, added in (("days", totals.by_day(source, numbered)), ("values", totals.by_value(source, numbered))):
        pieces[piece] = pack(added.with_columns(code=codes.gather(added["code"])))
    parts = []
    for number, part in enumerate(rows.iter_slices(PART_ROWS)):
        pieces[str(number)] = pack(part)
        parts.append([part["code"][0], part["code"][-1]])
    put(key, name, pieces)
    first, last = span(rows["time"])
    return Section(name, len(rows), parts, first, last, rows["time"].has_nulls(), keys)


def span(times: pl.Series) -> tuple[str, str]:
    """The first and last day, or "" for both."""
    return str(times.min() or "")[:10], str(times.max() or "")[:10]


def read(key: IdentityKey, source: Source, section: Section, parts: Iterable[int] | None = None) -> pl.DataFrame:
    numbers = range(len(section.parts)) if parts is None else parts
    frames = [unpack(get(key, section.name, str(number))) for number in numbers]
    return complete(source, pl.concat(frames) if frames else pl.DataFrame(schema=schema(source)))


def read_totals(key: IdentityKey, sections: list[Section], piece: str) -> Iterator[pl.DataFrame]:
    for section in sections:
        yield unpack(get(key, section.name, piece))


def schema(source: Source) -> dict[str, pl.DataType]:
    types: dict[str, pl.DataType] = {
        "code": pl.String(),
        "time": pl.Datetime("us"),
        "offset": pl.String(),
        "timed": pl.Boolean(),
        "count": pl.Int64(),
        "file": pl.Int32(),
    }
    for column in source.columns:
        if column.role != Role.TIME:
            types[column.key] = pl.String()
        if column.role == Role.NUMBER:
            types[column.number_key] = pl.Float64()
    return types


def complete(source: Source, rows: pl.DataFrame) -> pl.DataFrame:
    """With all of the source's columns, in order. One month's file may lack a column that another has."""
    columns = []
    for name, kind in schema(source).items():
        blank = pl.repeat("" if kind == pl.String else None, pl.len(), dtype=kind)
        columns.append(pl.col(name) if name in rows.columns else blank.alias(name))
    return rows.select(columns)
