"""Real workers and commands write small articles, and are killed and frozen at random moments."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from statistics import median

import psycopg

from pipeline.threads import in_background
from tests.support.library import report_text
from tests.support.model_server import ModelServer
from tests.support.shell import Shell, eventually
from tests.support.staff import Staff

BLOWS = ("worker", "cluster", "supervisor", "foreground", "freeze", "stall")
SMALL = {"min_words": 20, "min_sources": 1}
FEEDER = f"""
import sys
from pensieve.workspace import open_workspace
open_workspace()
from django.db import connection
from pipeline.actions.permissions import operator
from pipeline.actions.starting import Commission, start_run
from pipeline.flows.catalog import builtin_flow
from tests.support.newsroom import memo
for brief in sys.stdin:
    commission = Commission(builtin_flow("research-blog"), brief, parameters={SMALL}, sources=[memo(0)], web=False)
    print(start_run(commission, by=operator()).pk, flush=True)
    connection.close()
"""


def processes():
    """From each living process to its parent."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    return {int(pid): int(parent) for pid, parent, state in map(str.split, table.splitlines()) if state[0] != "Z"}


def descendants(pid, parents=None):
    parents = parents or processes()
    children = [child for child, parent in parents.items() if parent == pid]
    return [each for child in children for each in (child, *descendants(child, parents))]


def send(number, pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


class Storm:
    """On PostgreSQL each worker has a workspace of its own, as on two machines. They share the site's folder."""

    def __init__(self, folder, stack, *, url, lease, seed, workers, workspace):
        self.folder, self.url, self.lease, self.dice = folder, url, lease, random.Random(seed)
        self.staff, self.reply_seconds, self.before_reply = Staff(None), 0.15, lambda asked: None
        self.staff.usual["section"] = lambda asked: self.staff.section(asked, 1)
        self.server = stack.enter_context(ModelServer(self._answer))
        self.index = folder / "site/content/blog/en/posts.json"
        self.started, self.blows, self.waits, self.stalled, self.faults = 0, Counter(), [], set(), []
        self.seen, self.workers, self._over = set(), [], threading.Event()
        (folder / "memo.txt").write_text(report_text(0))
        if workspace:
            shutil.copytree(workspace, folder / "workspace")
        self.shells = [self._shell(folder / f"machine {number}" if url else folder) for number in range(workers)]
        stack.callback(self._end)
        self.workers += [self.command(shell, "worker") for shell in self.shells]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.feeder = stack.enter_context(
            subprocess.Popen([sys.executable, "-c", FEEDER], env=self.shells[0].env, **pipes)
        )
        self._reader = in_background(self._read_the_site)

    def start(self, brief=""):
        self.started += 1
        print(brief or f"Battery storage, part {self.started}", file=self.feeder.stdin, flush=True)
        return int(self.feeder.stdout.readline())

    def write(self):
        """In the foreground."""
        self.started += 1
        settings = [word for name, value in SMALL.items() for word in ("--set", f"{name}={value}")]
        brief = f"Battery storage, part {self.started}"
        process = self.command(
            self.shells[0], "write", brief, "--no-web", "--source", self.folder / "memo.txt", *settings
        )
        mine = f"SELECT r.id FROM pipeline_run r JOIN pipeline_project p ON p.id = project_id WHERE brief = '{brief}'"
        return process, eventually(lambda: self.query(mine))[0][0]

    def strike(self, blow):
        """Waits for work to be under way, and afterwards for each run that was hit to be taken up again."""
        if blow == "foreground":
            process, _ = self.write()
        else:
            eventually(self.leases)
        time.sleep(self.dice.uniform(0, 0.8))
        busy = self.leases()
        self.blows[blow] += 1
        self.blows["with runs in hand"] += bool(busy)
        struck = time.monotonic()
        if blow == "foreground":
            process.kill()
            process.wait()
        elif blow == "stall":
            self._stall(self.dice.choice(self.workers))
        else:
            self._strike_workers(blow)
        ended = self.query("SELECT max(lease_ends) FROM pipeline_run")[0][0]
        # A run has gone on once it has a later lease, or needs none.
        eventually(lambda: not ended or not self.query(f"SELECT 1 FROM pipeline_run WHERE lease_ends <= '{ended}'"))
        self.waits.append((blow, round(time.monotonic() - struck, 1)))
        # A run that loses every driver before it can save anything is rightly set aside.
        eventually(lambda: not self.query("SELECT 1 FROM pipeline_run WHERE crashes > 1 AND status = 'running'"))

    def leases(self):
        return dict(self.query("SELECT id, lease FROM pipeline_run WHERE lease IS NOT NULL"))

    def wait_for_the_end(self):
        eventually(lambda: not self.query("SELECT 1 FROM pipeline_run WHERE status IN ('ready', 'running')"), 300)

    def query(self, sql):
        connection = (
            psycopg.connect(self.url) if self.url else sqlite3.connect(self.shells[0].home / "pensieve.sqlite3")
        )
        with closing(connection):
            return connection.execute(sql).fetchall()

    def command(self, shell, *arguments):
        with (self.folder / "said.log").open("a") as log:
            return subprocess.Popen([shell.command, *map(str, arguments)], env=shell.env, stdout=log, stderr=log)

    def tally(self):
        """The first run must have been left in peace: it shows which calls an article takes."""
        self.wait_for_the_end()
        calls = self.query(
            "SELECT run_id, step, task, kind FROM pipeline_call JOIN pipeline_stage s ON s.id = stage_id"
        )
        usual = Counter(call[1:] for call in calls if call[0] == 1)
        extra = {True: [], False: []}
        for (run, *call), count in Counter(calls).items():
            extra[run in self.stalled] += [(run, *call)] * (count - usual[tuple(call)])
        saves = self.query("SELECT project_id, name FROM pipeline_artifact WHERE stage_id IS NOT NULL")
        ends = self.query(
            "SELECT run_id, kind, subject FROM pipeline_event WHERE kind IN ('stage_finished', 'published')"
        )
        return {
            "runs": dict(self.query("SELECT status, count(*) FROM pipeline_run GROUP BY status")),
            "blows": dict(self.blows),
            "takeovers": self.query("SELECT count(*) FROM pipeline_event WHERE kind = 'recovered'")[0][0],
            "longest_waits": dict(sorted(self.waits)),
            "median_wait": median([seconds for _, seconds in self.waits] or [0]),
            "calls_stored": len(calls),
            "calls_lost_in_flight": len(self.server.asked) - sum(call[3] == "model" for call in calls),
            "calls_stored_late_by_a_stalled_worker": len(extra[True]),
            "calls_paid_twice": extra[False],
            "stages_saved_twice": self._saved_twice(saves) + len(ends) - len(set(ends)),
            "site_faults": self.faults + self._disagreements(),
        }

    def _saved_twice(self, saves):
        usual = Counter(name for project, name in saves if project == 1)
        return sum(max(0, count - usual[name]) for (_, name), count in Counter(saves).items())

    def _shell(self, folder):
        settings = {"PENSIEVE_LEASE_SECONDS": str(self.lease), "PENSIEVE_SITE_DIR": str(self.folder / "site")}
        shell = Shell(folder, DATABASE_URL=self.url, **settings)
        shell.use_claude(self.server)
        return shell

    def _answer(self, asked):
        self.before_reply(asked)
        time.sleep(self.reply_seconds)
        return self.staff(asked)

    def _strike_workers(self, blow):
        """All of them, since it cannot be told from here which has the runs."""
        for number, supervisor in enumerate(self.workers):
            cluster = descendants(supervisor.pid)
            self.seen.update(cluster)
            if blow == "supervisor":
                supervisor.kill()
                supervisor.wait()
                eventually(lambda: not processes().keys() & cluster)  # noqa: B023
                self.workers[number] = self.command(self.shells[number], "worker")
            else:
                spared = 0 if blow == "cluster" else 2  # The cluster's head and its sentinel.
                send(signal.SIGSTOP if blow == "freeze" else signal.SIGKILL, cluster[spared:])

    def _stall(self, supervisor):
        """As when a machine is suspended. It wakes to find its runs gone, with replies in hand."""
        machine = [supervisor.pid, *descendants(supervisor.pid)]
        send(signal.SIGSTOP, machine)
        try:
            self.stalled.update(self.leases())
            time.sleep(self.lease + 2)
        finally:
            send(signal.SIGCONT, machine)

    def _read_the_site(self):
        while not self._over.wait(0.05):
            try:
                entries = json.loads(self.index.read_text()) if self.index.exists() else []
            except ValueError:
                self.faults.append("posts.json was not valid")
            else:
                self.faults += [each["path"] for each in entries if not (self.folder / "site" / each["path"]).exists()]

    def _disagreements(self):
        if self._reader.done():
            self._reader.result()
        saved = dict(self.query("SELECT slug, mdx FROM publishing_publication WHERE status = 'published'"))
        written = {file.stem: file.read_text() for file in (self.folder / "site").rglob("*.mdx")}
        listed = sorted(entry["slug"] for entry in json.loads(self.index.read_text()))
        completed = self.query("SELECT count(*) FROM pipeline_run WHERE status = 'completed'")[0][0]
        checks = {"files": written == saved, "index": listed == sorted(saved), "count": len(saved) == completed}
        return [name for name, agrees in checks.items() if not agrees]

    def _end(self):
        self._over.set()
        for worker in self.workers:
            self.seen.update(descendants(worker.pid))
            worker.terminate()
        assert [worker.wait(30) for worker in self.workers] == [0] * len(self.workers)
        eventually(lambda: not processes().keys() & self.seen)


@contextmanager
def storm(folder, *, url="", lease=4, seed=0, workers=2, workspace=None):
    with ExitStack() as stack:
        made = Storm(folder, stack, url=url, lease=lease, seed=seed, workers=workers, workspace=workspace)
        made.start()
        made.wait_for_the_end()
        yield made


def is_sound(tally, runs):
    faults = (tally[name] for name in ("calls_paid_twice", "stages_saved_twice", "site_faults"))
    return tally["runs"] == {"completed": runs} and not any(faults)


def is_prompt(tally):
    """After a supervisor is killed, the time is mostly that of starting the command again."""
    return all(seconds <= 15 for blow, seconds in tally["longest_waits"].items() if blow != "supervisor")
