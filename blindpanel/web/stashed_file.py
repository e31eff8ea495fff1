"""A file that waits between requests, in sealed pieces. The user's ticket is the only copy of the key."""

import hashlib
import io
import re
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from blindpanel import crypto
from blindpanel.compression import compress, decompress
from blindpanel.digests import context
from blindpanel.errors import BadInput
from blindpanel.models import Parcel
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.locking import tidying, turn
from blindpanel.tables.unpacking import MAX_LONG_BYTES, TOO_LONG
from blindpanel.web import stash

PIECE_BYTES = 8 * 2**20
WAITS = timedelta(hours=6)
INCOMPLETE = "Part of the file did not arrive, or it has expired or was already loaded. Please send it again."


def new_ticket() -> str:
    stash.sweep()
    return crypto.new_key().hex()


def put_piece(actor: Actor, ticket: str, number: int, data: bytes) -> None:
    """Pieces count from 0, and all but the last have `PIECE_BYTES`. One that is sent again replaces itself."""
    if not 0 < len(data) <= PIECE_BYTES:
        raise BadInput(f"Send the file in pieces of {PIECE_BYTES:,} bytes. Only the last may be shorter.")
    if not 0 <= number < MAX_LONG_BYTES // PIECE_BYTES:
        raise BadInput(TOO_LONG)
    sealed = crypto.seal(_key(ticket), compress(data), _bound_to(actor, number))
    with turn(actor.study):
        require_unshredded(actor.study)
        name = _name(actor, ticket, number)
        Parcel.objects.filter(pk=name).delete()
        Parcel.objects.create(pk=name, study=actor.study, expires_at=timezone.now() + WAITS, sealed=sealed)


def put_whole(actor: Actor, file: Any) -> str:
    ticket = new_ticket()
    file.seek(0)
    for number, piece in enumerate(iter(lambda: file.read(PIECE_BYTES), b"")):
        put_piece(actor, ticket, number, piece)
    return ticket


class StashedFile(io.BufferedIOBase):
    """Reads like any file, with one piece in memory."""

    def __init__(self, actor: Actor, ticket: str, size: int) -> None:
        if not 0 < size <= MAX_LONG_BYTES:
            raise BadInput(TOO_LONG if size > 0 else INCOMPLETE)
        self._actor, self._key, self._size = actor, _key(ticket), size
        pieces = -(-size // PIECE_BYTES)
        *self._names, beyond = (_name(actor, ticket, number) for number in range(pieces + 1))
        found = Parcel.objects.filter(pk__in=[*self._names, beyond], expires_at__gt=timezone.now())
        if set(found.values_list("pk", flat=True)) != set(self._names):
            raise BadInput(INCOMPLETE)
        self._position = 0
        self._number, self._piece = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError("Before the start of the file.")
        self._position = position
        return position

    def read(self, size: int | None = -1) -> bytes:
        end = self._size if size is None or size < 0 else min(self._size, self._position + size)
        found = []
        while self._position < end:
            number, start = divmod(self._position, PIECE_BYTES)
            found.append(self._open(number)[start : start + end - self._position])
            self._position += len(found[-1])
        return b"".join(found)

    def discard(self) -> None:
        """A piece at a time, so that raters are not held up."""
        with tidying():
            for name in self._names:
                stash.delete_piece(name)

    def _open(self, number: int) -> bytes:
        if number != self._number:
            sealed = Parcel.objects.filter(pk=self._names[number]).values_list("sealed", flat=True).first()
            piece = decompress(crypto.unseal(self._key, sealed, _bound_to(self._actor, number))) if sealed else b""
            if len(piece) != min(PIECE_BYTES, self._size - number * PIECE_BYTES):
                raise BadInput(INCOMPLETE)
            self._number, self._piece = number, piece
        return self._piece


def _key(ticket: str) -> bytes:
    if not re.fullmatch(r"[0-9a-f]{64}", ticket):
        raise BadInput(INCOMPLETE)
    return bytes.fromhex(ticket)


def _name(actor: Actor, ticket: str, number: int) -> UUID:
    return UUID(bytes=hashlib.blake2b(_bound_to(actor, number), key=_key(ticket), digest_size=16).digest())


def _bound_to(actor: Actor, number: int) -> bytes:
    return context(actor.study.pk, f"parcel/file/{actor.user.pk}/{number}")
