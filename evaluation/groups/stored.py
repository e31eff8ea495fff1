"""Making a closed round's tables by group, which takes the identity key, and reading them, which does not."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from blindpanel.errors import WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.intake.groupings import naming_someone
from deidentify.keys.identity import NAMED, IdentityKey, put_named
from deidentify.roster import directory, groupings
from deidentify.storage import store
from deidentify.storage.work import at_commit, working
from evaluation.groups.compute import Picks, count_tests, tabulate, top_share
from evaluation.groups.ledger import Ledger
from evaluation.groups.result import GroupTables, ToolGroups
from evaluation.groups.spacing import Members
from evaluation.results.case_rows import case_rows
from evaluation.shapes.json import as_json, from_json
from panel.models import Round
from panel.rounds import closed, documents, lifecycle
from panel.studies.groups import TABULATED, missing_groupings, rounds_without_tables, tabulated_groupings

_TABLES, _TESTS = "groups/tables", "groups/tests"


def group_tables(actor: Actor, round: Round) -> GroupTables:
    closed.require_closed(actor, round, Can.SEE_REPORT)
    if not round.protocol.draws_people:
        raise WrongState(f"{round} rated written scenarios, which belong to no groups.")
    return _stored(round)


def tables_for(actor: Actor, round: Round) -> GroupTables | None:
    """None unless the round has tables that the actor may see."""
    return group_tables(actor, round) if actor.can(Can.SEE_REPORT) and tabulated_groupings(round) else None


def make_tables(actor: Actor, key: IdentityKey) -> list[int]:
    """For each closed round that lacks any. The custodian gets only the rounds' numbers, and sees no result."""
    actor.require(Can.HOLD_KEY)
    waiting = rounds_without_tables(actor.study)
    for round in waiting:
        _make(actor, key, round)
    return [round.number for round in waiting]


def _stored(round: Round) -> GroupTables:
    stored = store.get_json(round.study, round.stored(_TABLES))
    return from_json(GroupTables, stored) if stored else GroupTables(round.counts["population"], {})


def _make(actor: Actor, key: IdentityKey, round: Round) -> None:
    study = actor.study
    before = _basis(round)
    wanted, stored = missing_groupings(round), key.get_named(groupings.LEDGER)
    ledger = Ledger.from_json(stored) if stored else Ledger()
    people = _People(ledger, documents.frozen_population(round).codes)
    groups = _groups(key, people, wanted)
    tests = store.get_json(study, round.stored(_TESTS)) or 0
    # Outside the lock, so that raters of another round do not wait for it.
    tools = tabulate(ledger, people.everyone, groups, _picks(actor, round, people), earlier_tests=tests)

    with working(actor, Can.HOLD_KEY):
        if _basis(round) != before:
            raise WrongState("The groupings or their tables were changed meanwhile. Please try again.")
        earlier = _stored(round)
        for tool, made in tools.items():
            rows = earlier.tools[tool].groups if tool in earlier.tools else {}
            rows |= {name: made.groups.get(name, {}) for name in wanted}
            earlier.tools[tool] = ToolGroups(made.listed, made.top, rows)
        store.put_json(study, round.stored(_TABLES), as_json(earlier))
        store.put_json(study, round.stored(_TESTS), tests + count_tests(groups, people.everyone))
        store.put_json(study, round.stored(TABULATED), tabulated_groupings(round) + wanted)
        put_named(study, groupings.LEDGER, ledger.as_json())
        at_commit(lifecycle.record, actor, round, "round.groups_tabulated", groupings=len(wanted))


def _basis(round: Round) -> list[bytes]:
    return [store.get(round.study, NAMED + name) for name in (groupings.LEDGER, groupings.GROUPINGS)]


class _People:
    """A round's population, among all the people whom the ledger knows."""

    def __init__(self, ledger: Ledger, codes: list[str]) -> None:
        self.codes = codes
        self._places = dict(zip(codes, ledger.places(codes), strict=True))
        self._size = len(ledger.codes)
        self.everyone = self.members(codes)

    def members(self, codes: Collection[str]) -> Members:
        members = np.zeros(self._size, dtype=bool)
        members[[self._places[code] for code in codes]] = True
        return members


def _groups(key: IdentityKey, people: _People, wanted: list[str]) -> dict[tuple[str, str], Members]:
    """Those that are large enough to be named, in alphabetical order."""
    loaded, large = groupings.groupings(key), {}
    for grouping in wanted:
        by_group: dict[str, list[str]] = {}
        for code in people.codes:
            if group := loaded[grouping].get(code):
                by_group.setdefault(group, []).append(code)
        for group in sorted(by_group, key=str.casefold):
            if len(by_group[group]) >= groupings.SMALLEST_GROUP:
                large[grouping, group] = people.members(by_group[group])

    named = naming_someone([group for _, group in large], directory.everyone(key).roster)
    numbers: Counter[str] = Counter()
    groups = {}
    for (grouping, group), members in large.items():
        if group in named:
            numbers[grouping] += 1
            group = f"[named after a person, {numbers[grouping]}]"
        groups[grouping, group] = members
    return groups


def _picks(actor: Actor, round: Round, people: _People) -> dict[str, Picks]:
    record, population = closed.record_for_totals(actor, round), documents.frozen_population(round)
    settled = [row for row in case_rows(record) if row.verdict is not None and not row.unsettled]
    picks = {}
    for tool, listed in record.draw.flagged.items():
        top = top_share(population.scores[tool], np.isin(people.codes, listed))
        # Where only a chosen part of the list was judged, its verdicts say nothing of the whole.
        all_drawn = set(listed) <= set(record.draw.codes.values())
        judged = [row for row in settled if tool in row.ranks] if all_drawn else []
        picks[tool] = Picks(
            listed=people.members(listed),
            top=people.members([people.codes[person] for person in np.flatnonzero(top)]),
            judged=people.members([row.code for row in judged]),
            hits=people.members([row.code for row in judged if row.verdict]),
        )
    return picks
