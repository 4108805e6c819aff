import threading
import time
from functools import partial

from memory.words import count_words
from pipeline.llm.messages import OnText
from pipeline.steps.assignment import Assignment

EVERY_SECONDS = 0.5
MOST_A_SECOND = 10  # For all runs together: with hundreds under way, each is shown less often.


class LiveText:
    """Shows people a text whose parts are being written side by side."""

    _any_shown_at = 0.0

    def __init__(self, assignment: Assignment, parts: int = 1) -> None:
        self._assignment = assignment
        self._parts = [""] * parts
        self._shown_at = 0.0
        self._showing = threading.Lock()

    def part(self, index: int = 0) -> OnText:
        return partial(self._grew, index)

    def _grew(self, index: int, text: str) -> None:
        self._parts[index] = text
        with self._showing:
            now = time.monotonic()
            if now - self._shown_at < EVERY_SECONDS or now - LiveText._any_shown_at < 1 / MOST_A_SECOND:
                return
            self._shown_at = LiveText._any_shown_at = now
        whole = "\n\n".join(filter(None, self._parts))
        self._assignment.report(f"Writing: {count_words(whole):,} words so far", whole)
