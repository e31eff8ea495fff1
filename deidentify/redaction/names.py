"""Finds the roster's names, and joins the neighbouring parts of one person's name into one mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from deidentify.redaction.context import is_technical, stands_for_person
from deidentify.redaction.directory import NOBODY, Directory, Find, People
from deidentify.redaction.folding import HUMP, UNSPACED, Folded, is_latin, with_umlauts_spelt_out
from deidentify.redaction.spelling import glued_name, inflected_name, is_misspelling, with_initials
from deidentify.redaction.words import FUNCTION_WORDS, HONORIFICS, NICKNAMES, ORDINARY, PARTICLES, TITLES

_RUN = re.compile(r"[A-Za-z]+")
_SPLIT_BY_APOSTROPHE = re.compile(r"\b[A-Za-z]+'(?!(?:ll|re|ve)\b)[A-Za-z]{2,}")
_TITLE = "|".join(sorted(TITLES))
_PARTICLE = "|".join(sorted(PARTICLES))
# What may stand between two parts of one name: punctuation, and an initial or middle name that the roster lacks.
_GAP = re.compile(r"[\s._+'\"(),-]{0,4}(?:(?:[A-Z][a-z]*|[a-z])[\s._\")'-]{1,3})?")
_INITIALS_BEFORE = re.compile(r"(?<![A-Za-z0-9'])(?:(?:[A-Za-z]\. ?){1,3}|[A-Z]{1,2} |[A-Za-z][_'-]|[b-hj-z] )$")
_INITIALS_AFTER = re.compile(r"(?:,? (?:[A-Z]\.){2,3}|,? [A-Z]|[._][A-Za-z])(?![A-Za-z0-9'&:-])")
_PARTICLES_BEFORE = re.compile(rf"(?<![A-Za-z])(?:(?:{_PARTICLE})[ '-]|d')+$", re.I)
_TITLE_BEFORE = re.compile(rf"(?<![A-Za-z])(?:{_TITLE})\.? $", re.I)
_TITLED_STRANGER = re.compile(
    r"\b(?:Mrs?|Ms|Mx|Miss|Dr|Prof)\.? (?:[A-Z]\. ?)*[A-Z][A-Za-z'-]*[a-z](?<!'s)(?: [A-Z][a-z]+)?"
)
_BARRELLED = re.compile(r"-[A-Z][a-z]+")
_APART = re.compile(r"(?<![^\s(\"_/\\])[A-Za-z]+(?![\d-])")
_CAPITALISED_BEFORE = re.compile(r"(?<=[a-z,] )([A-Z][a-z]{2,}) $")
_CAPITALISED_AFTER = re.compile(r" ([A-Z][a-z]{2,})\b")
_LONGEST_UNSPACED = 20


@dataclass(frozen=True, repr=False)
class _Word:
    start: int
    end: int
    spelling: str
    people: People
    # Also an ordinary word, or a guess, so it needs support.
    doubtful: bool = False
    # Counts only beside another part of the name.
    guess: bool = False
    whole: bool = False


class NameFinder:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._glued = lru_cache(maxsize=65536)(lambda word, technical: glued_name(word, directory, technical))
        self._parts_of = lru_cache(maxsize=256)(directory.parts_of)

    def find(self, folded: Folded, subject: int | None, field: str) -> Iterator[Find]:
        text = folded.plain
        words = self._all_words(folded, subject)
        for group, people in _groups(text, [words[start] for start in sorted(words)]):
            sure = not all(word.doubtful for word in group)
            start = _extended(_PARTICLES_BEFORE, text, group[0].start)
            start, end, fitting = self._with_initials(text, start, group[-1].end, people, sure)
            initialled = bool(fitting) and (" " not in text[start:end] or text[group[0].start].isupper())
            if not (sure or _is_supported(text, group, initialled, subject in people, field)):
                continue
            start = _extended(_TITLE_BEFORE, text, start)
            if (barrel := _BARRELLED.match(text, end)) and barrel[0][1:].lower() not in ORDINARY:
                end = barrel.end()
            several = len(group) > 1 and (sure or text[start:end].istitle())
            yield Find(start, end, people=fitting or people, unmistakable=several or group[0].whole)
            if len(group) == 1 and sure:
                yield from _rest_of_name(text, start, end, words)
        for match in _TITLED_STRANGER.finditer(text):
            yield Find(*match.span())

    def _all_words(self, folded: Folded, subject: int | None) -> dict[int, _Word]:
        """Every word that could be a name, by where it starts."""
        text = folded.plain
        found = [word for run in _RUN.finditer(text) for word in self._words(folded, *run.span(), subject)]
        words = {word.start: word for word in (*found, *self._unspaced_words(text))}
        for match in _SPLIT_BY_APOSTROPHE.finditer(text):
            if (joined := match[0].replace("'", "").lower()) not in ORDINARY and self._directory.is_name(joined):
                for start in range(*match.span()):
                    words.pop(start, None)
                words[match.start()] = _Word(*match.span(), joined, self._directory.named(joined))
        return words

    def _words(self, folded: Folded, start: int, end: int, subject: int | None) -> Iterator[_Word]:
        written = folded.plain[start:end]
        word = written.lower()
        named = self._directory.named
        if len(word) < 2:
            return
        if folded.plain is not folded.original and not (source := folded.written(start, end)).isascii():
            people = named(word) or named(with_umlauts_spelt_out(source))
            if not people and not is_latin(source) and not source.islower():
                people = inflected_name(word, self._directory)
            if people and (word not in ORDINARY or not is_latin(source)):
                yield _Word(start, end, word, people)
                return
        if self._directory.is_name(word):
            fragment = len(word) < 3 and (written.isupper() or not _APART.match(folded.plain, start))
            yield _Word(start, end, word, named(word), doubtful=word in ORDINARY or fragment)
        elif word in ORDINARY and (people := self._directory.holding(word)):
            yield _Word(start, end, word, people, doubtful=True)
        elif people := NOBODY.union(*map(named, NICKNAMES.get(word, ()))):
            yield _Word(start, end, word, people, doubtful=word in ORDINARY, guess=not written.istitle())
        elif len(humps := self._humps(folded.plain, start, end)) > 1 and (
            inner := [found for hump in humps for found in self._words(folded, *hump, subject)]
        ):
            yield from inner
        elif glued := self._glued(word, is_technical(folded.plain, start, end)):
            yield _Word(start + glued.start, start + glued.end, word, glued.people, whole=glued.whole)
        elif subject is not None and len(word) >= 5 and word not in ORDINARY:
            names = [part for part in self._parts_of(subject) if len(part) >= 5 and part not in ORDINARY]
            if any(is_misspelling(word, name) for name in names):
                unsure = written.islower() and len(word) < 8
                yield _Word(start, end, word, frozenset({subject}), doubtful=unsure, guess=True)

    def _humps(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        """The words of a CamelCase run, with a name such as McAllister kept whole."""
        spans: list[tuple[int, int]] = []
        for hump in HUMP.finditer(text, start, end):
            joins = spans and self._directory.is_name(text[spans[-1][0] : hump.end()].lower())
            spans.append((spans.pop()[0] if joins else hump.start(), hump.end()))
        return spans

    def _unspaced_words(self, text: str) -> Iterator[_Word]:
        for run in UNSPACED.finditer(text):
            start = run.start()
            while start < run.end():
                ends = range(min(run.end(), start + _LONGEST_UNSPACED), start, -1)
                end = next((end for end in ends if self._directory.is_name(text[start:end])), start + 1)
                part = text[start:end]
                if people := self._directory.named(part):
                    unsure = len(part) == 1 and len(run[0]) > 1 and not text.startswith(HONORIFICS, end)
                    whole = len(part) > 1 and any(part == self._full_unspaced_name(person) for person in people)
                    yield _Word(start, end, part, people, doubtful=unsure, guess=True, whole=whole)
                start = end

    def _full_unspaced_name(self, person: int) -> str:
        parts = [part for part in self._parts_of(person) if not part.isascii()]
        longest = max(parts, key=len)
        return longest if all(part in longest for part in parts) else ""

    def _with_initials(self, text: str, start: int, end: int, people: People, sure: bool) -> tuple[int, int, People]:
        """The mention with the initials beside it, and the people whom those fit."""
        for match in (_INITIALS_BEFORE.search(text, max(0, start - 9), start), _INITIALS_AFTER.match(text, end)):
            if not match or match[0].strip(", ") == "I" or (match[0] == "A " and not sure):
                continue
            initials = "".join(filter(str.isalpha, match[0])).lower()
            fitting = with_initials(people, initials, self._directory)
            if fitting or (sure and match.end() == start and "." in match[0] and match[0].isupper()):
                return min(start, match.start()), max(end, match.end()), fitting
        if start and text[start - 1].isupper() and not text[start - 2 : start - 1].isupper():
            return start - 1, end, with_initials(people, text[start - 1].lower(), self._directory)
        return start, end, NOBODY


def _is_supported(text: str, group: list[_Word], initialled: bool, is_subject: bool, field: str) -> bool:
    """Whether doubtful words are a name here: by each other, by a fitting initial or by the words around them."""
    if all(word.spelling in FUNCTION_WORDS for word in group):
        if len(group) > 1 and text[group[0].start : group[-1].end].istitle():
            return True
    elif len(group) > 1 or initialled:
        return True
    return any(
        stands_for_person(text, word.start, word.end, is_subject=is_subject, field=field)
        for word in group
        if not word.guess
    )


def _extended(prefix: re.Pattern[str], text: str, start: int) -> int:
    return match.start() if (match := prefix.search(text, max(0, start - 20), start)) else start


def _rest_of_name(text: str, start: int, end: int, known: dict[int, _Word]) -> Iterator[Find]:
    """A strange capitalised word beside half a name is probably its other half: a nickname, or a former name."""
    for match in (_CAPITALISED_BEFORE.search(text, max(0, start - 30), start), _CAPITALISED_AFTER.match(text, end)):
        if match and match[1].lower() not in ORDINARY and match.start(1) not in known:
            yield Find(*match.span(1))


def _groups(text: str, words: list[_Word]) -> Iterator[tuple[list[_Word], People]]:
    group: list[_Word] = []
    people = NOBODY
    for word in words:
        if group and _continues(text, group, word) and (shared := people & word.people):
            group.append(word)
            people = shared
            continue
        if group:
            yield group, people
        group, people = [word], word.people
    if group:
        yield group, people


def _continues(text: str, group: list[_Word], word: _Word) -> bool:
    last = group[-1]
    gap = text[last.end : word.start]
    if not _GAP.fullmatch(gap) or any(word.spelling == earlier.spelling for earlier in group):
        return False
    if re.fullmatch(r"\.\s+", gap) and (text[word.start].isupper() or word.doubtful) and len(last.spelling) > 2:
        return False
    # "Dunstan may resign": after a capitalised name, a small letter marks the ordinary word.
    is_verb = word.spelling in ("may", "will", "can") and text[word.start].islower() and text[last.start].isupper()
    return not (is_verb and gap == " " and text[word.end : word.end + 1] == " ")
