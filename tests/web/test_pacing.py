import pytest

from pipeline.web import pacing
from pipeline.web.connections import NoAnswer
from pipeline.web.pacing import Pace


class Clock:
    now = 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_turns_start_apart_and_wait_out_a_hold(monkeypatch):
    monkeypatch.setattr(pacing, "time", clock := Clock())
    pace, starts = Pace(at_once=1, interval=3), []

    for hold in (0, 0, 10, 1):
        pace.hold(hold)
        with pace.turn():
            starts.append(clock.now)

    assert starts == [0, 3, 13, 16]


def test_no_more_turns_run_at_once_than_allowed(monkeypatch):
    monkeypatch.setattr(pacing, "MAX_QUEUE_SECONDS", 0)
    pace = Pace(at_once=2)

    with pace.turn(), pace.turn(), pytest.raises(NoAnswer, match="waiting"), pace.turn():
        pass
