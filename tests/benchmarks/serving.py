"""`pensieve serve` on Linux: memory (PSS of all its processes) and CPU when idle, and with 200 runs at once.

The model is a loopback server, reached through Claude's SDK. It holds its replies until every run is waiting on
one, and then answers at once. The runs are whole research-blog runs, on a loopback web.
"""

import json
import os
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.support.library import pages  # noqa: E402
from tests.support.model_server import ModelServer  # noqa: E402
from tests.support.serving import served  # noqa: E402
from tests.support.shell import Shell, eventually  # noqa: E402
from tests.support.staff import Staff  # noqa: E402
from tests.support.web_server import WebServer  # noqa: E402

IDLE_SECONDS = 20
START = """
from pipeline.actions.permissions import operator
from pipeline.actions.starting import Commission, start_run
from pipeline.flows.catalog import builtin_flow
for number in range({runs}):
    start_run(Commission(builtin_flow("research-blog"), f"Battery storage {{number}}"), by=operator())
"""


def megabytes(processes):
    rollups = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in processes]
    return round(sum(int(text.partition("Pss:")[2].split()[0]) for text in rollups) / 1024)


def cpu_seconds(processes):
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in processes]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def statuses(shell):
    with closing(sqlite3.connect(shell.home / "pensieve.sqlite3", timeout=30)) as database:
        return dict(database.execute("SELECT status, count(*) FROM pipeline_run GROUP BY status"))


def measure(desk, shell, runs, answering):
    eventually(desk.worker_is_alive)
    time.sleep(2)
    processes = desk.processes()
    before = cpu_seconds(processes)
    time.sleep(IDLE_SECONDS)
    idle = {
        "idle_mb": megabytes(processes),
        "idle_cpu_percent": round(100 * (cpu_seconds(processes) - before) / IDLE_SECONDS, 1),
    }
    print(idle, flush=True)

    shell.python(START.format(runs=runs))
    eventually(lambda: statuses(shell) == {"running": runs}, 300)
    waiting = peak = megabytes(processes)
    print({"waiting_mb": waiting}, flush=True)
    answering.set()
    while "running" in statuses(shell):
        desk.web.get("/admin/now/")
        peak = max(peak, megabytes(processes))
        time.sleep(1)
    asked_to_stop = time.monotonic()
    desk.process.terminate()
    desk.process.wait()
    stopped = round(time.monotonic() - asked_to_stop, 1)
    return idle | {"waiting_mb": waiting, "peak_mb": peak, "runs": statuses(shell), "seconds_to_stop": stopped}


def main(runs=200):
    answering = threading.Event()
    with tempfile.TemporaryDirectory() as folder, WebServer(pages()) as web:
        staff, shell = Staff(web), Shell(Path(folder), PENSIEVE_MAX_CALLS=str(runs))
        with ModelServer(lambda asked: answering.wait() and staff(asked)) as server:
            shell.use_claude(server)
            with served(shell) as desk:
                print(json.dumps(measure(desk, shell, runs, answering)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
