"""Notices a worker that has frozen. It keeps its locks, so it must be ended as if it had died."""

import multiprocessing
import time

from pipeline.threads import in_background

PULSE_SECONDS = 0.25


class Pulses:
    """Made before the workers are forked. Time is counted in looks, so that a suspended machine loses no worker."""

    def __init__(self, workers: int, *, most_missed: int) -> None:
        self._started = multiprocessing.Value("i", 0)
        self._missed = multiprocessing.RawArray("i", workers)
        self._most_missed = most_missed

    def start(self, **_: object) -> None:
        """In each new worker."""
        with self._started.get_lock():
            number = self._started.value
            self._started.value += 1
        if number < len(self._missed):
            in_background(lambda: self._beat(number))

    def look(self) -> bool:
        """Whether every worker has been heard from lately."""
        for number in range(len(self._missed)):
            self._missed[number] += 1
        return bool(max(self._missed) <= self._most_missed)

    def _beat(self, number: int) -> None:
        while True:
            self._missed[number] = 0
            time.sleep(PULSE_SECONDS)
