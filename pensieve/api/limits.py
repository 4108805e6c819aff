"""How much one request may hold, and how fast one token may ask."""

import threading
import time
from dataclasses import dataclass, field

from django.conf import settings
from django.http import HttpRequest

from pipeline.errors import BadInput
from pipeline.web.documents import MAX_FILE_BYTES

FORM_OVERHEAD = 100_000


class TooLarge(BadInput):
    pass


class TooFast(BadInput):
    pass


@dataclass
class Rate:
    """A bucket for each token. It is kept in the process, since one in the database would make every read a write."""

    what: str
    burst: int
    per_second: float
    _left: dict[str, tuple[float, float]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def spend(self, token: str) -> None:
        with self._lock:
            now = time.monotonic()
            left, then = self._left.get(token, (self.burst, now))
            left = min(self.burst, left + (now - then) * self.per_second)
            if left < 1:
                raise TooFast(
                    f"A token may make {self.burst:,} {self.what} at once, then {self.per_second:g} a second."
                )
            self._left[token] = (left - 1, now)


READS = Rate("reads", burst=30_000, per_second=200)
CHANGES = Rate("changes", burst=2_000, per_second=10)


def admit(request: HttpRequest, token: str, *, takes_files: bool) -> None:
    """Before any of the body is read."""
    (READS if request.method == "GET" else CHANGES).spend(token)
    most = MAX_FILE_BYTES + FORM_OVERHEAD if takes_files else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if int(request.META.get("CONTENT_LENGTH") or 0) > most:
        advice = "Split the file." if takes_files else "Send a large source to /api/v1/uploads first."
        raise TooLarge(f"The body is over {most:,} bytes. {advice}")
