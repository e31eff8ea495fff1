"""Results to JSON and back. Field names are the keys, infinity is "inf" and undefined is null."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import numpy as np

T = TypeVar("T")

# A result as it is stored and printed. To look inside one, read it with `from_json`.
Json = dict[str, Any]

# A part whose keys stand among those of its parent. If it is None, none of them is written.
Inline = Annotated[T, "inline"]
# A key that is left out when there is nothing to write, where a plain `T | None` would be null.
IfPresent = Annotated[T | None, "if present"]


def as_json(value: Any) -> Any:
    if value is None or type(value) in (int, str):
        return value
    if is_dataclass(value) and not isinstance(value, type):
        return _write_fields(value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return as_json(value.tolist())
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def from_json(shape: type[T], data: Json) -> T:
    """A field that `data` lacks takes its default, and a key that `shape` lacks is ignored."""
    values = {}
    for field, mark in _marked_fields(shape):  # type: ignore[arg-type]
        if mark == "inline":
            values[field.name] = _read(field.type, data)
        elif field.name in data:
            values[field.name] = _read(field.type, data[field.name])
        elif mark == "if present":
            values[field.name] = None
    return shape(**values)


@cache
def _marked_fields(shape: type) -> list[tuple[Field, str]]:
    return [(field, _mark(field)) for field in fields(shape)]


def _mark(field: Field) -> str:
    return get_args(field.type)[1] if get_origin(field.type) is Annotated else ""


def _write_fields(value: Any) -> Json:
    written: Json = {}
    shape: type = type(value)
    for field, mark in _marked_fields(shape):
        part = getattr(value, field.name)
        if mark and part is None:
            continue
        if mark == "inline":
            written.update(as_json(part))
        else:
            written[field.name] = as_json(part)
    return written


def _read(shape: Any, value: Any) -> Any:
    if type(value) is shape:
        return value
    origin, inner = get_origin(shape), get_args(shape)
    if origin is Annotated:
        return _read(inner[0], value)
    if origin in (Union, UnionType):
        return _read_one_of(inner, value)
    if origin is list:
        return [_read(inner[0], item) for item in value]
    if origin is tuple:
        return tuple(_read(kind, item) for kind, item in zip(inner, value, strict=True))
    if origin is dict:
        return {key: _read(inner[1], item) for key, item in value.items()}
    if origin is np.ndarray:
        return np.array([_read(float, item) for item in value])
    if shape is float and value is None:
        return math.nan
    if shape is float and isinstance(value, str):
        return float(value)
    if isinstance(shape, type) and issubclass(shape, Enum):
        return shape(value)
    if isinstance(shape, type) and is_dataclass(shape):
        return from_json(shape, value)
    return value


def _read_one_of(shapes: tuple[Any, ...], value: Any) -> Any:
    """As the first of the shapes whose keys are all there. An inline part that was None has left no keys."""
    if value is None or type(value) is shapes[0]:
        return value
    for shape in shapes:
        if shape is not NoneType and (not is_dataclass(shape) or _has_keys(shape, value)):
            return _read(shape, value)
    return None


def _has_keys(shape: Any, data: Json) -> bool:
    for field, mark in _marked_fields(shape):
        has_default = field.default is not MISSING or field.default_factory is not MISSING
        if not has_default and not mark and field.name not in data:
            return False
    return True
