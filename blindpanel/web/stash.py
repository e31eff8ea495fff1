"""What must wait between two requests. The user carries the ticket, which is the only copy of the key."""

from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta
from itertools import count
from uuid import UUID, uuid4, uuid5

from django.db.models.functions import Length
from django.utils import timezone

from blindpanel import crypto
from blindpanel.digests import context
from blindpanel.errors import BadInput
from blindpanel.models import Parcel, Study
from blindpanel.studies.locking import in_bulk

GONE = "This step has expired, or was already completed. Please start it again."
# Each piece is written by itself, so that no other writer waits long. The last one is shorter, if need be empty.
PIECE_BYTES = 4 * 2**20
_MAIN, _ATTACHED = "main", "attached"


def put(data: bytes, *, study: Study | None, purpose: str, lasting: timedelta) -> str:
    """Seal `data` and return its ticket. Name the user in `purpose`, and it opens for nobody else."""
    ticket = uuid4().hex + crypto.new_key().hex()
    _write(ticket, _MAIN, data, study, purpose, timezone.now() + lasting)
    return ticket


def fetch(ticket: str, *, study: Study | None, purpose: str) -> bytes:
    data = _read(ticket, _MAIN, study, purpose)
    if data is None:
        raise BadInput(GONE)
    return data


def attach(ticket: str, data: bytes, *, study: Study | None, purpose: str) -> None:
    """For a ticket that `fetch` has accepted: keep one more thing under it, which expires and is discarded with it."""
    expires_at = Parcel.objects.filter(pk=_name(ticket, _MAIN, 0)).values_list("expires_at", flat=True).first()
    if expires_at is None:
        raise BadInput(GONE)
    _write(ticket, _ATTACHED, data, study, purpose, expires_at)


def attached(ticket: str, *, study: Study | None, purpose: str) -> bytes | None:
    """What was attached last, if it was for this purpose."""
    return _read(ticket, _ATTACHED, study, purpose)


def discard(ticket: str) -> None:
    """For a ticket that `fetch` has accepted."""
    for part in (_ATTACHED, _MAIN):
        for number in count():
            if not delete_piece(_name(ticket, part, number)):
                break


def sweep() -> None:
    # One at a time: the pieces of a large file would hold up every other writer.
    for name in list(Parcel.objects.filter(expires_at__lte=timezone.now()).values_list("pk", flat=True)):
        delete_piece(name)


def delete_piece(name: UUID) -> bool:
    """Whether there was one."""
    piece = Parcel.objects.filter(pk=name)
    size = piece.values_list(Length("sealed"), flat=True).first()
    if size is not None:
        with _writing(size):
            piece.delete()
    return size is not None


def _writing(size: int) -> AbstractContextManager[None]:
    """A rater's unsent form is small, and should not queue behind uploads."""
    return in_bulk() if size > PIECE_BYTES // 16 else nullcontext()


def _write(ticket: str, part: str, data: bytes, study: Study | None, purpose: str, expires_at: datetime) -> None:
    key = bytes.fromhex(ticket[32:])
    for number, start in enumerate(range(0, len(data) + 1, PIECE_BYTES)):
        sealed = crypto.seal(key, data[start : start + PIECE_BYTES], _bound_to(study, purpose, part, number))
        parcel = Parcel(pk=_name(ticket, part, number), study=study, expires_at=expires_at, sealed=sealed)
        with _writing(len(sealed)):
            Parcel.objects.bulk_create([parcel], update_conflicts=True, unique_fields=["id"], update_fields=["sealed"])


def _read(ticket: str, part: str, study: Study | None, purpose: str) -> bytes | None:
    pieces: list[bytes] = []
    try:
        key = bytes.fromhex(ticket[32:])
        while not pieces or len(pieces[-1]) == PIECE_BYTES:
            number = len(pieces)
            parcel = Parcel.objects.get(pk=_name(ticket, part, number), expires_at__gt=timezone.now())
            pieces.append(crypto.unseal(key, parcel.sealed, _bound_to(study, purpose, part, number)))
    except (ValueError, Parcel.DoesNotExist, crypto.WrongKey):
        return None
    return b"".join(pieces)


def _name(ticket: str, part: str, number: int) -> UUID:
    first = UUID(ticket[:32])
    return first if (part, number) == (_MAIN, 0) else uuid5(first, f"{part}/{number}")


def _bound_to(study: Study | None, purpose: str, part: str, number: int) -> bytes:
    piece = "" if (part, number) == (_MAIN, 0) else f"/{part}/{number}"
    return context(study.pk if study else "site", f"parcel/{purpose}{piece}")
