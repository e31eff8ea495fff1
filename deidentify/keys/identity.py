"""The identity key, while a request holds it: it makes codes, and opens whatever names people."""

import hashlib
import hmac
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from blindpanel import crypto
from blindpanel.digests import context
from blindpanel.errors import WrongState
from blindpanel.models import Study
from blindpanel.studies.access import require_unshredded
from deidentify.models import Keyring
from deidentify.roster.people import normalise_ids
from deidentify.storage import store

# A letter and 80 bits in hexadecimal. The letter keeps a spreadsheet from reading a code as a number.
CODE_LENGTH = 21
# Everything that only the identity key opens is stored under this prefix, and is destroyed with it.
NAMED = "named/"
PART_BYTES = 32


class IdentityKey:
    """`secret` starts as one random part, and each rotation adds one.

    The last part makes all new codes, and everything is sealed to it. The earlier ones still tell the codes that they
    gave, and open what was sealed to them, so a rotation that is cut short loses nothing.
    """

    def __init__(self, study: Study, secret: bytes) -> None:
        self.study = study
        self.secret = secret
        self._parts = [secret[start : start + PART_BYTES] for start in range(0, len(secret), PART_BYTES)]
        self._private_keys = [_derive(part, "private-key") for part in reversed(self._parts)]

    @property
    def public_key(self) -> bytes:
        return crypto.public_half(self._private_keys[0])

    def successor(self) -> "IdentityKey":
        return IdentityKey(self.study, self.secret + crypto.new_key())

    def require_current(self) -> None:
        if bytes(keyring(self.study).public_key) != self.public_key:
            raise WrongState("A custodian has just replaced the identity key. Nothing was changed. See under Keys.")

    def codes(self, personal_ids: Iterable[str]) -> list[str]:
        """New ones. For people who may have a code already, call `directory.codes_of`."""
        return _codes(self._parts[-1], personal_ids)

    def earlier_codes(self, personal_ids: Sequence[str]) -> list[list[str]]:
        """What `codes` gave before each rotation."""
        return [_codes(part, personal_ids) for part in self._parts[:-1]]

    def unseal(self, sealed: bytes, purpose: str) -> bytes:
        for private_key in self._private_keys:
            with suppress(crypto.WrongKey):
                return crypto.unseal_as(private_key, sealed, context(self.study.pk, purpose))
        self.require_current()
        raise crypto.WrongKey

    def seal_again(self, sealed: bytes, purpose: str) -> bytes:
        """So that only this key's last part opens it."""
        return seal_for_custodians(self.study, self.unseal(sealed, purpose), purpose)

    def get_named(self, name: str) -> Any:
        """What `put_named` stored; None if there is nothing."""
        sealed = store.get(self.study, NAMED + name)
        return json.loads(self.unseal(sealed, NAMED + name)) if sealed else None


def _codes(part: bytes, personal_ids: Iterable[str]) -> list[str]:
    """Keyed BLAKE2b of each normalised ID, which is three times quicker than an HMAC."""
    keyed = hashlib.blake2b(key=_derive(part, "codes"), digest_size=10)
    codes = []
    for personal_id in normalise_ids(list(personal_ids)):
        hashed = keyed.copy()
        hashed.update(personal_id.encode())
        codes.append("P" + hashed.hexdigest().upper())
    return codes


def _derive(part: bytes, purpose: str) -> bytes:
    return hmac.digest(part, context("identity", purpose), "sha256")


def find_keyring(study: Study) -> Keyring | None:
    """None before a custodian has made the identity key, and after it was destroyed."""
    return Keyring.objects.filter(study=study).first()


def keyring(study: Study) -> Keyring:
    if found := find_keyring(study):
        return found
    require_unshredded(study)
    if study.identities_destroyed_at:
        raise WrongState("This study's identities have been destroyed.")
    raise WrongState("This study has no identity key yet. A custodian creates it by setting a passphrase.")


def seal_for_custodians(study: Study, plain: bytes, purpose: str) -> bytes:
    """Needs no passphrase; reading it again does."""
    return crypto.seal_to(bytes(keyring(study).public_key), plain, context(study.pk, purpose))


def put_named(study: Study, name: str, value: Any) -> None:
    """Store something that names people, under both keys."""
    store.put(study, NAMED + name, seal_for_custodians(study, msgspec.json.encode(value), NAMED + name))
