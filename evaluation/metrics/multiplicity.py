"""Allowing for the number of tests."""

from collections.abc import Collection


def holm(p: float, family: Collection[float]) -> float:
    """Holm's (1979) step-down adjustment of one p among the family that it belongs to."""
    return min(max((len(family) - place) * other for place, other in enumerate(sorted(family)) if other <= p), 1.0)
