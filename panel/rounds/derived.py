"""Documents that follow from a closed round. Each is made at first need, and served from the store ever after."""

from contextlib import AbstractContextManager
from typing import Any

from blindpanel import large_json, locks
from blindpanel.compression import compress, decompress
from blindpanel.studies.locking import turn
from deidentify.storage import store
from panel.models import Round


def making(round: Round) -> AbstractContextManager[None]:
    """Whoever asks meanwhile waits, where they would otherwise do the same work again. It holds up nothing else."""
    return locks.held(f"results-{round.pk}")


def has(round: Round, name: str) -> bool:
    return store.has(round.study, round.stored(name))


def read(round: Round, name: str) -> Any:
    """None if it has not been made."""
    data = store.get(round.study, round.stored(name)) or b"null"
    # 0.1.0 did not compress.
    return large_json.loads(data if data.startswith((b"{", b"[", b"null")) else decompress(data))


def keep(round: Round, name: str, document: Any) -> None:
    """One that was made meanwhile stands."""
    packed = compress(large_json.dumps(document))
    with turn(round.study):
        if not has(round, name):
            store.put(round.study, round.stored(name), packed)
