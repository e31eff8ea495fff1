"""Any round's result in words, tables and charts, from its JSON alone."""

from dataclasses import replace
from types import ModuleType

from evaluation.presentation.blocks import Result, Section
from evaluation.presentation.rounds import lists, pairs, scenarios

SIMULATED = " (simulated: no expert gave these answers)"
BY_METHOD: dict[str, ModuleType] = {"list": lists, "pairs": pairs, "scenarios": scenarios}


def headline(result: Result) -> str:
    """The result for a director."""
    return BY_METHOD[result["method"]].headline(result)


def sections(result: Result) -> list[Section]:
    """The whole result. The first section's lead is the headline."""
    first, *rest = BY_METHOD[result["method"]].sections(result)
    return [_marked(first, result), *rest]


def summary(result: Result) -> Section:
    """For page one of a report: the finding, how sure it is, what the tool misses and what it saves."""
    return _marked(BY_METHOD[result["method"]].summary(result), result)


def _marked(section: Section, result: Result) -> Section:
    return replace(section, title=section.title + SIMULATED) if result["simulated"] else section
