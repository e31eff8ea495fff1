"""Finds the roster's IDs and user names, and tells a numeric ID from a count, date or amount.

- An ID of up to four digits needs a cue, a leading zero or a path around it. "employee 41", "0456", "spoke with 456"
  and "/hr/456/" go. "copied 41 files", "09:41" and "$456" stay.
- The subject's own ID needs no cue from three digits on, unless it looks like a year. "laptop of 456" goes, while
  "456 files" and "room 456" stay.
- A longer ID goes unless it is plainly a figure, as in "700321 bytes".
- A cell that holds only a number is read by its column's name: 41 goes under manager_id, and stays under usb_events.
"""

import re
from collections.abc import Iterator

from deidentify.redaction.directory import NOBODY, Directory, Find, People, handle_key
from deidentify.redaction.vocabulary import is_english
from deidentify.redaction.words import (
    ADDRESSING,
    AUXILIARIES,
    FUNCTION_WORDS,
    MEASURES,
    MONTHS,
    PERSON_NOUNS,
    PERSON_VERBS,
    UNITS,
)

_CHAIN = re.compile(r"[A-Za-z0-9]+(?:(?:[._/'-]|(?<=[A-Z]) (?=\d\d))[A-Za-z0-9]+)*")
_ATOM = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MOST_ATOMS = 24
# From this length on, a number or a glued ID is unlikely to match by chance.
_LONG = 5

_PERSON = "|".join(sorted(PERSON_NOUNS))
_CUE = re.compile(
    rf"(?:(?<![a-z])(?:{_PERSON})s?(?:[ _.-]{{0,2}}(?:id|no|nr|number)s?)?|(?:^|\b(?:his|her|their|with|by) |[(?&])id)"
    r"[ _.:#=/\\\"'(-]{0,4}(?:\d+(?:, | and | & ))*$"
)
_PERSON_COLUMN = re.compile(rf"^id$|\b(?!login$)(?:{_PERSON}|by)(?: ?(?:id|no|nr|number))?$")
_LOOSE_CUE = re.compile(r"(?:\bid[ :#=]{0,3}|[a-z]\\)$")
_PART_OF_FIGURE_BEFORE = re.compile(r"(?:\d[.:]|(?<!\d)\d{1,3},|\$ ?|\b(?:usd|eur|gbp|port|version) ?)$")
_PART_OF_FIGURE_AFTER = re.compile(r"[.:]\d|,\d{3}(?!\d)| ?%")
_DATE = re.compile(r"(?<!\d)(?:\d{4}[/-]\d\d?[/-]\d\d?|\d\d?[/-]\d\d?[/-](?:\d{4}|\d\d))(?!\d)")
_CLOCK = re.compile(r"\b(?:at|from|until|to|between|and|before|after|around) (?:[01]\d|2[0-3])[0-5]\d$")
_ADDRESSED = re.compile(rf"\b(?:{'|'.join(sorted(ADDRESSING))}|with|against|(?<!up )(?<!ed )by|(?:spoke|talked) to) $")
_AND_OTHERS = re.compile(r"(?:\d+(?:, | and | & ))+$")
# What else has a number.
_NUMBERED = re.compile(
    r"\b(?:room|floor|gate|door|desk|page|line|section|ticket|invoice|order|error|code|status|http|event|policy|rule"
    r"|build|score|total|count|about|around|over|under|than)[ :#=]{1,2}$"
)
_NEXT_WORD = re.compile(r"[ -]?([a-z]+)")


def find_handles(text: str, directory: Directory, subject: int | None, field: str) -> Iterator[Find]:
    for chain in _CHAIN.finditer(text):
        word = chain[0]
        if word.isalpha() and (word.islower() or word.istitle()):
            spans = [chain.span()]
        else:
            spans = [atom.span() for atom in _ATOM.finditer(text, *chain.span())]
        for first, (start, _) in enumerate(spans):
            for _, end in reversed(spans[first : first + _MOST_ATOMS]):
                if find := _as_handle(text, start, end, directory, subject, field):
                    yield find
                    break


def _as_handle(text: str, start: int, end: int, directory: Directory, subject: int | None, field: str) -> Find | None:
    written = text[start:end]
    if written.isdigit():
        return _as_numeric_id(text, start, end, directory, subject, field)
    key = handle_key(written)
    people = directory.holding(key)
    if not people:
        return None
    if key.isalpha():
        # A user name that is also a word or a name is left to the rules for names.
        if is_english(key) or len(key) < 3 or directory.is_name(key):
            return None
    elif key.isdigit():
        if len(key) < _LONG or "." in written or _DATE.search(written):
            return None
    elif len(key) < _LONG and (text[end : end + 1].isalnum() or _is_glued_to_the_left(text, start)):
        return None
    return Find(start, end, people=people, unmistakable=len(key) >= _LONG or not key.isalpha())


def _is_glued_to_the_left(text: str, start: int) -> bool:
    before = text[start - 1 : start]
    return before.isalnum() and not (before.islower() and text[start].isupper())


def _as_numeric_id(
    text: str, start: int, end: int, directory: Directory, subject: int | None, field: str
) -> Find | None:
    digits = text[start:end]
    exact = directory.holding(digits)
    people = exact or _with_other_zeros(digits, directory)
    if not people:
        return None
    before, after = text[max(0, start - 60) : start].lower(), text[end : end + 30].lower()
    next_word = match[1] if (match := _NEXT_WORD.match(after)) else ""
    cued = bool(_CUE.search(before)) and next_word not in MONTHS
    padded = digits[0] == "0" and len(digits) > 2 and not _CLOCK.search(before + digits)
    if _PART_OF_FIGURE_BEFORE.search(before) or _PART_OF_FIGURE_AFTER.match(after):
        return None
    # In "employee 0123 files a claim", the unit is a verb.
    if next_word in UNITS and not (cued and (padded or len(digits) >= 4)):
        return None
    if any(date.start() <= start < date.end() for date in _DATE.finditer(text, max(0, start - 10), end + 10)):
        return None
    words = set(field.split())
    alone = not before.strip() and not after.strip()
    if alone and words & MEASURES and not words & {"id", "ids"}:
        return Find(start, end, people=people) if subject in exact and len(digits) >= _LONG else None
    if cued or (alone and _PERSON_COLUMN.search(field)):
        return Find(start, end, people=people, unmistakable=True)
    if not exact:
        return None
    if len(digits) >= _LONG:
        return Find(start, end, people=people, unmistakable=digits[0] == "0")
    if padded and not (before[-1:].isalnum() or after[:1].isalnum()):
        return Find(start, end, people=people, unmistakable=True)
    return Find(start, end, people=people) if _is_person(digits, before, after, own=subject in exact) else None


def _is_person(digits: str, before: str, after: str, *, own: bool) -> bool:
    """For a short ID with no cue. Few numbers equal the subject's own ID by chance, so that needs the least proof."""
    is_year = len(digits) == 4 and digits[:2] in ("19", "20")
    telling = len(digits) > 2 and not is_year
    if after[:1].isalnum() or before[-1:].isalnum():
        return own and telling and not after[:1].isalnum() and bool(re.search(r"\b[a-z]$", before))
    if _LOOSE_CUE.search(before) or (own and len(digits) > 2 and re.search(r"[(\\/_#]$", before)):
        return True
    if is_year or _NUMBERED.search(before) or _CLOCK.search(before + digits):
        return False
    next_word = match[1] if (match := _NEXT_WORD.match(after)) else ""
    acts = next_word in PERSON_VERBS or next_word in AUXILIARIES
    # In "with 250 attachments", the number counts what follows.
    counts = bool(next_word) and next_word not in FUNCTION_WORDS and not acts
    lead = _AND_OTHERS.sub("", before)
    if after.startswith("'s") or (acts and re.search(r"(?:^|[.;:] |that )$", lead)):
        return True
    if _ADDRESSED.search(lead) and not counts and (telling or own or lead != before):
        return True
    in_path = (before.endswith(("/", "\\")) and after.startswith(("/", "\\"))) or bool(re.match(r"_[a-z]", after))
    return telling and (in_path or (own and bool(before or after) and not (counts and next_word.endswith("s"))))


def _with_other_zeros(digits: str, directory: Directory) -> People:
    """A spreadsheet may have dropped the leading zeros, in the text or in the roster."""
    bare = digits.lstrip("0")
    return next(filter(None, (directory.holding(bare.zfill(width)) for width in range(len(bare), 11))), NOBODY)
