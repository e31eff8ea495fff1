"""Each group's rate against the rest, with whatever the ledger refuses left out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from deidentify.roster.groupings import SMALLEST_CELL, SMALLEST_GROUP
from evaluation.groups.ledger import Ledger
from evaluation.groups.result import Comparison, Difference, Group, ToolGroups
from evaluation.groups.spacing import Members

TOP_SHARE = 0.05
LEVEL = 0.05
# With fewer verdicts than this on either side, even a large difference in precision is mostly missed.
FEWEST_JUDGED = 70
# Of one grouping in one table. It bounds the work, and the clearest differences come first.
MOST_SHOWN = 25

# By grouping and group.
Groups = Mapping[tuple[str, str], Members]


@dataclass(frozen=True, repr=False)
class Picks:
    """What one tool and the panel picked."""

    listed: Members
    top: Members
    # Those on the list with a settled verdict, and those of them who are of interest.
    judged: Members
    hits: Members


@dataclass(frozen=True)
class _Counts:
    flagged: int
    people: int
    rest_flagged: int
    rest: int

    @property
    def higher(self) -> bool:
        return self.flagged * self.rest > self.rest_flagged * self.people

    def p(self, tests: int) -> float:
        """Bonferroni's adjustment. Holm's would draw on the other groups' counts, hidden ones included."""
        return min(1.0, max(tests, 1) * self._unadjusted_p)

    @cached_property
    def _unadjusted_p(self) -> float:
        from scipy.stats import fisher_exact

        table = [[self.flagged, self.people - self.flagged], [self.rest_flagged, self.rest - self.rest_flagged]]
        return float(fisher_exact(table).pvalue)


def top_share(scores: NDArray[np.float64], listed: Members) -> Members:
    """Ties go to those on the list, then by code, which is as good as a lot. The unscored are never among them."""
    order = np.lexsort((~listed, -scores))
    top = np.zeros(len(scores), dtype=bool)
    top[order[: math.ceil(TOP_SHARE * len(scores))]] = True
    return top & (scores > -np.inf)


def tabulate(
    ledger: Ledger, everyone: Members, groups: Groups, tools: Mapping[str, Picks], *, earlier_tests: int = 0
) -> dict[str, ToolGroups]:
    """`groups` have 20 people or more. Every tool's list comes before any top 5%, since the first table hides least."""
    tests = earlier_tests + count_tests(groups, everyone)
    on_list = {tool: _compare(ledger, groups, everyone, picks.listed, tests) for tool, picks in tools.items()}
    top = {tool: _compare(ledger, groups, everyone, picks.top, tests) for tool, picks in tools.items()}
    found = {}
    for tool, picks in tools.items():
        enough = {}
        for name, members in groups.items():
            fewest = min((members & picks.judged).sum(), (~members & picks.judged).sum())
            if fewest >= FEWEST_JUDGED and on_list[tool][name].people:
                enough[name] = members
        precision = _compare(ledger, enough, picks.judged, picks.hits, count_tests(enough, picks.judged))
        rows: dict[str, dict[str, Group]] = {}
        for name in groups:
            shown = precision[name] if name in precision and precision[name].people else None
            rows.setdefault(name[0], {})[name[1]] = Group(on_list[tool][name], top[tool][name], shown)
        found[tool] = ToolGroups(int(picks.listed.sum()), int(picks.top.sum()), rows)
    return found


def count_tests(groups: Groups, among: Members) -> int:
    """One for each group. Two that make up everyone are one comparison, and a group of everyone is none."""
    sizes: dict[str, list[int]] = {}
    for (grouping, _), members in groups.items():
        sizes.setdefault(grouping, []).append(int((members & among).sum()))
    return sum(len(each) - 1 if len(each) <= 2 and sum(each) == among.sum() else len(each) for each in sizes.values())


def _compare(
    ledger: Ledger, groups: Groups, among: Members, picked: Members, tests: int
) -> dict[tuple[str, str], Comparison]:
    counts = {}
    for name, members in groups.items():
        flagged, people = int((members & picked).sum()), int((members & among).sum())
        counts[name] = _Counts(flagged, people, int(picked.sum()) - flagged, int(among.sum()) - people)
    p = {name: each.p(1) for name, each in counts.items()}

    found, shown = {}, dict.fromkeys((grouping for grouping, _ in groups), 0)

    def order(name: tuple[str, str]) -> tuple[bool, bool, int, float]:
        """Of two figures that cannot both be shown, a difference goes first, then the file's earlier column."""
        differs = p[name] * tests <= LEVEL
        return not differs, not (differs and counts[name].higher), list(shown).index(name[0]), p[name]

    for name in sorted(groups, key=order):
        each = counts[name]
        large = min(each.flagged, each.rest_flagged) >= SMALLEST_CELL and shown[name[0]] < MOST_SHOWN
        if large and ledger.admit(groups[name], among, picked):
            shown[name[0]] += 1
            found[name] = _comparison(each, tests)
        else:
            found[name] = Comparison(_direction(each, tests))
    return found


def _comparison(counts: _Counts, tests: int) -> Comparison:
    from evaluation.metrics.proportions import DEFAULT

    p, difference = counts.p(tests), Difference.TOO_FEW
    if p <= LEVEL:
        difference = Difference.MORE if counts.higher else Difference.LESS
    rate, rest_rate = DEFAULT.rate(counts.flagged, counts.people), DEFAULT.rate(counts.rest_flagged, counts.rest)
    ratio = DEFAULT.ratio(counts.flagged, counts.people, counts.rest_flagged, counts.rest, if_no_hits="none picked")
    return Comparison(difference, counts.people, counts.flagged, p, rate, rest_rate, ratio)


def _direction(counts: _Counts, tests: int) -> Difference:
    """For hidden counts, so that a tool which picks only one group is still found out.

    The count of the side with the lower rate is first raised to the top of its band (0 to 4, 5 to 9 and so on). So the
    answer is the same throughout a band, and tells no count in it from another.
    """
    if counts.rest < SMALLEST_GROUP:
        return Difference.HIDDEN
    lower = counts.rest_flagged if counts.higher else counts.flagged
    moved = SMALLEST_CELL - 1 - lower % SMALLEST_CELL
    if counts.higher:
        moved = -moved
    coarse = _Counts(counts.flagged + moved, counts.people, counts.rest_flagged - moved, counts.rest)
    possible = 0 <= coarse.flagged <= coarse.people and 0 <= coarse.rest_flagged <= coarse.rest
    if not possible or coarse.higher != counts.higher or coarse.p(tests) > LEVEL:
        return Difference.HIDDEN
    return Difference.MORE if counts.higher else Difference.LESS
