"""The data key: one file per study in the key folder. Without that file the study's rows yield nothing."""

import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist

from blindpanel import audit, crypto, sql
from blindpanel.digests import context
from blindpanel.errors import Problem
from blindpanel.models import Study
from blindpanel.ops.keyfolder import write_private
from blindpanel.studies import batches
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.locking import afterwards, locked, turn
from deidentify.models import Sealed

S = TypeVar("S", bound=Sealed)
# No two ciphertexts start alike.
_HEAD = len(crypto.VERSION) + crypto.NONCE_SIZE


class KeyMissing(Problem):
    status = 503
    title = "The study's key is missing"

    def __init__(self, study: Study) -> None:
        super().__init__(
            f"The key folder does not hold the data key of study {study.pk}. Ask the site's operator to restore it."
        )


def key_file(study: Study) -> Path:
    return Path(settings.KEY_FOLDER) / f"study-{study.pk}.json"


class DataKey:
    """The file holds one key; while a rotation is under way, the old and the new."""

    def __init__(self, study: Study) -> None:
        require_unshredded(study)
        self.study = study
        self._keys = read_keys(study)

    def seal(self, row: S, plain: bytes) -> S:
        """Fill in the row's ciphertext. The caller holds the study's lock or is `alone`, and saves the row."""
        self.make_sure_of_key()
        row.study = self.study
        row.sealed = crypto.seal(self._keys[self.study.key_id], plain, context(self.study.pk, row.purpose))
        return row

    def open(self, row: Sealed) -> bytes:
        if (plain := self._opened(row)) is None:
            # A rotation may have begun since the keys were read, or ended since the row was.
            self._keys = read_keys(self.study)
            with suppress(ObjectDoesNotExist):
                row.refresh_from_db(fields=["sealed"])
            plain = self._opened(row)
        if plain is None:
            raise KeyMissing(self.study)
        return plain

    def seal_json(self, row: S, value: Any) -> S:
        """Padded with spaces, so that a row's length does not tell a yes from a no."""
        plain = json.dumps(value).encode()
        return self.seal(row, plain.ljust(-(-len(plain) // 256) * 256))

    def open_json(self, row: Sealed) -> Any:
        return json.loads(self.open(row))

    def make_sure_of_key(self) -> None:
        if not self.study.key_id:
            self.add_key()
        if self.study.key_id not in self._keys:
            raise KeyMissing(self.study)

    def _opened(self, row: Sealed) -> bytes | None:
        for key in reversed(self._keys.values()):
            with suppress(crypto.WrongKey):
                return crypto.unseal(key, row.sealed, context(self.study.pk, row.purpose))
        return None

    def add_key(self) -> None:
        self.study.key_id = secrets.token_hex(8)
        self._keys[self.study.key_id] = crypto.new_key()
        _write_keys(self.study, self._keys)
        self.study.save(update_fields=["key_id"])


def sealed_models() -> Iterator[type[Sealed]]:
    return (model for model in apps.get_models() if issubclass(model, Sealed))


def read_keys(study: Study) -> dict[str, bytes]:
    try:
        stored = json.loads(key_file(study).read_bytes())
    except FileNotFoundError:
        return {}
    return {key_id: bytes.fromhex(key) for key_id, key in stored["keys"].items()}


def rotate(actor: Actor) -> None:
    """Change to a new key. The caller is `alone` and holds the study's lock.

    What is stored follows after the commit. The old key goes last, so a crash at any point loses nothing.
    """
    study, key = actor.study, DataKey(actor.study)
    if study.key_id:
        key.make_sure_of_key()
    key.add_key()
    audit.record(actor, "key.rotated")
    afterwards(lambda: finish_rotation(study))


def finish_rotation(study: Study) -> None:
    """Seal every row again under the current key, a batch at a time, and then forget the others. It can be repeated."""
    study = Study.objects.get(pk=study.pk)
    key_id = study.key_id
    if key_id and len(read_keys(study)) > 1:
        key = DataKey(study)
        for model in sealed_models():
            for batch in batches.of_rows(model._default_manager.filter(study=study)):
                anew = {}
                for row in model._default_manager.filter(pk__in=batch):
                    plain = key.open(row)
                    head = bytes(row.sealed[:_HEAD])
                    anew[head] = key.seal(row, plain).sealed
                with turn(study):
                    # A later rotation or a shredding has taken over.
                    if study.key_id != key_id:
                        return
                    _replace(model, batch, anew)
    with locked(study):
        if study.key_id == key_id:
            forget_old_keys(study)


def _replace(model: type[Sealed], ids: list[int], anew: dict[bytes, Any]) -> None:
    """`anew` is by the start of the old ciphertext, so that a row that was changed meanwhile is left as it is."""
    if anew:
        choice = f"CASE SUBSTR(sealed, 1, {_HEAD}) {'WHEN %s THEN %s ' * len(anew)} ELSE sealed END"
        update = f"UPDATE {model._meta.db_table} SET sealed = {choice} WHERE id IN ({sql.placeholders(len(ids))})"
        sql.execute(update, [*chain.from_iterable(anew.items()), *ids])


def forget_old_keys(study: Study) -> None:
    """The caller holds the study's lock, so that a later rotation's new key is not dropped."""
    # A crash in mid-write leaves a draft, which holds keys too.
    for draft in key_file(study).parent.glob(f".{key_file(study).name}.*"):
        draft.unlink()
    if study.shredded_at:
        key_file(study).unlink(missing_ok=True)
    elif study.key_id in (keys := read_keys(study)) and len(keys) > 1:
        _write_keys(study, {study.key_id: keys[study.key_id]})


def _write_keys(study: Study, keys: dict[str, bytes]) -> None:
    stored = {"version": 1, "keys": {key_id: key.hex() for key_id, key in keys.items()}}
    write_private(key_file(study), json.dumps(stored).encode())
