"""A result's JSON as one long table, with a row for each number."""

import math
from collections.abc import Iterator
from typing import Any

from blindpanel.studies.access import Actor
from evaluation.exports.columns import Tidy, tidy
from evaluation.findings import results_of
from evaluation.methods import EVALUATIONS
from panel.models import Round

# What tells the rows of a list apart. A list without any of these is the points of a curve, and is left out.
ROW_KEYS = ("rater", "rule", "top", "discipline", "tool", "a", "b", "reason_name")
LIMITS = ("value", "low", "high")
INFINITE = (math.inf, -math.inf)


def figures(actor: Actor, round: Round) -> Tidy:
    return tidy(round, "tool figure within value low high infinite n method reason", _all_rows(actor, round))


def _all_rows(actor: Actor, round: Round) -> Iterator[dict[str, object]]:
    result, by_tool = results_of(actor, round), EVALUATIONS[round.protocol.method].keys_by_tool
    yield from _rows({key: part for key, part in result.items() if key not in by_tool}, result.get("tool", ""))
    for key in by_tool:
        for tool, part in result.get(key, {}).items():
            # A lone estimate, such as a model's gain, has no name but the key.
            yield from _rows({key: part} if _is_estimate(part) else part, tool)


def _rows(part: Any, tool: str) -> Iterator[dict[str, object]]:
    return ({"tool": tool, **row, "infinite": _infinite(row)} for row in _walk(part, (), ()))


def _is_estimate(part: Any) -> bool:
    return isinstance(part, dict) and part.keys() >= set(LIMITS)


def _infinite(row: dict[str, object]) -> str:
    return " ".join(limit for limit in LIMITS if row.get(limit) in INFINITE)


def for_workbook(table: Tidy) -> Tidy:
    """A workbook has no infinity, and one cell of text makes R read the whole column as text."""
    return Tidy(table.header, [[None if cell in INFINITE else cell for cell in row] for row in table.rows])


def _walk(part: Any, path: tuple[str, ...], within: tuple[str, ...]) -> Iterator[dict[str, object]]:
    place = {"figure": ".".join(path), "within": "; ".join(within)}
    if _is_estimate(part):
        yield {**part, **place, **{limit: None if part[limit] is None else float(part[limit]) for limit in LIMITS}}
        # Some estimates carry more, such as the tests of Kendall's W.
        yield from _walk({key: item for key, item in part.items() if key not in (*LIMITS, "n")}, path, within)
    elif isinstance(part, dict):
        for key, item in part.items():
            yield from _walk(item, (*path, key), within)
    elif isinstance(part, list):
        for row in part:
            if names := [key for key in ROW_KEYS if isinstance(row, dict) and key in row]:
                numbers = {key: item for key, item in row.items() if key not in names}
                yield from _walk(numbers, path, (*within, *(f"{key}={row[key]}" for key in names)))
    elif part in ("inf", "-inf"):
        yield {**place, "value": float(part)}
    elif isinstance(part, int | float):
        yield {**place, "value": part}
