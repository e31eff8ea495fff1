"""What a cell looks like. Headers, stray quotes and columns' roles are told by this."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum

YES = frozenset({"1", "yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "sí", "verdadero"})
NO = frozenset({"0", "no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso"})
LEVELS = {"none": 0, "low": 1, "medium": 2, "moderate": 2, "high": 3, "critical": 4}
MISSING = frozenset({"na", "n/a", "#n/a", "null", "nan", "-", "--", "—", "?", "\\n"})
# What people and programs write where there is no value. "none" is also a level, so each reader judges it.
PLACEHOLDERS = MISSING | frozenset(
    """–|---|.|..|...|…|/|_|??|???|n.a|n.a.|n. a.|n\\a|<na>|#na|nat|nil|undefined|(null)|<null>|[null]|(none)
    |(blank)|(empty)|blank|empty|missing|unknown|unknownfuturevalue|hidden|pending|tbd|tbc|no data|no value|no score
    |not available|not applicable|not set|not scored|not rated|not assessed|not calculated|unscored|unrated|skipped
    |no rating|no answer|insufficient data|don't know|can't judge|cannot judge
    |k.a|k.a.|k. a.|k/a|#nv|n.v.|keine angabe|keine daten|unbekannt|entfällt|nicht verfügbar|nicht bewertet|(leer)
    |n/d|n.d.|#n/d|s/o|s.o.|n/c|inconnu|non disponible|non renseigné|non évalué|sans objet|(vide)
    |s/d|ns/nc|desconocido|sin datos|no disponible|no aplica|(en blanco)|sconosciuto|non disponibile|desconhecido
    |n.v.t.|nvt|#n/b|onbekend|brak danych|b/d|okänd|ukjent|ukendt|н/д|#н/д|нет данных|不明|未知|なし""".replace(
        "\n    ", ""
    ).split("|")
)
# Single letters also head columns.
_ANSWERS = {word for word in YES | NO if len(word) > 1} | set(LEVELS) | MISSING


class Kind(Enum):
    # 1.5e-01 is no date.
    DATE = re.compile(r"(?!\d+\.\d+[eE]-)(\d{1,4}[-/.]\w{1,9}[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d\d?)([ T,].*)?")
    NUMBER = re.compile(r"[-+−(]?[$€£]? ?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£)]?")
    ADDRESS = re.compile(r"[^\s@]+@[^\s@]+|[\w.-]+\\[^\s\\]+")
    # One word with a digit in it, as most IDs are.
    CODE = re.compile(r"[^\s\d]*\d\S*")
    ANSWER = "yes, no, a level or a mark for a missing value"
    TEXT = "anything else"


_PATTERNS = [(kind, kind.value) for kind in (Kind.DATE, Kind.NUMBER, Kind.ADDRESS, Kind.CODE)]


def kind_of(cell: str) -> Kind:
    for kind, pattern in _PATTERNS:
        if pattern.fullmatch(cell):
            return kind
    return Kind.ANSWER if cell.casefold() in _ANSWERS else Kind.TEXT


def usual_kind(cells: Iterable[str]) -> Kind | None:
    """The commonest kind among the cells that are not empty. A column of nicknames may be NULL for most people."""
    filled = [cell for cell in cells if cell]
    kinds = Counter(map(kind_of, [cell for cell in filled if cell.casefold() not in MISSING] or filled))
    return max(kinds, key=kinds.__getitem__, default=None)
