import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Limiter:
    """Bounds the calls in flight, and holds all of them back when one is told to slow down."""

    def __init__(self, max_calls: int) -> None:
        self._slots = threading.Semaphore(max_calls)
        self._lock = threading.Lock()
        self._held_until = 0.0

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self._slots:
            while (left := self._held_until - time.monotonic()) > 0:
                time.sleep(left)
            yield

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._held_until = max(self._held_until, time.monotonic() + seconds)
