"""The blinding check's findings, and its rules for a single field. docs/redaction.md lists them.

A field is reported only if it matches almost exactly, and chance is unlikely. One that merely differs between the arms
is evidence.

Chance must be below about 1 in 1,000 for each rule and field, allowing for the number of tools and comparisons. With
one tool and 50 cases an arm, a field seen only among the flagged is then reported from 10 cases up. A small round can
prove less, so some things need weaker proof:

- a field that is filled in for exactly one whole arm, from 3 cases an arm;
- a field with two values that equals the arm, from 5 cases an arm;
- a field whose name speaks of a score, rank, risk or flag, at between 1 in 20 and 1 in 50.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from deidentify.roster.people import Row
from panel.cases.score_copies import CHANCE, Mask, Places, Tool, chance_of_choosing, copies_score, is_banded

# Field "" stands for the material as a whole.
LEAK_WORDING = {
    "no_material": "Only in one arm do cases lack material, so raters could tell whom a tool picked.",
    "from_tool": "A tool under test produced or selected these records, so raters would only be repeating that tool.",
    "presence": "Whether someone appears in these records at all gives away whether a tool picked them.",
    "score": "This holds a tool's score or rank, or a number that rises and falls with it.",
    "combined": "With other numbers in the cases, this adds up to a tool's score.",
    "one_arm": "This is filled in only for people whom a tool picked, or only for the others.",
    "arm": "A value or a word in this gives away whom a tool picked.",
    "band": "This sorts people into levels of a tool's score.",
}

# A tick, a star or a coloured dot is a value.
_BLANK = r"[ _.,:;?#/\\()\[\]{}<>'\"–—−-]*"
_PLACEHOLDER = re.compile(
    rf"{_BLANK}(n\.?/?a|none|null|nil|nan|unknown|missing|empty|blank|tb[cd]|unscored|no (data|records?|value)"
    rf"|not (applicable|available|scored|assessed|analy[sz]ed|recorded|provided))?{_BLANK}"
)
_TOOL_TALK = re.compile(r"score|rank|risk|flag|percentile|priority|severity|watch.?list|(?<![a-z])arm(?![a-z])", re.I)
# A word, a symbol, or the day of a timestamp: each arm may have been exported on its own.
_WORD = re.compile(r"\d{4}-\d\d-\d\d|[^\W\d_]+|[^\w\x00-\x7f]")


@dataclass(frozen=True)
class Leak:
    field: str
    kind: str
    # The protected trait that the field holds. If that is all that is wrong with it, its kind is "trait".
    trait: str = ""

    @property
    def wording(self) -> str:
        sentences = [] if self.kind == "trait" else [LEAK_WORDING[self.kind]]
        if self.trait:
            sentences.append(f"This holds a protected trait ({self.trait}), which could sway raters unfairly.")
        return " ".join(sentences)


def tools_of(
    labels: Sequence[str],
    flagged: Mapping[str, Set[str]],
    scores: Mapping[str, Mapping[str, float]],
    band: Set[str] = frozenset(),
) -> list[Tool]:
    """`flagged` and `scores` are by tool, then label."""
    return [
        Tool(
            np.array([label in flagged.get(name, ()) for label in labels], dtype=bool),
            np.array([scores.get(name, {}).get(label, -math.inf) for label in labels], dtype=float),
            np.array([label in band for label in labels], dtype=bool) if band else None,
        )
        for name in sorted({*flagged, *scores})
    ]


def is_blank(cell: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(" ".join(cell.casefold().split())))


def only_in_one_arm(chosen: Mask, tools: list[Tool]) -> bool:
    return _in_one_arm(chosen, _arms(tools))


def lacks_material(has_material: Mask, tools: list[Tool]) -> bool:
    return only_in_one_arm(has_material, tools) or only_in_one_arm(~has_material, tools)


def check_fields(cases: Sequence[list[Row]], tools: list[Tool]) -> list[Leak]:
    """At most one leak a field. `cases` has each case's rows, in the tools' order."""
    fields: dict[str, list[list[str]]] = defaultdict(lambda: [[] for _ in cases])
    for index, rows in enumerate(cases):
        for row in rows:
            for field, cell in row.items():
                if not is_blank(cell):
                    fields[field][index].append(" ".join(cell.casefold().split()))

    has_material = np.array([any(cells[i] for cells in fields.values()) for i in range(len(cases))], dtype=bool)
    leaks = [Leak("", "no_material")] if lacks_material(has_material, tools) else []

    # Cases without any material would make every field look one-sided.
    tools = [tool.among(has_material) for tool in tools]
    for field, cells in fields.items():
        if kind := _kind_of_leak(field, [cells[i] for i in np.flatnonzero(has_material)], tools):
            leaks.append(Leak(field, kind))
    return leaks


def _kind_of_leak(field: str, cells: list[list[str]], tools: list[Tool]) -> str | None:
    # A small round can prove little, so a name such as "risk_rank" counts as part of the proof.
    suspect = bool(_TOOL_TALK.search(field))
    arms = _arms(tools)
    filled = np.array([bool(case) for case in cells], dtype=bool)
    if copies_score(cells, tools, suspect):
        return "score"
    if _in_one_arm(filled, arms):
        return "one_arm"
    marks = _marks(cells)
    if _marks_an_arm(marks, arms, suspect):
        return "arm"
    if is_banded(cells, [np.flatnonzero(filled), *marks], tools, suspect):
        return "band"
    return None


def _arms(tools: list[Tool]) -> list[Mask]:
    """Each tool's flagged, everyone flagged, any band with and without the list, and the complement of each."""
    if not tools:
        return []
    sides = [tool.flagged for tool in tools] + [np.any([tool.flagged for tool in tools], axis=0)]
    for tool in tools:
        if tool.band is not None:
            sides += [tool.band, tool.band | tool.flagged]
    return list({arm.tobytes(): arm for side in sides for arm in (side, ~side) if 0 < arm.sum() < len(arm)}.values())


def _in_one_arm(chosen: Mask, arms: list[Mask]) -> bool:
    count = int(chosen.sum())
    for arm in arms:
        if (chosen & ~arm).any():
            continue
        if count == arm.sum() and min(count, len(arm) - count) >= 3:
            return True
        # Fisher's exact test, for a table with an empty cell.
        if math.comb(int(arm.sum()), count) / math.comb(len(arm), count) * len(arms) < 2 * CHANCE:
            return True
    return False


def _marks(cells: list[list[str]]) -> list[Places]:
    """For each value and each word that several cases share, which cases have it."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, case in enumerate(cells):
        for mark in {*case, *_WORD.findall(" ".join(case))}:
            holders[mark].append(index)
    shared = {tuple(indexes) for indexes in holders.values() if 1 < len(indexes) < len(cells) - 1}
    return [np.array(indexes, dtype=np.int64) for indexes in shared]


def _marks_an_arm(marks: list[Places], arms: list[Mask], suspect: bool) -> bool:
    spelt = {mark.tobytes() for mark in marks}
    for arm in arms:
        # One exception in 50 cases hides nothing, unless an arm is so small that chance could do as well.
        exceptions = min(len(arm) // 50, int(min(arm.sum(), (~arm).sum())) // 20)
        size = int(arm.sum())
        near = (mark for mark in marks if abs(len(mark) - size) <= exceptions)
        if exceptions and any(len(mark) + size - 2 * arm[mark].sum() <= exceptions for mark in near):
            return True
        if np.flatnonzero(arm).tobytes() in spelt:
            chance = chance_of_choosing(size, len(arm))
            is_flag = len(marks) == 2 and np.flatnonzero(~arm).tobytes() in spelt
            if (suspect and chance <= 1 / 20) or (is_flag and chance < 1 / 250) or chance * len(marks) < CHANCE:
                return True
    return False
