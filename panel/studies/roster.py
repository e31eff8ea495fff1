"""What changes a study's population: a new roster, the raters' check or an objection.

Nothing here reads a score. A custodian chooses who leaves or joins, so whatever followed from that person's having a
score would tell them of it, and some tools score only the people whom they flag.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.keys.identity import IdentityKey, keyring
from deidentify.material import catalogue
from deidentify.roster import directory, known_outcomes, raters
from deidentify.roster.directory import CODE_TYPE, Codes, Directory
from deidentify.roster.people import Roster
from deidentify.storage.work import at_commit, working


def load_roster(actor: Actor, key: IdentityKey, roster: Roster) -> Directory:
    with changing_population(actor, key):
        return directory.load_roster(actor, key, roster)


def leave_out_raters(actor: Actor, key: IdentityKey, findings: list[raters.Finding]) -> int:
    with changing_population(actor, key):
        return raters.leave_out(actor, key, findings)


def losses(actor: Actor, key: IdentityKey, roster: Roster) -> list[str]:
    """What would no longer count if this roster were loaded, in sentences."""
    keyring(actor.study)
    before = _population(actor)
    if not len(before):
        return []
    gone = before[~np.isin(before, np.array(directory.codes_of(key, roster.ids), dtype=CODE_TYPE))]
    if not len(gone):
        return []
    found = [f"This file lacks {len(gone):,} of the {len(before):,} people now in the study. They leave later rounds."]
    if len(gone) == len(before):
        found.append("It has none of their IDs, so check that the ID column is the same as last time.")
    for tool in actor.study.tools.filter(scored__gt=0):
        found.append(f"Any scores that {tool.name} gave those people will no longer count.")
    if keyring(actor.study).material_files:
        found.append("Case material about those people will no longer be used.")
    return found


@contextmanager
def changing_population(actor: Actor, key: IdentityKey) -> Iterator[None]:
    with working(actor, Can.HOLD_KEY):
        before = _population(actor)
        yield
        with_scores = actor.study.tools.exclude(scores_loaded_by=None)
        if with_scores.exists() and not np.isin(_population(actor), before).all():
            # Newcomers may have no score because they came later, whatever that meant for the others.
            at_commit(with_scores.update, unscored="")
        known_outcomes.recount(actor.study)
        catalogue.recount(key)


def _population(actor: Actor) -> Codes:
    return directory.population_codes(actor.study) if directory.has_population(actor.study) else np.array([], CODE_TYPE)
