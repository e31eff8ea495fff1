"""How numbers and estimates are written for people."""

import math
from collections.abc import Callable

from evaluation.metrics.estimate import Estimate
from evaluation.presentation.blocks import Figure

# None and NaN stand for undefined.
Number = float | None
Writer = Callable[[Number], str]


def _written(number: Number, write: Callable[[float], str]) -> str:
    if number is None or math.isnan(number):
        return "undefined"
    value = float(number)
    if math.isinf(value):
        return "infinite" if value > 0 else "minus infinity"
    return write(value)


def decimal(number: Number) -> str:
    """Up to two decimals: 24, 4.47, 137.65."""
    return _written(number, lambda value: f"{round(value, 2) + 0.0:,.2f}".rstrip("0").rstrip("."))


def coefficient(number: Number) -> str:
    """Three decimals, for measures that run up to 1."""
    return _written(number, lambda value: f"{round(value, 3) + 0.0:.3f}")


def rough(number: Number) -> str:
    """For a sentence: 4.5, 24, 138."""
    return _written(number, lambda value: f"{value:,.0f}" if abs(value) >= 10 else f"{float(f'{value:.2g}'):g}")


def whole(number: Number) -> str:
    return _written(number, lambda value: f"{round(value):,}")


def percent(number: Number) -> str:
    """One decimal, or as many as it takes to keep a share that is not 0% or 100% from reading so."""

    def write(share: float) -> str:
        for places in range(1, 6):
            text = f"{100 * share:.{places}f}".removesuffix(".0")
            if float(text) not in (0, 100) or not 0 < share < 1:
                return f"{text}%"
        return "under 0.00001%" if share < 0.5 else "over 99.99999%"

    return _written(number, write)


def p_value(number: Number) -> str:
    return _written(number, lambda p: "under 0.0001" if p < 0.0001 else f"{float(f'{p:.2g}'):g}")


def interval(estimate: Estimate, write: Writer = decimal) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    if estimate.low == -math.inf:
        return "no limits" if estimate.high == math.inf else f"at most {write(estimate.high)}"
    if estimate.high == math.inf:
        return f"at least {write(estimate.low)}"
    return f"{write(estimate.low)} to {write(estimate.high)}"


def in_cell(estimate: Estimate, write: Writer = decimal) -> str:
    """An estimate in one table cell: "24 (4.47 to 137.65)", or why it is undefined."""
    if estimate.value is None:
        return f"undefined: {estimate.reason}"
    limits = interval(estimate, write)
    return f"{write(estimate.value)} ({limits})" if limits else write(estimate.value)


def figure(name: str, estimate: Estimate, reading: str, write: Writer = decimal, unit: str = "cases") -> Figure:
    """An estimate as a figure. Where it is undefined, the reason takes the reading's place."""
    sample = f"{estimate.n:,} {unit}" if estimate.n is not None else ""
    if estimate.value is None:
        return Figure(name, "undefined", sample=sample, reading=f"Undefined: {estimate.reason}.")
    limits = interval(estimate, write) or (f"none: {estimate.reason}" if estimate.reason else "")
    return Figure(name, write(estimate.value), limits, sample, reading)


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 rater" or "1,200 people"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def mid_sentence(name: str) -> str:
    """A tool's name after other words: "The tool" becomes "the tool"."""
    return f"the {name.removeprefix('The ')}" if name.startswith("The ") else name


def people(count: int) -> str:
    return counted(count, "person", "people")
