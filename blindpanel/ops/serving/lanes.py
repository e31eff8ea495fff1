"""Each kind of work has threads and memory of its own, so that none can take another's."""

import sys
import threading
from collections import deque

from django.conf import settings
from waitress.task import ThreadedTaskDispatcher

from blindpanel.ops.serving.routes import Work

# For each lane but the raters'. It leaves them connections, however much else is sent.
MOST_WAITING = 100
FILE_THREADS, OTHER_THREADS = 2, 3


class Room:
    """Memory for bodies, handed out in the order of asking. Whoever waits for it stays unread."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.waiting: deque[object] = deque()
        self._taken: dict[object, int] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.waiting) + len(self._taken)

    def admits(self, asker: object, size: int) -> bool:
        """Ask again until it does. Then, or on giving up, `leave`."""
        with self._lock:
            if asker in self._taken:
                return True
            if asker not in self.waiting:
                self.waiting.append(asker)
            if self.waiting[0] is not asker or sum(self._taken.values()) + size > self.size:
                return False
            self._taken[self.waiting.popleft()] = size
            return True

    def leave(self, asker: object) -> None:
        with self._lock:
            self._taken.pop(asker, None)
            if asker in self.waiting:
                self.waiting.remove(asker)


class Lane:
    def __init__(self, *, threads: int, room: int, most_waiting: int = MOST_WAITING) -> None:
        self.tasks = ThreadedTaskDispatcher()
        self.threads = threads
        self.room = Room(room)
        self.most_waiting = most_waiting

    @property
    def is_full(self) -> bool:
        return len(self.tasks.queue) + len(self.room) >= self.most_waiting


def make_lanes() -> dict[Work, Lane]:
    return {
        Work.RATING: Lane(threads=settings.THREADS, room=16 * 2**20, most_waiting=sys.maxsize),
        # Its room is for forms whose senders are signed out. They are kept until the next sign-in.
        Work.SIGNING_IN: Lane(threads=2, room=8 * 2**20),
        Work.FILES: Lane(threads=FILE_THREADS, room=FILE_THREADS * settings.FILE_UPLOAD_MAX_MEMORY_SIZE),
        Work.OTHER: Lane(threads=OTHER_THREADS, room=40 * 2**20),
    }
