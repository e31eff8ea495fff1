"""The roster with each person's code: loading it, and opening it with the identity key."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blindpanel import audit
from blindpanel.errors import BadInput, WrongState
from blindpanel.models import Study
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.keys.identity import CODE_LENGTH, IdentityKey, keyring, put_named
from deidentify.models import Keyring
from deidentify.roster import objectors
from deidentify.roster.people import Roster, normalise_id
from deidentify.storage import store
from deidentify.storage.work import at_commit, working

Codes = NDArray[np.bytes_]
CODE_TYPE = f"S{CODE_LENGTH}"
# By `rater_number`, the raters whom a custodian has looked for on the latest roster.
CHECKED_RATERS = "raters/checked"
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
        """The cells of the name columns, but for one that another holds, as a full name holds the given name."""
        cells = list(dict.fromkeys(column[person] for column in self.roster.names if column[person]))
        words = [set(cell.replace(",", " ").split()) for cell in cells]
        return " ".join(cell for cell, own in zip(cells, words, strict=True) if not any(own < other for other in words))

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

    def without(self, codes: Container[str]) -> "Directory":
        return self.only([person for person, code in enumerate(self.codes) if code not in codes])

    def __add__(self, other: "Directory") -> "Directory":
        if not other.codes:
            return self

        def join(mine: list[list[str]], theirs: list[list[str]]) -> list[list[str]]:
            return [
                (a or [""] * len(self.codes)) + (b or [""] * len(other.codes)) for a, b in zip_longest(mine, theirs)
            ]

        a, b = self.roster, other.roster
        roster = Roster(a.ids + b.ids, join(a.names, b.names), join(a.aliases, b.aliases), join(a.mentions, b.mentions))
        return Directory(self.codes + other.codes, roster)


NOBODY = Directory([], Roster([]))


def codes_of(key: IdentityKey, personal_ids: Sequence[str]) -> list[str]:
    """Whoever had a code before the identity key was replaced keeps it, since results rest on it."""
    codes = key.codes(personal_ids)
    if earlier := key.earlier_codes(personal_ids):
        given = objectors.codes(key.study).union(everyone(key).codes if keyring(key.study).people else ())
        for old_codes in earlier:
            codes = [old if old in given else code for old, code in zip(old_codes, codes, strict=True)]
    return codes


def load_roster(actor: Actor, key: IdentityKey, roster: Roster) -> Directory:
    """Replace the population, and return the roster with its codes. Leavers stay known to redaction and decoding."""
    actor.require(Can.HOLD_KEY)
    loaded = Directory(codes_of(key, roster.ids), roster)
    codes = set(loaded.codes)
    if len(codes) < len(roster):
        raise BadInput("Two people on the roster would get the same code. Check that each ID appears once.")
    with working(actor, Can.HOLD_KEY):
        known = everyone(key) if keyring(actor.study).people else NOBODY
        _follow_objectors(actor.study, known, loaded)
        keep_population(key, loaded, known.without(codes))
        # A rater who was not on the old roster may be on this one.
        store.put_json(actor.study, CHECKED_RATERS, list(rater_codes(key)))
        at_commit(Keyring.objects.filter(study=actor.study).update, people=len(roster))
        at_commit(audit.record, actor, "roster.loaded", people=len(roster))
    return loaded


def keep_population(key: IdentityKey, listed: Directory, others: Directory) -> None:
    """Store the listed people as the population, but for raters and objectors. Part of `working`."""
    objected = objectors.codes(key.study)
    left_out = {*rater_codes(key).values(), *objected}.intersection(listed.codes)
    store.put_json(key.study, objectors.LISTED, len(left_out & objected))
    if left_out:
        listed, others = listed.without(left_out), others + listed.only(sorted(listed.index[code] for code in left_out))
    if objected:
        others = _without_mentions(others, objected, listed)
    put_named(key.study, "listed-raters", sorted(left_out))
    put_named(key.study, "roster", listed.as_json())
    put_named(key.study, "others", others.as_json())
    codes = np.array(listed.codes, dtype=CODE_TYPE)
    store.put(key.study, "population", codes[code_order(codes)].tobytes())


def code_order(codes: Codes) -> NDArray[np.intp]:
    """`np.argsort`, three times as quick: the first eight bytes sort as numbers, and leave little to put right."""
    nearly = np.argsort(codes.astype("S8").view(">u8"))
    return nearly[np.argsort(codes[nearly], kind="stable")]


def _follow_objectors(study: Study, known: Directory, loaded: Directory) -> None:
    """A new roster may know an objector by another ID. Their e-mail address then tells who they are."""
    if not (objected := objectors.codes(study)):
        return
    before, now = _by_address(known), _by_address(loaded)
    renamed = {code for address, code in now.items() if before.get(address) in objected and code not in known.index}
    objectors.keep(study, objected | renamed)


def _by_address(people: Directory) -> dict[str, str]:
    """The code for each e-mail address that only one of these people has."""
    pairs = set()
    for column in (people.roster.ids, *people.roster.aliases):
        pairs |= {(normalise_id(cell), code) for cell, code in zip(column, people.codes, strict=True) if "@" in cell}
    holders = Counter(address for address, _ in pairs)
    return {address: code for address, code in pairs if holders[address] == 1}


def _without_mentions(people: Directory, codes: Container[str], rest: Directory) -> Directory:
    """Forget these people's supervisors and the like, unless redaction would then no longer know such a name."""
    known: set[str] = set()
    for roster in (rest.roster, people.without(codes).roster):
        known.update(*roster.names, *roster.mentions)
    mentions = []
    for column in people.roster.mentions:
        rows = zip(people.codes, column, strict=True)
        mentions.append(["" if code in codes and cell in known else cell for code, cell in rows])
    return Directory(people.codes, replace(people.roster, mentions=mentions))


def current(key: IdentityKey) -> Directory:
    """The population: the people on the latest roster, but for raters and objectors."""
    stored = key.get_named("roster")
    if stored is None:
        raise WrongState(NO_ROSTER)
    return Directory.from_json(stored)


def others(key: IdentityKey) -> Directory:
    """The raters, the objectors, and the people of earlier rosters."""
    return Directory.from_json(key.get_named("others"))


def latest_roster(key: IdentityKey) -> tuple[Directory, Directory]:
    """The people on the latest roster, raters and objectors included, and those who are only on earlier ones."""
    population, rest = current(key), others(key)
    raters = key.get_named("listed-raters")
    if raters is None:
        # Version 0.1.0 kept only their number. It left them last among the others.
        count = keyring(key.study).people - len(population.codes)
        known = set(rater_codes(key).values())
        raters = [code for code in reversed(rest.codes) if code in known][:count]
    return population + rest.only([rest.index[code] for code in raters]), rest.without(set(raters))


def everyone(key: IdentityKey) -> Directory:
    """The people on any roster that this study has had, the population first."""
    return current(key) + others(key)


def all_but_objectors(key: IdentityKey) -> Directory:
    """Those about whom records may be loaded."""
    objected = objectors.codes(key.study)
    return everyone(key).without(objected) if objected else everyone(key)


def only_objectors(key: IdentityKey) -> Directory:
    """No file is matched with them, but their names must still stay out of whatever rests without the identity key."""
    if not (objected := objectors.codes(key.study)):
        return NOBODY
    people = everyone(key)
    return people.only([person for person, code in enumerate(people.codes) if code in objected])


def has_population(study: Study) -> bool:
    return store.has(study, "population")


def population_codes(study: Study) -> Codes:
    """Sorted."""
    if not has_population(study):
        raise WrongState(NO_ROSTER)
    return np.frombuffer(store.get(study, "population"), dtype=CODE_TYPE)


def rater_codes(key: IdentityKey) -> dict[int, str]:
    """By `rater_number`, the code of each rater who was found on a roster. Raters have names, so it is an identity."""
    return {int(user): code for user, code in (key.get_named("raters") or {}).items()}
