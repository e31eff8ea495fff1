"""One chart as an SVG for a page or a PDF, whatever its tools are called."""

import re
import textwrap
from dataclasses import replace
from typing import TYPE_CHECKING

from evaluation.presentation.blocks import Chart
from evaluation.presentation.charts import render

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Matplotlib copies each label into a comment, and XML allows none of these anywhere.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A long label keeps this many letters of each end, since names often differ only at the last.
_END = 18


def svg(chart: Chart) -> str:
    def draw(axes: "Axes") -> None:
        chart.draw(axes)
        _fit_legend(axes)

    return _NOT_XML.sub("", render([replace(chart, draw=draw)]).decode())


def _fit_legend(axes: "Axes") -> None:
    legend = axes.get_legend()
    if legend is None:
        return
    for text in legend.get_texts():
        if len(label := text.get_text()) > 2 * _END + 1:
            text.set_text(f"{label[:_END]}…{label[-_END:]}")
    if legend.get_window_extent().width > 0.9 * axes.figure.bbox.width:
        for text in legend.get_texts():
            text.set_text(textwrap.fill(text.get_text(), _END))
