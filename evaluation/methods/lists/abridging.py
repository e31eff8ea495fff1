"""A long list's figures at only as many lengths as its charts and tables show."""

import numpy as np

from evaluation.methods.lists.one_tool import tabled_lengths
from evaluation.shapes.json import Json

MOST_LENGTHS = 300


def abridged(result: Json) -> Json:
    if "tools" in result:
        return result | {"tools": {name: abridged(tool) for name, tool in result["tools"].items()}}
    rows = result["thresholds"]
    if len(rows) <= MOST_LENGTHS:
        return result
    # Even steps, and smaller ones near the top, where one person moves the figures most.
    steps = [space(1, len(rows), MOST_LENGTHS // 2) for space in (np.linspace, np.geomspace)]
    tops = {*np.concatenate(steps).round().astype(int).tolist(), *tabled_lengths(len(rows))}
    # A chart's description quotes the first length at which its figure is defined.
    for measure in ("enrichment_ratio", "recall", "false_alarm_rate"):
        tops.add(next((row["top"] for row in rows if row[measure]["value"] is not None), 1))
    return result | {"thresholds": [rows[top - 1] for top in sorted(tops)]}
