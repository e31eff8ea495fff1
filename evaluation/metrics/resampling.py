"""Seeded randomness for resampling, from SHAKE-256, so that figures replay in any language and with any NumPy."""

import hashlib

import numpy as np
from numpy.typing import NDArray

DEFAULT_SEED = b"blindpanel"


def uniforms(seed: bytes, purpose: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Numbers in (0, 1): (w + 0.5) / 2^32 for each little-endian 32-bit word w, filled row by row."""
    stream = hashlib.shake_256(b"blindpanel/1/resample/" + purpose.encode() + b"/" + seed)
    words = np.frombuffer(stream.digest(4 * int(np.prod(shape))), dtype="<u4")
    return ((words + 0.5) / 2**32).reshape(shape)


def resamples(seed: bytes, purpose: str, *, size: int, count: int) -> NDArray[np.intp]:
    """`count` rows of `size` indices, drawn with replacement."""
    return (uniforms(seed, purpose, (count, size)) * size).astype(np.intp)
