"""Digests that anyone can recompute from a bundle. Each states its format version, study and purpose."""

import hashlib
import json
from typing import Any

# What the first audit entry of a study has in place of a previous entry's hash.
CHAIN_START = "0" * 64
CANONICAL: dict[str, Any] = {"sort_keys": True, "separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
_ENCODER = json.JSONEncoder(**CANONICAL)


def context(study: object, purpose: str) -> bytes:
    """The prefix that binds a digest or a ciphertext to one use in one study."""
    return f"blindpanel/1/{study}/{purpose}\n".encode()


def canonical(value: Any) -> bytes:
    """One spelling for a JSON value: sorted keys, no spaces, UTF-8."""
    return _ENCODER.encode(value).encode()


def digest(study: object, purpose: str, data: bytes) -> str:
    return hashlib.sha256(context(study, purpose) + data).hexdigest()


def entry_hash(study: object, entry: dict[str, Any]) -> str:
    """The hash of an audit entry, which covers the hash of the one before it."""
    fields = {name: entry[name] for name in ("number", "time", "actor", "action", "data", "previous")}
    return digest(study, "audit", canonical(fields))
