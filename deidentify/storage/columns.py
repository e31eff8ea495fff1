"""A number for each of many codes, such as a tool's scores, stored in code order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from blindpanel.models import Study
from deidentify.keys.identity import NAMED, IdentityKey, put_named
from deidentify.roster import objectors
from deidentify.roster.directory import CODE_TYPE, Codes, code_order
from deidentify.storage import store

COLUMNS = "columns/"
# Values that were taken out of a column, by code. They rest under the identity key until the column is replaced.
_ASIDE = "aside/{}/"
_ROW = np.dtype([("code", CODE_TYPE), ("value", "<f8")])


def put_column(study: Study, name: str, codes: Sequence[str], values: NDArray[np.float64]) -> int:
    """Store all but NaNs and objectors' values, and return how many."""
    rows = np.empty(len(codes), dtype=_ROW)
    rows["code"], rows["value"] = codes, values
    rows["value"][np.isin(rows["code"], np.array(sorted(objectors.codes(study)), dtype=CODE_TYPE))] = np.nan
    store.drop(study, NAMED + _ASIDE.format(COLUMNS + name))
    return _put_rows(study, COLUMNS + name, rows)


def get_column(study: Study, name: str, codes: Codes) -> NDArray[np.float64]:
    """The stored value for each of `codes`; NaN where there is none."""
    rows = _rows(study, COLUMNS + name)
    if not len(rows):
        return np.full(len(codes), np.nan)
    nearest = rows[np.searchsorted(rows["code"], codes).clip(max=len(rows) - 1)]
    return np.where(nearest["code"] == codes, nearest["value"], np.nan)


def count_values(study: Study, name: str) -> int:
    return len(_rows(study, COLUMNS + name))


def set_aside(key: IdentityKey, codes: Sequence[str]) -> None:
    """Take these people out of every column, so that `put_back` can undo it."""
    for name in store.names(key.study, COLUMNS):
        values = get_column(key.study, name.removeprefix(COLUMNS), np.array(codes, dtype=CODE_TYPE))
        aside = key.get_named(_ASIDE.format(name)) or {}
        # As bytes, so that the stored length does not tell who had a value.
        aside |= {code: value.tobytes().hex() for code, value in zip(codes, values.astype("<f8"), strict=True)}
        put_named(key.study, _ASIDE.format(name), aside)
    drop_from_columns(key.study, codes)


def put_back(key: IdentityKey, codes: Sequence[str]) -> None:
    for name in store.names(key.study, COLUMNS):
        aside = key.get_named(_ASIDE.format(name)) or {}
        if back := [(code, np.frombuffer(bytes.fromhex(aside.pop(code)), "<f8")[0]) for code in codes if code in aside]:
            _put_rows(key.study, name, np.concatenate([_rows(key.study, name), np.array(back, dtype=_ROW)]))
            put_named(key.study, _ASIDE.format(name), aside)


def erase_from_columns(key: IdentityKey, code: str) -> None:
    """With whatever was set aside."""
    for name in store.names(key.study, COLUMNS):
        aside = key.get_named(_ASIDE.format(name)) or {}
        if aside.pop(code, None):
            put_named(key.study, _ASIDE.format(name), aside)
    drop_from_columns(key.study, [code])


def drop_from_columns(study: Study, codes: Sequence[str]) -> None:
    for name in store.names(study, COLUMNS):
        rows = _rows(study, name)
        store.put(study, name, rows[~np.isin(rows["code"], np.array(codes, dtype=CODE_TYPE))].tobytes())


def _put_rows(study: Study, name: str, rows: NDArray[np.void]) -> int:
    order = code_order(rows["code"])
    kept = order[~np.isnan(rows["value"][order])]
    store.put(study, name, rows.take(kept).tobytes())
    return len(kept)


def _rows(study: Study, name: str) -> NDArray[np.void]:
    return np.frombuffer(store.get(study, name), dtype=_ROW)
