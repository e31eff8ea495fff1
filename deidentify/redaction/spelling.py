"""Finds names inside a run of letters: glued, inflected or misspelt."""

from collections.abc import Iterator

from deidentify.redaction.directory import NOBODY, Directory, People
from deidentify.redaction.words import FILE_WORDS, ORDINARY

_LONGEST_NAME = 24
_LONGEST_RUN = 64


def glued_name(word: str, directory: Directory) -> tuple[int, int, People, bool] | None:
    """Where a name stands in `word`, whose it is, and whether it is whole: "adaokoro", "aokoro", "okoronotes"."""
    if not 4 <= len(word) <= _LONGEST_RUN or word in ORDINARY:
        return None
    if people := _spelt_by_one_person(word, directory):
        return 0, len(word), people, True
    for start, end in _longest_first(len(word)):
        part = word[start:end]
        if not directory.is_name(part):
            continue
        head, tail = word[:start], word[end:]
        people = directory.named(part)
        if part in ORDINARY:
            continue
        if len(part) >= 4 and all(not rest or rest in FILE_WORDS for rest in (head, tail)):
            return start, end, people, False
        if len(part) >= 4 and not head and tail == "s":
            return 0, len(word), people, False
        initials = head or tail
        if len(part) >= 4 + len(initials) and len(initials) <= 2 and not (head and tail):
            if fitting := with_initials(people, initials, directory):
                return 0, len(word), fitting, False
        if len(part) >= 8 or (len(part) >= 6 and not tail and len(head) == 1):
            return 0, len(word), people, False
    return None


def with_initials(people: People, initials: str, directory: Directory) -> People:
    if len(people) > 50:
        # Among so many namesakes somebody has them.
        return people
    return frozenset(p for p in people if set(initials) <= {part[0] for part in directory.parts_of(p)})


def inflected_name(word: str, directory: Directory) -> People:
    """Russian and Greek names change their endings; Arabic and Hebrew join a preposition to the front."""
    stems = [word[:-cut] + ending for cut in (1, 2, 3) for ending in ("", "a", "ya", "y", "s", "os")]
    stems += [word + "s", word[1:], word[2:]]
    return next(filter(None, (directory.named(stem) for stem in stems if len(stem) >= 4)), NOBODY)


def is_misspelling(word: str, name: str) -> bool:
    """One letter added, dropped or changed, or two swapped, after the first."""
    if abs(len(word) - len(name)) > 1 or word[0] != name[0]:
        return False
    same = next((i for i, (a, b) in enumerate(zip(word, name, strict=False)) if a != b), min(len(word), len(name)))
    word, name = word[same:], name[same:]
    return word[1:] in (name, name[1:]) or word == name[1:] or word == name[1::-1] + name[2:]


def _longest_first(length: int) -> Iterator[tuple[int, int]]:
    for width in range(min(length - 1, _LONGEST_NAME), 3, -1):
        for start in range(length - width + 1):
            yield start, start + width


def _spelt_by_one_person(word: str, directory: Directory, among: People | None = None, used: str = "") -> People:
    for cut in range(2, min(len(word), _LONGEST_NAME) + 1):
        part, rest = word[:cut], word[cut:]
        if part == used or not directory.is_name(part):
            continue
        people = directory.named(part) if among is None else among & directory.named(part)
        if people and among is not None and rest in ("", "s", *FILE_WORDS):
            return people
        if people and (people := _spelt_by_one_person(rest, directory, people, part)):
            return people
    return NOBODY
