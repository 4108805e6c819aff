"""Two real workers, with a workspace each and one PostgreSQL, share runs. Then one is killed with runs in hand.

TEST_POSTGRES_URL=postgres://... python -m tests.benchmarks.clusters [RUNS]
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg

from tests.support.model_server import ModelServer
from tests.support.shell import Shell, empty_postgres_database, eventually

STEPS = ("one", "two", "three", "four", "five")
HELD_STEP = "three"
REPLY_SECONDS = 0.5
START = """
from pathlib import Path
from pipeline.actions.permissions import operator
from pipeline.actions.starting import Commission, start_run
from pipeline.actions.workspace import change_setting
from pipeline.flows.catalog import load_flow
change_setting("memory.enabled", "false", by=operator())  # Or a sixth step would follow.
flow = load_flow(Path({file!r}))
for number in range({first}, {first} + {count}):
    start_run(Commission(flow, f"Topic number {{number}}."), by=operator())
"""


class Trial:
    """Each worker has a model server of its own, which signs its replies. So the database shows who did what."""

    def __init__(self, folder, url, stack, reply_seconds):
        self.database = stack.enter_context(psycopg.connect(url, autocommit=True))
        self.calls, self.open, self.reply_seconds = [], threading.Event(), reply_seconds
        self.open.set()
        self.flow = _write_flow(folder)
        self.shells = {name: self._shell(folder / name, url, stack) for name in ("a", "b", "desk")}
        # Both start at once on a database without tables, so they also race to migrate it.
        self.workers = {name: stack.enter_context(self.shells[name].background("worker")) for name in ("a", "b")}
        stack.callback(self.open.set)
        for worker in self.workers.values():
            assert "running" in (said := worker.stderr.readline()), said + worker.stderr.read()

    def share(self, runs):
        began = self._start(runs)
        self._wait_for_the_end()
        return self._tally() | {"seconds": round(time.monotonic() - began, 1)}

    def kill_one(self, runs):
        self.open.clear()
        self._start(runs)
        eventually(lambda: len(self._held()) == runs)
        victim, in_hand = Counter(self._held()).most_common(1)[0]
        _kill(self.workers[victim])
        killed = time.monotonic()
        self.open.set()
        self._wait_for_the_end()
        taken_over = self._query("SELECT count(*) FROM pipeline_event WHERE kind = 'recovered' AND run_id > %s")[0][0]
        outcome = {"killed": victim, "runs_it_held": in_hand, "runs_taken_over": taken_over}
        return self._tally() | outcome | {"seconds_after_the_kill": round(time.monotonic() - killed, 1)}

    def _shell(self, folder, url, stack):
        def answer(asked):
            said = asked.system + asked.prompt
            step = re.search(r"This is step (\w+)", said)[1]
            self.calls.append((folder.name, re.search(r"Topic number (\d+)", said)[1], step))
            if step == HELD_STEP:
                self.open.wait(300)
            time.sleep(self.reply_seconds)
            return folder.name

        folder.mkdir()
        server = stack.enter_context(ModelServer(answer))
        model = {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": server.key}
        return Shell(folder, DATABASE_URL=url, PENSIEVE_MODEL_DEFAULT="openai:any", PENSIEVE_MAX_CALLS="500", **model)

    def _start(self, runs):
        self.calls.clear()
        self.earlier = self.database.execute("SELECT count(*) FROM pipeline_run").fetchone()[0]
        began = time.monotonic()
        self.shells["desk"].python(START.format(file=str(self.flow), first=self.earlier, count=runs))
        return began

    def _held(self):
        return [name for name, _, step in self.calls if step == HELD_STEP]

    def _query(self, sql):
        return self.database.execute(sql, [self.earlier]).fetchall()

    def _wait_for_the_end(self):
        eventually(
            lambda: not self._query("SELECT 1 FROM pipeline_run WHERE status IN ('ready', 'running') AND id > %s")
        )

    def _tally(self):
        saves = self._query("SELECT project_id, name, text FROM pipeline_artifact WHERE project_id > %s")
        finishes = self._query(
            "SELECT run_id, subject FROM pipeline_event WHERE kind = 'stage_finished' AND run_id > %s"
        )
        return {
            "runs": dict(self._query("SELECT status, count(*) FROM pipeline_run WHERE id > %s GROUP BY status")),
            "stages_saved_by": dict(Counter(text.strip() for _, _, text in saves)),
            "stages_saved_twice": _repeats([save[:2] for save in saves]) + _repeats(finishes),
            "calls_repeated": _repeats([call[1:] for call in self.calls]),
        }


@contextmanager
def two_workers(folder, reply_seconds=REPLY_SECONDS):
    with empty_postgres_database() as url, ExitStack() as stack:
        yield Trial(folder, url, stack, reply_seconds)


def _write_flow(folder):
    steps = {
        step: {"prompt": f"{step}.md", "next": after} for step, after in zip(STEPS, [*STEPS[1:], "done"], strict=True)
    }
    for step in STEPS:
        (folder / f"{step}.md").write_text(f"This is step {step}.")
    (folder / "flow.yaml").write_text(json.dumps({"name": "chain", "deliverable": f"{STEPS[-1]}.md", "steps": steps}))
    return folder / "flow.yaml"


def _repeats(things):
    return len(things) - len(set(things))


def _kill(worker):
    """As a power cut would: the supervisor, and the process group of the cluster under it."""
    heads = subprocess.run(["pgrep", "-P", str(worker.pid)], capture_output=True, text=True).stdout.split()
    worker.kill()
    for head in heads:
        with suppress(ProcessLookupError):
            os.killpg(int(head), signal.SIGKILL)


def main(runs=100):
    with tempfile.TemporaryDirectory() as folder, two_workers(Path(folder)) as trial:
        results = {"shared": trial.share(runs), "one_killed": trial.kill_one(runs)}
    print(json.dumps(results))
    sound = (each["runs"] == {"completed": runs} and not each["stages_saved_twice"] for each in results.values())
    sys.exit(0 if all(sound) and len(results["shared"]["stages_saved_by"]) == 2 else 1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
