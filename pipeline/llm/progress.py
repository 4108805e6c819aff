import time

from pipeline.llm.messages import OnText
from pipeline.llm.reasoning import answer_so_far

INTERVAL = 0.1


class Progress:
    """Passes a growing answer on to a listener a few times a second, however fast it grows."""

    def __init__(self, on_text: OnText | None) -> None:
        self._on_text = on_text
        self._shown = ""
        self._due = 0.0

    def grew(self, text: str) -> None:
        if self._on_text and time.monotonic() >= self._due and (answer := answer_so_far(text)):
            self.show(answer)
            self._due = time.monotonic() + INTERVAL

    def start_over(self) -> None:
        self.show("")
        self._due = 0.0

    def show(self, answer: str) -> None:
        if self._on_text and answer != self._shown:
            self._shown = answer
            self._on_text(answer)
