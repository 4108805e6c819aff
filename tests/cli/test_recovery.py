"""Real processes, really killed, on both databases."""

import os
import signal
import subprocess
import threading
from collections import Counter
from contextlib import suppress

import pytest

from tests.support.shell import eventually
from tests.support.staff import review

START = """
from pipeline.actions.permissions import operator
from pipeline.actions.starting import Commission, start_run
from pipeline.flows.catalog import builtin_flow
start_run(Commission(builtin_flow("research-blog"), "Battery storage"), by=operator())
"""


class Held:
    """An answer that is not given until the test has done its worst."""

    def __init__(self):
        self.asked, self.released = threading.Event(), threading.Event()

    def __call__(self, asked):
        self.asked.set()
        self.released.wait(120)
        return review(8)


@pytest.fixture
def held(shell, stand_ins):
    staff, server, _ = stand_ins
    shell.use_claude(server)
    shell.env["PENSIEVE_LEASE_SECONDS"] = "3"
    staff.script("PeerReview", [held := Held()])
    yield held
    held.released.set()


def repeats(server):
    return [count for count in Counter((asked.system, asked.prompt) for asked in server.asked).values() if count > 1]


def descendants(pid):
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    children = [int(row[0]) for row in map(str.split, table.splitlines()) if int(row[1]) == pid and row[2][0] != "Z"]
    return [each for child in children for each in (child, *descendants(child))]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, "running"), (signal.SIGINT, "paused")])
def test_after_a_kill_only_the_call_in_flight_is_repeated(shell, held, stand_ins, number, status):
    with shell.background("write", "Battery storage") as writing:
        assert held.asked.wait(60)
        writing.send_signal(number)
        assert "Traceback" not in writing.communicate(timeout=30)[1]
    assert shell.json("runs")[0]["status"] == status

    run = shell.json("resume", 1)

    assert (run["status"], len(run["stages"])) == ("completed", 7)
    assert repeats(stand_ins[1]) == [2]


def test_a_cluster_takes_a_run_through_a_loop_and_the_death_of_its_workers(shell_on_each_database, held, stand_ins):
    shell, (staff, server, _) = shell_on_each_database, stand_ins
    staff.script("PeerReview", [review(4)])

    with shell.background("worker") as worker:
        assert "running" in worker.stderr.readline()
        shell.python(START)
        assert held.asked.wait(90)
        for pid in descendants(worker.pid)[2:]:  # All but the cluster's head and its sentinel.
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        eventually(lambda: staff.asked["EditorialDecision"])
        run = eventually(lambda: next((run for run in shell.json("runs") if run["status"] != "running"), None))
        processes = descendants(worker.pid)
        worker.terminate()
        assert worker.wait(30) == 0

    assert run["status"] == "completed"
    assert [stage["verdict"] for stage in run["stages"] if stage["step"] == "peer_review"] == ["REVISE", "PASS"]
    assert repeats(server) == [2]
    assert processes
    eventually(lambda: not any(map(is_alive, processes)))
