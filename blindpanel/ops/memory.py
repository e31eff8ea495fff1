"""Keeps the server small. Left alone, it would stay nearly as large as its largest import."""

import ctypes
import gc
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Work that took this much CPU has probably left much behind, and tidying costs little beside it.
HEAVY_SECONDS = 0.1
# The settings of mallopt(3): hand large blocks back when they are freed, and keep one heap for all threads.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# The pieces of a long file stay below that size, since each fresh block has to be paged in.
_SETTINGS = {_M_TRIM_THRESHOLD: 64 * 2**20, _M_MMAP_THRESHOLD: 12 * 2**20, _M_ARENA_MAX: 1}

_USUAL_THRESHOLD = gc.get_threshold()
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def collect_seldom() -> None:
    """Until `settle`. Importing makes many objects and little garbage, so this starts a command a tenth sooner."""
    gc.set_threshold(20_000)


def settle() -> None:
    """Call it before any thread starts. What is loaded by then stays, so the garbage collector may pass over it."""
    gc.set_threshold(*_USUAL_THRESHOLD)
    gc.collect()
    gc.freeze()
    if _glibc:
        for setting, value in _SETTINGS.items():
            _glibc.mallopt(setting, value)


@contextmanager
def tidied_if_heavy() -> Iterator[None]:
    """A file can hang in a cycle of a few objects, which are too few to wake the garbage collector."""
    began = time.thread_time()
    yield
    if time.thread_time() - began > HEAVY_SECONDS:
        gc.collect()
        trim()


def trim() -> None:
    """Hand freed memory back to the system."""
    if _glibc:
        _glibc.malloc_trim(0)
