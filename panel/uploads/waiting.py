"""A file between its preview and its confirmation. What was read waits with it, so that it need not be read again."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic

import msgspec
import numpy as np

from blindpanel.compression import compress, decompress
from blindpanel.studies.locking import tidying
from blindpanel.web import stash
from panel.uploads.base import Reading, Understood, Upload

WAITS = timedelta(hours=1)


@dataclass(frozen=True, repr=False)
class Glimpse:
    """What the page shows of the table."""

    rows: int
    header: list[str]
    sheet: str | None
    not_read: list[str]
    # By column, the first cells.
    sample: dict[str, list[str]]


@dataclass(frozen=True, repr=False)
class Preview(Generic[Reading]):
    # A fingerprint of all that the reading depends on, but for the file.
    seen: str
    glimpse: Glimpse
    understood: Understood
    reading: Reading
    # Of the people whom the rows were matched with.
    codes: list[str]


class WaitingFile:
    """The file and its latest preview are sealed under one ticket, and expire together."""

    def __init__(self, upload: Upload[Any], page: str, ticket: str = "") -> None:
        self.ticket = ticket
        self._study, self._purpose = upload.actor.study, f"upload/{upload.actor.user.pk}{page}"
        self._reading_type = upload.reading_type

    def put(self, data: bytes) -> None:
        self.ticket = stash.put(compress(data), study=self._study, purpose=self._purpose, lasting=WAITS)

    def data(self) -> bytes:
        return decompress(stash.fetch(self.ticket, study=self._study, purpose=self._purpose))

    def keep(self, preview: Preview[Any]) -> None:
        packed = msgspec.msgpack.encode(preview, enc_hook=np.ndarray.tobytes)
        stash.attach(self.ticket, packed, study=self._study, purpose=self._purpose + preview.seen)

    def kept(self, seen: str) -> Preview[Any] | None:
        """The latest preview, if that is its fingerprint."""
        packed = stash.attached(self.ticket, study=self._study, purpose=self._purpose + seen)
        if packed is None:
            return None
        shape: Any = Preview[self._reading_type]  # type: ignore[name-defined]
        preview: Preview[Any] = msgspec.msgpack.decode(packed, type=shape, dec_hook=_floats)
        return preview

    def discard(self) -> None:
        with tidying():
            stash.discard(self.ticket)


def _floats(_: type, packed: bytes) -> Any:
    """The only arrays in a reading are of floats."""
    return np.frombuffer(packed, dtype=np.float64)
