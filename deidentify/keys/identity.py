"""The identity key, while a request holds it: it makes codes, and opens whatever names people."""

import hashlib
import hmac
import json
from collections.abc import Iterable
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


class IdentityKey:
    def __init__(self, study: Study, secret: bytes) -> None:
        self.study = study
        self.secret = secret
        self._private_key = self._derive("private-key")

    @property
    def public_key(self) -> bytes:
        return crypto.public_half(self._private_key)

    def codes(self, personal_ids: Iterable[str]) -> list[str]:
        """Keyed BLAKE2b of each normalised ID, which is three times quicker than an HMAC."""
        keyed = hashlib.blake2b(key=self._derive("codes"), digest_size=10)
        codes = []
        for personal_id in normalise_ids(list(personal_ids)):
            hashed = keyed.copy()
            hashed.update(personal_id.encode())
            codes.append("P" + hashed.hexdigest().upper())
        return codes

    def unseal(self, sealed: bytes, purpose: str) -> bytes:
        return crypto.unseal_as(self._private_key, sealed, context(self.study.pk, purpose))

    def get_named(self, name: str) -> Any:
        """What `put_named` stored; None if there is nothing."""
        sealed = store.get(self.study, NAMED + name)
        return json.loads(self.unseal(sealed, NAMED + name)) if sealed else None

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self.secret, context("identity", purpose), "sha256")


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
