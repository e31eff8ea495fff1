"""Finding the person whom another system's spelling of an ID means."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, reduce
from itertools import count, islice, repeat

import numpy as np
from numpy.typing import NDArray

from blindpanel.tables.cells import Kind, usual_kind
from deidentify.roster.people import Roster, normalise_ids

NOBODY = -1
# In an index: more than one person has this spelling, so it matches none of them.
_SEVERAL = -2

_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]0+)?|(\d{1,3}(?:[,.' ]\d{3})+)")
# Excel's apostrophe, a link, or "Display Name <address>".
_WRAPPED = re.compile(r"'(.+)|(?:mailto|smtp|sip):(.+)|[^<]*<(.+)>")
_NAME_AND_ID = re.compile(r"[^\d(]+ \((\S+)\)")
# To cast doubt on an exact match, another column must clash on so many people, or explain so many more.
_PROOF = 5

Index = dict[str, int]


class Matcher:
    """The closest spelling decides: the ID, then an alias, then a looser form. It must fit exactly one person."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster

    def __len__(self) -> int:
        return len(self._roster)

    def match(self, values: Sequence[str]) -> NDArray[np.int64]:
        """Each value's index in the roster, or -1."""
        keys = normalise_ids(values)
        people = _look_up(self._ids, keys)
        if not any(keys[row] for row in np.flatnonzero(people == NOBODY).tolist()):
            return np.maximum(people, NOBODY)
        by_alias = [_look_up(index, keys) for index in self._aliases]
        people = np.where(people == NOBODY, reduce(_agreed, by_alias, np.full_like(people, NOBODY)), people)
        rows = np.flatnonzero(people == NOBODY).tolist()
        rest = [_unwrapped(keys[row]) for row in rows]
        # "Tam Quill (0042)". In a few rows only, that could be a group and its size.
        if sum(key.endswith(")") for key in rest) * 2 > len(keys):
            rest = [named[1] if (named := _NAME_AND_ID.fullmatch(key)) else key for key in rest]
        domain = _usual_domain(keys) if any("@" in key for key in rest) else ""
        loose = _LooseIndexes(self._ids, self._aliases, set(rest), domain)
        people[rows] = list(map(cache(loose.find), rest))
        return np.maximum(people, NOBODY)

    def is_the_list(self, values: list[str]) -> bool:
        """Whether these are the roster's own IDs, in its order, as when one file holds roster and scores."""
        return values == self._roster.ids

    def contested(self, values: Sequence[str], people: NDArray[np.int64], *, called_ids: bool) -> list[int]:
        """The rows that mean someone else than `people` says, if the values are from another column of the roster.

        Badge numbers can overlap with employee numbers. Such a column is a rival if it explains more people than the
        one that matched, or nearly as many where the file does not call its values IDs.
        """
        if not self._roster.aliases:
            return []
        keys = normalise_ids(values)
        if called_ids and all(map(self._ids.__contains__, keys)):
            return []
        numeric = _is_numeric(keys)
        columns = zip((self._roster.ids, *self._roster.aliases), (self._ids, *self._aliases), strict=True)
        readings = [
            Matcher(Roster(column)).match(keys) if numeric and _is_numeric(column) else _look_up(index, keys)
            for column, index in columns
        ]
        for rival in readings:
            rows = np.flatnonzero((rival >= 0) & (people >= 0) & (rival != people))
            if used := [_headcount(other) for other in readings if np.any(other[rows] == people[rows])]:
                close = _headcount(rival) > min(used) * (1 if called_ids else 0.9)
                if (close and _headcount(rival[rows]) >= _PROOF) or _headcount(rival) >= min(used) + _PROOF:
                    return [int(row) for row in rows]
        return []

    @cached_property
    def _ids(self) -> Index:
        return _column_index(self._roster.ids)

    @cached_property
    def _aliases(self) -> list[Index]:
        return [_column_index(column) for column in self._roster.aliases]


class _LooseIndexes:
    """Other spellings, for the keys that match none exactly. Each index is built when needed, for those keys alone."""

    def __init__(self, ids: Index, aliases: list[Index], keys: set[str], usual_domain: str) -> None:
        self._ids = ids
        self._aliases = aliases
        self._wanted = keys | {key.rpartition("\\")[2] for key in keys} | set(map(_number, keys))
        self._usual_domain = usual_domain

    def find(self, key: str) -> int:
        if (person := self._exactly(key)) != NOBODY or not key:
            return person
        if digits := _number(key):
            return self._numbers.get(digits, NOBODY)
        if "@" in key:
            user, _, domain = key.rpartition("@")
            person = self._exactly(user)
            # An outside address is not the employee whose user name it happens to begin with.
            ours = person != NOBODY and (domain == self._usual_domain or domain in self._domains)
            return _one([self._listed.get(key, NOBODY), person if ours else NOBODY])
        if "\\" in key:
            user = key.rpartition("\\")[2]
            return _one([self._exactly(user), self._mail_users.get(user, NOBODY)])
        return _one(index.get(key, NOBODY) for index in (self._mail_users, self._domain_users, self._listed))

    def _exactly(self, key: str) -> int:
        return self._ids[key] if key in self._ids else _one(index.get(key, NOBODY) for index in self._aliases)

    def _spellings(self, mark: str = "") -> Iterator[tuple[str, int]]:
        """Each ID and alias that holds `mark`, with its person."""
        for index in (self._ids, *self._aliases):
            if mark in "".join(index):
                yield from (item for item in index.items() if mark in item[0])

    def _index(self, pairs: Iterable[tuple[str, int]]) -> Index:
        return _index(pair for pair in pairs if pair[0] in self._wanted)

    @cached_property
    def _numbers(self) -> Index:
        return self._index((_number(key), person) for key, person in self._spellings() if key[0].isdigit())

    @cached_property
    def _mail_users(self) -> Index:
        return self._index((key.rpartition("@")[0], person) for key, person in self._spellings("@"))

    @cached_property
    def _domain_users(self) -> Index:
        return self._index((key.rpartition("\\")[2], person) for key, person in self._spellings("\\"))

    @cached_property
    def _listed(self) -> Index:
        """The parts of cells that hold several aliases."""
        lists = self._spellings(";")
        return self._index((_unwrapped(part.strip()), person) for key, person in lists for part in key.split(";"))

    @cached_property
    def _domains(self) -> set[str]:
        return {key.rpartition("@")[2] for key, _ in self._spellings("@")}


def _unwrapped(key: str) -> str:
    return next(filter(None, wrapped.groups())) if (wrapped := _WRAPPED.fullmatch(key)) else key


def _headcount(people: NDArray[np.int64]) -> int:
    return int(np.count_nonzero(np.bincount(people[people >= 0])))


def _is_numeric(cells: Sequence[str]) -> bool:
    return usual_kind(islice(filter(None, cells), 200)) == Kind.NUMBER


def _agreed(one: NDArray[np.int64], other: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.where(other == NOBODY, one, np.where((one == NOBODY) | (one == other), other, _SEVERAL))


def _number(key: str) -> str:
    """A whole number's digits as a spreadsheet leaves them, or ""."""
    if key.isdigit():
        return key.lstrip("0") or "0"
    found = _WHOLE_NUMBER.fullmatch(key)
    return _number(found[1] or re.sub(r"\D", "", key)) if found else ""


def _usual_domain(keys: list[str]) -> str:
    """The domain that most values share, if any: sign-in names often have another than the roster's addresses."""
    domains = Counter(key.rpartition("@")[2] for key in keys if "@" in key)
    return next((domain for domain, uses in domains.items() if uses * 2 > len(keys)), "")


def _column_index(cells: list[str]) -> Index:
    keys = normalise_ids(cells)
    index = dict(zip(keys, count()))
    index.pop("", None)
    return index if len(index) + keys.count("") == len(keys) else _index(zip(keys, count()))


def _index(pairs: Iterable[tuple[str, int]]) -> Index:
    index: Index = {}
    for key, person in pairs:
        if key and index.setdefault(key, person) != person:
            index[key] = _SEVERAL
    return index


def _look_up(index: Index, keys: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(index.get, keys, repeat(NOBODY)), dtype=np.int64, count=len(keys))


def _one(people: Iterable[int]) -> int:
    found = set(people) - {NOBODY}
    return _SEVERAL if len(found) > 1 else next(iter(found), NOBODY)
