"""Documents that follow from a closed round. Each is made at first need, and served from the store ever after."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from blindpanel import large_json
from blindpanel.compression import compress, decompress
from blindpanel.studies.access import locked
from deidentify.storage import store
from panel.models import Round

_making: dict[int, threading.Lock] = defaultdict(threading.Lock)


def making(round: Round) -> threading.Lock:
    """Whoever asks meanwhile waits, where they would otherwise do the same work again. It holds up nothing else."""
    return _making[round.pk]


def has(round: Round, name: str) -> bool:
    return store.has(round.study, round.stored(name))


def read(round: Round, name: str) -> Any:
    """None if it has not been made."""
    data = store.get(round.study, round.stored(name)) or b"null"
    # 0.1.0 did not compress.
    return large_json.loads(data if data.startswith((b"{", b"[", b"null")) else decompress(data))


def keep(round: Round, documents: Mapping[str, Any]) -> None:
    """All or none. One that another process made meanwhile stands."""
    packed = {name: compress(large_json.dumps(document)) for name, document in documents.items()}
    with locked(round.study):
        for name, data in packed.items():
            if not has(round, name):
                store.put(round.study, round.stored(name), data)
