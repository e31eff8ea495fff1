"""A measure that rises or falls steadily with another takes its limits from that one's."""

from collections.abc import Callable
from dataclasses import replace

from evaluation.metrics.estimate import Estimate


def mapped(estimate: Estimate, function: Callable[[float], float]) -> Estimate:
    value = None if estimate.value is None else function(estimate.value)
    if estimate.low is None or estimate.high is None:
        return replace(estimate, value=value)
    low, high = sorted((function(estimate.low), function(estimate.high)))
    return replace(estimate, value=value, low=low, high=high)
