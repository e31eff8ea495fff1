"""Sections as evaluation/sections.html takes them."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evaluation.presentation.blocks import Chart, Section
from evaluation.presentation.svg import svg


@dataclass(frozen=True)
class Illustrated:
    section: Section
    # The ID of its heading, for a table of contents.
    anchor: str
    # Each chart, with the address of its image.
    images: list[tuple[Chart, str]]


def data_uri(chart: Chart) -> str:
    """For a page whose result is not stored, so that no later request could draw its charts."""
    return "data:image/svg+xml;base64," + b64encode(svg(chart).encode()).decode()


def illustrated(sections: Sequence[Section], address: Callable[[Chart], str] = data_uri) -> list[Illustrated]:
    return [
        Illustrated(section, f"section-{number}", [(chart, address(chart)) for chart in section.charts])
        for number, section in enumerate(sections, 1)
    ]
