"""Checking that a roster's names are names. A damaged name is not redacted, and a word taken for a name always is."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from blindpanel.tables.cells import PLACEHOLDERS
from blindpanel.tables.table import Table, word_set

_LETTER = r"[^\W\d_]"
# What the letters of one code page are in another, and no name holds.
_SYMBOL = r"[\x80-\x9f¡-¨¬\xad¯-³µ¶¸¹¼-¿×÷ƒˆˇ˘-˝†‡•…‰‹›€∂-≥─-◊]"
# But for the epsilon, which is typed for a letter of Akan.
_OTHER_ALPHABET = r"[\u0370-\u03b4\u03b6-\u06ff\u0e00-\u0e7f]"
_DAMAGE = re.compile(
    "|".join(
        [
            # A letter that was replaced.
            r"[?\ufffd]",
            # A letter that was escaped for HTML, JSON, a URL or e-mail.
            r"&#\d+;|&#x\w+;|&[A-Za-z]{1,2}(acute|grave|uml|circ|tilde|cedil|ring|slash|lig|caron);|\\[ux][0-9A-Fa-f]{2}",
            r"[%=][C-F][0-9A-F][%=][89AB][0-9A-F]",
            # UTF-8 read as a Windows code page, as in Ã©.
            r"[ÂÃÄÅĂĹ][ª«´·º»©®™ŸœšžŠŒŽ–—‘’“”‚„]|[a-z]Ã|Ă[ĽźĄ]|á[º»][^\x00-\x7f]",
            # One code page read as another: symbols for letters, a word of accents, or two alphabets in a word.
            rf"{_LETTER}{_SYMBOL}|{_SYMBOL}{_LETTER}|{_LETTER}[©®™«»“”‚„]{_LETTER}",
            r"[À-ÿ]{5}|\b[À-ÿ]{4}\b|[a-z]‚|[A-Z][À-ÖØ-ÞŠŸ][a-z]{2}",
            # Czech and Turkish read as Western European give letters in an order that no language has: Dvoøák, Aktaþ.
            r"[áí][èøì]|[Øø][áí]|[aio]ø[aeiouá]|þ\b|ý[þð]ý|oðlu|Ý[bhls][a-z]",
            rf"[A-Za-z]{_OTHER_ALPHABET}|{_OTHER_ALPHABET}[A-Za-z]|[A-Za-z][\u4e00-\u9fff\uff61-\uff9f][a-z]",
        ]
    )
)
# As in RenŽe. A particle may stand there: MacÉil, deÁvila.
_CAPITAL_INSIDE = re.compile(r"[a-z]{2}(?<![Mm]ac)(?<!\b[dDlL][aei])(?<!\b[vV][ao]n)[À-ÖØ-ÞŠŒŽŸ]")

# A bracket or an ending with one of these words tells of someone's employment, not of their name.
_STATUSES = word_set(
    """absent active admin agency apprentice archived consultant contingent contract contractor deactivated deceased
    deleted departed disabled duplicate expired ext extern external former fte furloughed guest inactive inactivated
    intern interim leave leaver left loa locked maternity offboarded old parental paternity pending probation rehire
    rehired resigned retired sabbatical secondment seconded suspended temp temporary term termed terminated test
    trainee notice garden vacant vendor volunteer he she they
    ausgeschieden ausgetreten azubi beurlaubt deaktiviert elternzeit gekündigt inaktiv mutterschutz praktikant
    congé désactivé externe inactif intérimaire parti prestataire retraité sorti stagiaire
    baja becario excedencia externo inactivo jubilado cessato esterno inactief"""
)
_BESIDE_A_STATUS = word_set(
    """a account company de do employee en hers him her his in long medical not of on paid short sick since the them
    their theirs unpaid until use worker absence period"""
)
_ANNOTATION = re.compile(r"[(\[{（][^()\[\]{}（）]*[)\]}）]|\*+[^*]+\*+|\s[-–—|/]\s.*")
# Nobody is called this, so it goes wherever it stands.
_NEVER = ("on leave", "do not use", *word_set("terminated inactive disabled deactivated deceased retired suspended"))
_NEVER_A_NAME = re.compile(rf"(?<![^\W_])(z{{2,}}_|({'|'.join(_NEVER)})(?![^\W_]))", re.I)
_WORD = re.compile(rf"{_LETTER}+")

# These are also people's names, if written as names are.
_ALSO_NAMES = ("Na", "Nan", "Nat", "Nil", "Null", "Blank", "NAN", "NAT", "NIL", "BLANK", "nat", "nil", "blank")
_NO_NAME = {*PLACEHOLDERS, "none", "nmn", "vacant", "no manager", "system", "administrator"} - {"??", "???"}
_NO_NAME = {spelt for word in _NO_NAME for spelt in (word, word.upper(), word.title(), word.capitalize())}
_NO_NAME = (_NO_NAME | {"NaN", "k.A.", "k. A."}) - set(_ALSO_NAMES)

# The accounts that Windows, Exchange, Entra and Unix make, and the usual marks of a service's or a machine's.
_BUILT_IN = re.compile(
    r"^(?:[\w. -]+\\)?(administrat(or|eur)|administrador|admin|guest|gast|invité|invitado|krbtgt\w*|defaultaccount"
    r"|defaultuser\d|wdagutilityaccount|root|system|nobody|daemon|(local|network) ?service|no-?reply|postmaster"
    r"|helpdesk|test(user)?\d*|(msol|aad|sync|sm|iusr|iwam|support)_[\w-]+|(health|system|discoverysearch)mailbox.*"
    r"|(svc|srv|service)[-_.][\w.-]+|[\w.-]+[-_.]svc|[\w-]+\$)(@.*)?$"
)
_BUILT_IN_STEMS = word_set(
    """admin guest gast invit krbtgt default wdag root system nobody daemon service reply postmaster helpdesk test
    mailbox svc srv $ msol_ aad_ sync_ sm_ iusr_ iwam_ support_"""
)
_ACCOUNT_WORDS = word_set(
    """account accounts admin administrator administrateur administrador agent app backup built builtin center default
    desk directory distribution health help helpdesk in key local mailbox monitoring network no reply server service
    shared sql svc sync synchronization system test user guest position printer reception scanner support vacant"""
)
_STARTS_LIKE_AN_ACCOUNT = re.compile(rf"\n[\s,]*+(?:{'|'.join(sorted(_ACCOUNT_WORDS))})\b")
# The others could be someone's one name.
_ONLY_ACCOUNTS = word_set("administrator administrateur administrador helpdesk printer reception scanner vacant")
_ROOM_OR_SERVICE = re.compile(
    r"\b(service account|shared mailbox|(conference|meeting|board) ?room|test (user|account)|built-?in)\b"
)


def refuse_damaged(table: Table, columns: Sequence[str]) -> None:
    for column in columns:
        cells = table.column(column)
        text = " ".join(cells)
        marks = [mark for mark in "?&\\%=" if mark in text]
        if text.isascii() and not marks:
            continue
        # Names repeat, so the distinct words are far fewer than the cells.
        words = set(text.split(" ") if marks else filterfalse(str.isascii, text.split(" ")))
        if not any(map(_is_damaged, words)):
            continue
        if rows := [row for row, cell in enumerate(cells) if _is_damaged(cell)]:
            fault = "has damaged letters, so redaction would not know the name"
            mend = "Export the file again with the encoding UTF-8 or as XLSX, or retype those names."
            raise table.refuse(column, rows, fault, mend)


def _is_damaged(cell: str) -> bool:
    if cell in _NO_NAME or (cell.replace(" ", "").isalpha() and cell.isascii()):
        return False
    return bool(_DAMAGE.search(cell) or _CAPITAL_INSIDE.search(cell))


def without_placeholders(cells: list[str]) -> list[str]:
    return cells if _NO_NAME.isdisjoint(cells) else ["" if cell in _NO_NAME else cell for cell in cells]


def is_status(cell: str) -> bool:
    words = set(_WORD.findall(cell.casefold()))
    return not words.isdisjoint(_STATUSES) and words <= _STATUSES | _BESIDE_A_STATUS


def without_statuses(cells: list[str], facts: Sequence[list[str]] = ()) -> list[str]:
    """Names without "(On Leave)", or a "(Finance)" that repeats one of the `facts` in their row. "(Bob)" stays."""
    text = "\n".join(cells).lower()
    marked = _found_in(text, ("(", "[", "{", "（", "*", " - ", "–", "—", "|", "/", "zz_", *_NEVER))
    if not marked and ("," not in text or _STATUSES.isdisjoint(text.replace(",", " ").split())):
        return cells
    return [_bare_name(cell, [fact[row] for fact in facts]) for row, cell in enumerate(cells)]


def _bare_name(cell: str, facts: list[str]) -> str:
    def what_stays(annotation: re.Match[str]) -> str:
        words = _WORD.findall(annotation[0])
        if (inside := annotation[0].strip(" ()[]{}（）*-–—|/")) in facts or annotation[0] == f"[{inside[:1]}]":
            return ""
        # He and She are family names, unless they stand beside another pronoun.
        if _STATUSES.isdisjoint(map(str.casefold, words)) or words in (["He"], ["She"]):
            return annotation[0]
        kept = [word for word in words if word.casefold() not in _STATUSES | _BESIDE_A_STATUS]
        return f" ({' '.join(kept)})" if kept else ""

    name = _NEVER_A_NAME.sub("", _ANNOTATION.sub(what_stays, cell))
    before, _, after = name.rpartition(",")
    # Contractor and Leaver are family names too, so only a whole name may stand before them.
    if len(before.split()) > 1 and is_status(after):
        name = before
    return cell if name == cell else " ".join(name.split()).strip(" ,:_-–—")


def built_in_accounts(accounts: Sequence[list[str]], names: Sequence[list[str]]) -> set[int]:
    """The rows of accounts that no person stands behind. Ann Guest may sign in as "guest", and stays."""
    suspects: set[int] = set()
    for column in accounts:
        text = "\n".join(column).lower()
        if stems := _found_in(text, _BUILT_IN_STEMS):
            marked = re.compile("|".join(map(re.escape, stems)))
            lowered = map(str.lower, column)
            suspects |= {row for row, cell in enumerate(lowered) if marked.search(cell) and _BUILT_IN.match(cell)}
    found = {row for row in suspects if not _names_a_person(_words_in(names, row))}
    for column in names:
        text = "\n" + "\n".join(column).casefold()
        if _STARTS_LIKE_AN_ACCOUNT.search(text):
            rows = [row for row, cell in enumerate(column) if not _ACCOUNT_WORDS.isdisjoint(cell.lower().split())]
            found |= {row for row in rows if _names_an_account(_words_in(names, row))}
        if _found_in(text, ("account", "mailbox", "room", "test ", "built")):
            found |= {row for row, cell in enumerate(column) if _ROOM_OR_SERVICE.search(cell.lower())}
    return found


def _found_in(text: str, words: Iterable[str]) -> list[str]:
    """A single letter is far quicker to look for than a word, and a column of IDs lacks most letters."""
    return [word for word in words if all(letter in text for letter in word) and word in text]


def _words_in(names: Sequence[list[str]], row: int) -> set[str]:
    return {word for column in names for word in column[row].casefold().replace(",", " ").split()}


def _names_a_person(words: set[str]) -> bool:
    return len(words) > 1 and (words - {"guest"}).isdisjoint(_ACCOUNT_WORDS)


def _names_an_account(words: set[str]) -> bool:
    return words <= _ACCOUNT_WORDS and (len(words) > 1 or words <= _ONLY_ACCOUNTS)
