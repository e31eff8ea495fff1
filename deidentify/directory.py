"""The roster with each person's code: loading it, and opening it with the identity key."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blindpanel import audit
from blindpanel.access import Actor, acting
from blindpanel.errors import BadInput, WrongState
from blindpanel.models import Study
from blindpanel.roles import Can
from deidentify import store
from deidentify.identity import CODE_LENGTH, IdentityKey, keyring, put_named
from deidentify.models import Keyring
from deidentify.people import Roster

Codes = NDArray[np.bytes_]
CODE_TYPE = f"S{CODE_LENGTH}"
NO_ROSTER = "This study has no roster yet. A custodian loads it first."


@dataclass(frozen=True, repr=False)
class Directory:
    """People and their codes, index for index. It exists only within a request that has the identity key."""

    codes: list[str]
    roster: Roster

    @cached_property
    def index(self) -> dict[str, int]:
        return {code: person for person, code in enumerate(self.codes)}

    def full_name(self, person: int) -> str:
        return " ".join(column[person] for column in self.roster.names if column[person])

    def as_json(self) -> dict[str, Any]:
        return {"codes": self.codes, **vars(self.roster)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Directory":
        return cls(data["codes"], Roster(data["ids"], data["names"], data["aliases"], data["mentions"]))

    def only(self, people: Sequence[int]) -> "Directory":
        def pick(*columns: list[str]) -> list[list[str]]:
            return [[column[person] for person in people] for column in columns]

        old = self.roster
        codes, ids = pick(self.codes, old.ids)
        return Directory(codes, Roster(ids, pick(*old.names), pick(*old.aliases), pick(*old.mentions)))

    def __add__(self, other: "Directory") -> "Directory":
        def join(mine: list[list[str]], theirs: list[list[str]]) -> list[list[str]]:
            return [
                (a or [""] * len(self.codes)) + (b or [""] * len(other.codes)) for a, b in zip_longest(mine, theirs)
            ]

        a, b = self.roster, other.roster
        roster = Roster(a.ids + b.ids, join(a.names, b.names), join(a.aliases, b.aliases), join(a.mentions, b.mentions))
        return Directory(self.codes + other.codes, roster)


def load_roster(actor: Actor, key: IdentityKey, roster: Roster) -> None:
    """Replace the population. People who have left it stay known to redaction and decoding."""
    actor.require(Can.HOLD_KEY)
    loaded = Directory(key.codes(roster.ids), roster)
    codes = np.sort(np.array(loaded.codes, dtype=CODE_TYPE))
    if (codes[1:] == codes[:-1]).any():
        raise BadInput("Two people on the roster would get the same code. Check that each ID appears once.")
    with acting(actor, Can.HOLD_KEY):
        if keyring(actor.study).people:
            before = everyone(key)
            former = before.only([person for person, code in enumerate(before.codes) if code not in loaded.index])
            put_named(actor.study, "former", former.as_json())
            # A rater who was not on the old roster may be on this one.
            found = {user: code for user, code in rater_codes(actor.study).items() if code}
            store.put_json(actor.study, "raters", found)
        put_named(actor.study, "roster", loaded.as_json())
        store.put(actor.study, "population", codes.tobytes())
        Keyring.objects.filter(study=actor.study).update(people=len(roster))
        audit.record(actor, "roster.loaded", people=len(roster))


def current(key: IdentityKey) -> Directory:
    """The people on the latest roster."""
    stored = key.get_named("roster")
    if stored is None:
        raise WrongState(NO_ROSTER)
    return Directory.from_json(stored)


def everyone(key: IdentityKey) -> Directory:
    """The people on any roster that this study has had."""
    former = key.get_named("former")
    return current(key) + Directory.from_json(former) if former else current(key)


def population_codes(study: Study) -> Codes:
    """The latest roster's codes, sorted."""
    stored = store.get(study, "population")
    if not stored:
        raise WrongState(NO_ROSTER)
    return np.frombuffer(stored, dtype=CODE_TYPE)


def rater_codes(study: Study) -> dict[int, str]:
    """By user ID, each checked rater's own code; empty for one who is not on the roster."""
    return {int(user): code for user, code in (store.get_json(study, "raters") or {}).items()}
