"""Every count by group that a study has published. A new one is shown only if it is safe beside all of them.

Sets are compared by who is in them, so neither a renamed grouping nor another tool or round gets around it.
Beside the totals and all that was shown before, no sum or difference may give:

- a count for 1 to 19 people, such as a department less one of its teams, or a group before and after someone moved;
- a count of 1 to 4 people who were picked, or were not;
- within one list, a remainder of whom none or all were picked;
- anything about the under 20 people in whom two lists or populations differ.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from deidentify.roster.groupings import SMALLEST_CELL, SMALLEST_GROUP
from evaluation.groups.spacing import Members, Spacing


@dataclass(repr=False)
class Ledger:
    # Whom the places in the sets stand for. People are only ever added at the end.
    codes: list[str] = field(default_factory=list)
    # Populations, lists and the like. An admin knows their codes, so two that are nearly the same would give away the
    # groups of the few codes in which they differ.
    selections: Spacing = field(default_factory=lambda: Spacing(SMALLEST_GROUP))
    groups: Spacing = field(default_factory=lambda: Spacing(SMALLEST_GROUP))
    # The selections, and each group's part of them.
    cells: Spacing = field(default_factory=lambda: Spacing(SMALLEST_CELL))
    # By the digest of a table's two selections, the independent groups that it has shown.
    shown: dict[str, list[list[int]]] = field(default_factory=dict)

    def places(self, codes: Sequence[str]) -> list[int]:
        known = {code: place for place, code in enumerate(self.codes)}
        for code in codes:
            if code not in known:
                known[code] = len(self.codes)
                self.codes.append(code)
        return [known[code] for code in codes]

    def admit(self, group: Members, among: Members, picked: Members) -> bool:
        """Whether it can be shown how many of the group are `among` these people, and how many of them were `picked`.

        If so, that is noted.
        """
        group, table = group & among, _digest(among, picked)
        selections = self.selections.adding_all([among, picked])
        groups = selections and self.groups.adding_all([among, group])
        cells = groups and self.cells.adding_all([among, picked, group, group & picked])
        if not (selections and groups and cells):
            return False
        earlier = self.shown.get(table, [])
        rows = np.zeros((len(earlier) + 2, len(among)), dtype=np.float32)
        rows[0], rows[-1] = among, group
        for row, members in enumerate(earlier, 1):
            rows[row, members] = 1
        rank = _rank(rows)
        # Otherwise a subtraction leaves people of whom none was picked, or all, which tells of every group among them.
        if _rank(rows[:, picked]) < rank or _rank(rows[:, among & ~picked]) < rank:
            return False
        if rank == len(rows):
            self.shown[table] = [*earlier, np.flatnonzero(group).tolist()]
        self.selections, self.groups, self.cells = selections, groups, cells
        return True

    def as_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {"codes": self.codes, "shown": self.shown}
        for name in ("selections", "groups", "cells"):
            spacing = getattr(self, name)
            stored[name] = [spacing.fewest, [members.tolist() for members in spacing.sets], spacing.samples]
        return stored

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Ledger":
        def spacing(name: str) -> Spacing:
            fewest, sets, samples = stored[name]
            return Spacing(fewest, [np.array(members, dtype=np.int64) for members in sets], samples)

        return cls(stored["codes"], spacing("selections"), spacing("groups"), spacing("cells"), stored["shown"])


def _rank(rows: Any) -> int:
    # The products are counts of people, which single precision holds exactly.
    return int(np.linalg.matrix_rank((rows @ rows.T).astype(float), hermitian=True))


def _digest(among: Members, picked: Members) -> str:
    return hashlib.sha256(np.flatnonzero(among).tobytes() + b"/" + np.flatnonzero(picked).tobytes()).hexdigest()
