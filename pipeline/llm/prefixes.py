"""Claude's cache serves a prefix only once a reply to it has begun, so of calls that share one, one goes first."""

import hashlib
import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pipeline.llm.costs import estimate_tokens
from pipeline.llm.messages import Request, UserTurn

LONGEST_WAIT = 15
CACHE_LIFE = 300


@dataclass
class _Prefix:
    begun: threading.Event = field(default_factory=threading.Event)
    last_used: float = 0


class SharedPrefixes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[str, _Prefix] = {}

    @contextmanager
    def turn(self, request: Request) -> Iterator[threading.Event | None]:
        """The call that goes first is given an event, to set when its reply begins. The others wait for that."""
        key = _key(request)
        if key is None:
            yield None
            return
        prefix, first = self._join(key)
        if not first:
            prefix.begun.wait(LONGEST_WAIT)
            yield None
            return
        try:
            yield prefix.begun
        finally:
            if not prefix.begun.is_set():
                prefix.last_used = float("-inf")  # Nothing was cached, so the next call goes first again.
                prefix.begun.set()

    def _join(self, key: str) -> tuple[_Prefix, bool]:
        with self._lock:
            now = time.monotonic()
            self._known = {key: known for key, known in self._known.items() if now - known.last_used < CACHE_LIFE}
            first = key not in self._known
            prefix = self._known.setdefault(key, _Prefix())
            prefix.last_used = now
            return prefix, first


def _key(request: Request) -> str | None:
    """A digest of all that must match for a hit, or None where nothing would be cached."""
    opening = request.turns[0]
    if request.provider != "anthropic" or not isinstance(opening, UserTurn) or not opening.shared:
        return None
    prefix = [request.model_dump(include={"model", "system", "tools", "output_schema", "effort"}), opening.shared]
    if estimate_tokens(prefix) < _shortest_cached(request.model_name):
        return None
    return hashlib.sha256(json.dumps(prefix).encode()).hexdigest()


def _shortest_cached(model: str) -> int:
    if "haiku-4" in model:
        return 4096
    return 1024 if re.search(r"-4-|sonnet-5$", model) else 512
