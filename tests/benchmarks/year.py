"""A year of daily runs in one workspace, each on new pages, with a model and a web that answer at once."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.large import timed
from tests.benchmarks.many import megabytes
from tests.benchmarks.world import PAGES, Clock, SlowModel, SlowWeb, page
from tests.benchmarks.writers import Writers, remark
from tests.support.shell import Shell

PROGRAM = "## Priorities\n\n### Tier 1\n\n- Grid-scale battery storage\n"
# A worker's day, for each line of input. Memory that waited for approval would never be recalled, and cost nothing.
WORKER = """
import sys, time
from pensieve.workspace import open_workspace
open_workspace()
from memory.models import Entry, Note, Status
from pipeline.actions import memory
from pipeline.actions.permissions import operator
from pipeline.actions.schedule import start_daily_run_now
from pipeline.tasks.driving import drive
for _ in sys.stdin:
    began = time.process_time()
    run = start_daily_run_now(by=operator())
    drive()
    took = time.process_time() - began
    run.refresh_from_db()
    for entry in Entry.objects.filter(status=Status.PROPOSED):
        memory.approve_entry(entry.pk, by=operator())
    for note in Note.objects.filter(status=Status.PROPOSED):
        memory.approve_note(note.pk, by=operator())
    print(round(took, 2), run.status, flush=True)
"""


class DailyWriters(Writers):
    def _topicproposal(self, asked, rng, turn):
        return {"grounds": remark(rng), "topic": f"Grid batteries on day {self.seed}: {remark(rng)}"}

    def _articleplan(self, asked, rng, turn):
        return super()._articleplan(asked, rng, turn) | {"title": remark(rng)}


def live_through(days, shell, web, model, writers):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", WORKER], env=shell.env, **pipes) as worker:
        for day in range(days):
            writers.seed = day
            web.pages = {f"/reports/{number}": page(number) for number in range(day * PAGES, (day + 1) * PAGES)}
            for seen in (model.calls, model.asked, model.received, web.received):
                seen.clear()
            print(file=worker.stdin)
            cpu, status = worker.stdout.readline().split()
            tokens = sum(count for call in model.calls for name, count in call.items() if name.endswith("input_tokens"))
            today = {"cpu_s": float(cpu), "tokens_in": tokens, "worker_mb": megabytes([worker.pid])}
            print(day + 1, status, today, flush=True)
            yield today | {"completed": status == "completed"}


def main(days=365):
    clock = Clock(speedup=1e6)
    with (
        tempfile.TemporaryDirectory() as folder,
        SlowWeb(clock) as web,
        SlowModel(writers := DailyWriters(web), clock) as model,
    ):
        shell = Shell(Path(folder), PENSIEVE_SEARCH="searxng", SEARXNG_URL=web.url)
        shell.use_claude(model)
        shell("config", "set", "budget.month", "1000")
        (shell.folder / "program.md").write_text(PROGRAM)
        shell("program", "load", "program.md")
        year = list(live_through(days, shell, web, model, writers))
        size = sum(file.stat().st_size for file in shell.home.glob("pensieve.sqlite3*"))
        commands = {name: timed(shell, *name.split()) for name in ("runs", "posts", "backup year.tar")}
    weeks = {
        week: {name: statistics.median(day[name] for day in some) for name in ("cpu_s", "tokens_in", "worker_mb")}
        for week, some in {"first_week": year[:7], "last_week": year[-7:]}.items()
    }
    totals = {"days": days, "completed": sum(day["completed"] for day in year), "database_mb": round(size / 1e6)}
    print(json.dumps(totals | weeks | {"commands_cpu_s": commands}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
