"""What the fetcher remembers of each site."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from protego import Protego

from pipeline.threads import in_background
from pipeline.web.pacing import Pace

KEEP_SECONDS = 3600


@dataclass(frozen=True)
class Site:
    robots: Protego
    pace: Pace


class Sites:
    """Threads that want a new site share one visit to it. A visit that failed is not remembered."""

    def __init__(self, visit: Callable[[str], Site]) -> None:
        self._visit = visit
        self._lock = threading.Lock()
        self._known: dict[str, tuple[float, Future[Site]]] = {}

    def get(self, origin: str) -> Site:
        with self._lock:
            self._known = {name: entry for name, entry in self._known.items() if _is_good(*entry)}
            if origin not in self._known:
                self._known[origin] = (time.monotonic(), in_background(lambda: self._visit(origin)))
            _, site = self._known[origin]
        return site.result()


def _is_good(since: float, site: Future[Site]) -> bool:
    return time.monotonic() - since < KEEP_SECONDS and not (site.done() and site.exception())
