"""The only module that calls `cryptography`. Each ciphertext starts with its format version.

`bound_to` is a `digests.context`: a ciphertext opens only for the study and purpose that it was sealed for.
"""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

VERSION = b"\x01"
NONCE_SIZE = 12
_HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


class WrongKey(Exception):
    """The key does not open this ciphertext, or the ciphertext was altered."""


def new_key() -> bytes:
    return os.urandom(32)


def seal(key: bytes, plain: bytes, bound_to: bytes) -> bytes:
    nonce = os.urandom(NONCE_SIZE)
    return VERSION + nonce + AESGCM(key).encrypt(nonce, plain, bound_to)


def unseal(key: bytes, sealed: bytes | memoryview, bound_to: bytes) -> bytes:
    body = _without_version(sealed)
    try:
        return AESGCM(key).decrypt(body[:NONCE_SIZE], body[NONCE_SIZE:], bound_to)
    except InvalidTag:
        raise WrongKey from None


def public_half(private_key: bytes) -> bytes:
    return X25519PrivateKey.from_private_bytes(private_key).public_key().public_bytes_raw()


def seal_to(public_key: bytes, plain: bytes, bound_to: bytes) -> bytes:
    """Seal what only the holder of the private half can read (RFC 9180)."""
    return VERSION + _HPKE.encrypt(plain, X25519PublicKey.from_public_bytes(public_key), info=bound_to)


def unseal_as(private_key: bytes, sealed: bytes, bound_to: bytes) -> bytes:
    try:
        return _HPKE.decrypt(_without_version(sealed), X25519PrivateKey.from_private_bytes(private_key), info=bound_to)
    except InvalidTag:
        raise WrongKey from None


def stretch(passphrase: str, salt: bytes) -> bytes:
    """A key from a passphrase, by Argon2id with the second recommended setting of RFC 9106."""
    return Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=64 * 1024).derive(passphrase.encode())


def _without_version(sealed: bytes | memoryview) -> memoryview:
    if bytes(sealed[:1]) != VERSION:
        raise WrongKey
    return memoryview(sealed)[1:]
