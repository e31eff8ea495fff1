"""What redaction did to a round's material: the words that it suspected, and what became of each text.

Both tell of the text as it was written, so they are stored under the identity key.
"""

import hashlib
from collections import defaultdict
from dataclasses import asdict, dataclass, field

from deidentify.keys.identity import NAMED, IdentityKey, put_named
from deidentify.redaction import Aliases, Redactor
from deidentify.redaction.suspects import Suspect, SuspectList
from deidentify.storage import store
from panel.models import Round

_FOLDER = "prepared/"
_SUSPECTS, _ORIGINS = _FOLDER + "suspects", _FOLDER + "origins"
# By field key, then by a digest of the text as it was written, the redacted text.
Origins = dict[str, dict[str, str]]


@dataclass(repr=False)
class Moves:
    """From one redaction of the cases to the next."""

    # By its old key, a field's new one.
    fields: dict[str, str] = field(default_factory=dict)
    # By label, old field key and old text, the new texts. Restoring a word can part two texts that looked alike.
    texts: dict[tuple[str, str, str], set[str]] = field(default_factory=lambda: defaultdict(set))

    def of_field(self, key: str) -> str:
        return self.fields.get(key, key)

    def of_text(self, label: str, key: str, text: str) -> list[str]:
        return sorted(self.texts.get((label, key, text)) or [text])


class Trace:
    """`columns` gives each field's key, by the names that its source and column were loaded with."""

    def __init__(self, redactor: Redactor, columns: dict[str, str]) -> None:
        self.redactor, self._columns = redactor, columns
        self._suspects: dict[str, SuspectList] = defaultdict(SuspectList)
        self._origins: dict[str, Origins] = defaultdict(dict)

    def add(self, label: str, subject: int, key: str, column: str, written: str, shown: str) -> None:
        digest = hashlib.blake2b(written.encode(), digest_size=10).hexdigest()
        self._origins[label].setdefault(key, {})[digest] = shown
        if "[name]" in shown or "[person]" in shown:
            self._suspects[key].add(self.redactor.pieces(Aliases(subject), written, column))

    def suspects(self) -> dict[str, list[Suspect]]:
        """By field key."""
        return {key: each.words() for key, each in self._suspects.items()}

    def moves(self, round: Round, key: IdentityKey) -> Moves:
        """Since the trace that is stored."""
        moves, before = Moves(), key.get_named(round.stored(_ORIGINS)) or {"columns": {}, "origins": {}}
        for column, old_key in before["columns"].items():
            moves.fields[old_key] = self._columns.get(column, old_key)
        for label, origins in before["origins"].items():
            for old_key, texts in origins.items():
                now = self._origins[label].get(moves.of_field(old_key), {})
                for digest in texts.keys() & now.keys():
                    moves.texts[label, old_key, texts[digest]].add(now[digest])
        return moves

    def keep(self, round: Round) -> None:
        suspects = {key: [asdict(each) for each in words] for key, words in self.suspects().items()}
        put_named(round.study, round.stored(_SUSPECTS), suspects)
        put_named(round.study, round.stored(_ORIGINS), {"columns": self._columns, "origins": self._origins})


def stored_suspects(round: Round, key: IdentityKey) -> dict[str, list[Suspect]]:
    """By field key."""
    stored = key.get_named(round.stored(_SUSPECTS)) or {}
    return {field_key: [Suspect(**each) for each in words] for field_key, words in stored.items()}


def words_of(suspects: dict[str, list[Suspect]]) -> set[str]:
    words: set[str] = set()
    for of_field in suspects.values():
        words.update(each.word for each in of_field)
    return words


def drop_trace(round: Round) -> None:
    store.drop(round.study, NAMED + round.stored(_FOLDER))
