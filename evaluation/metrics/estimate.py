"""The shape of every result: a value with its 95% interval, or the reason why there is none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

LEVEL = 0.95
Z = 1.959963984540054
# A tool is called better than chance at this one-sided p, which matches a two-sided 95% interval.
ALPHA = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    # The sample size behind the value, and how the interval was made.
    n: int | None = None
    method: str | None = None
    # Why the value or its interval is undefined.
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str, n: int | None = None) -> "Estimate":
        return cls(None, n=n, reason=reason)


def as_json(value: Any) -> Any:
    """A result as JSON: field names are the keys, infinity is "inf" and undefined is null."""
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return as_json(value.tolist())
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
