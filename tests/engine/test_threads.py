import threading

import pytest

from pipeline import threads
from pipeline.threads import meanwhile


def test_work_waits_for_the_request_to_leave_unless_its_result_is_wanted(monkeypatch):
    monkeypatch.setattr(threads, "SECONDS_TO_SEND", 3600)
    begun = threading.Event()

    result = meanwhile(lambda: begun.set() or "done")

    assert not begun.wait(0.05)
    assert result() == "done"


def test_work_is_done_though_nobody_asks_for_it(monkeypatch):
    monkeypatch.setattr(threads, "SECONDS_TO_SEND", 0.01)
    begun = threading.Event()

    meanwhile(begun.set)

    assert begun.wait(30)


def test_a_failure_reaches_whoever_asks():
    with pytest.raises(ZeroDivisionError):
        meanwhile(lambda: 1 / 0)()
