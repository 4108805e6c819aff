import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.web.connections import NoAnswer

MAX_QUEUE_SECONDS = 180


class Pace:
    """Keeps the threads that use one host within its limits: so many at once, starting so far apart."""

    def __init__(self, at_once: int, interval: float = 0) -> None:
        self.interval = interval
        self._slots = threading.Semaphore(at_once)
        self._lock = threading.Lock()
        self._next_start = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._slots.acquire(timeout=MAX_QUEUE_SECONDS):
            raise NoAnswer("too many requests are waiting for this host")
        try:
            while (wait := self._claim_start()) > 0:
                time.sleep(wait)
            yield
        finally:
            self._slots.release()

    def hold(self, seconds: float) -> None:
        """Makes every thread wait, as a host that answers 429 has asked."""
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds)

    def _claim_start(self) -> float:
        with self._lock:
            now = time.monotonic()
            wait = self._next_start - now
            if wait <= 0:
                self._next_start = now + self.interval
            return wait
