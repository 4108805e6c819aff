"""Backs up a large SQLite workspace and restores it into each kind of database, through the real commands.

TEST_POSTGRES_URL=postgres://... python -m tests.benchmarks.backup [PROJECTS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.shell import Shell, empty_postgres_database

FILL = """
import random
from django.db import transaction
from pipeline.actions.permissions import operator
from pipeline.models import Artifact, Event, Project, Run, Stage
random.seed(0)
words = ["".join(random.choices("etaoinshrdlu", k=6)) for _ in range(5000)]
owner = operator()
with transaction.atomic():
    projects = Project.objects.bulk_create(Project(owner=owner, flow="any") for _ in range({projects}))
    runs = Run.objects.bulk_create(Run(project=p, status="completed", budget_usd=1, budget_tokens=1) for p in projects)
    for run in runs:
        Stage.objects.bulk_create(Stage(run=run, step=f"step{{n}}", metrics={{"score": n}}) for n in range(10))
        Event.objects.bulk_create(Event(run=run, kind="stage_finished") for _ in range(10))
        texts = enumerate((" ".join(random.choices(words, k=1500)) for _ in range(3)), 1)
        Artifact.objects.bulk_create(
            Artifact(project=run.project, name="draft.md", version=n, text=text, author=owner) for n, text in texts
        )
"""


def measured(shell, *arguments):
    began = time.monotonic()
    process = subprocess.Popen([shell.command, *map(str, arguments), "--json"], env=shell.env, stdout=subprocess.PIPE)
    rows = sum(json.load(process.stdout)["rows"].values())
    usage = os.wait4(process.pid, 0)[2]
    times = {"seconds": round(time.monotonic() - began, 1), "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1)}
    return {"rows": rows, **times, "peak_mb": usage.ru_maxrss // 1024}


def main(projects=2000):
    with tempfile.TemporaryDirectory() as name, empty_postgres_database() as url:
        source, file = Shell(Path(name, "source")), Path(name, "backup")
        source.python(FILL.format(projects=projects))
        results = {
            "database_mb": (source.home / "pensieve.sqlite3").stat().st_size // 10**6,
            "backup": measured(source, "backup", file) | {"file_mb": file.stat().st_size // 10**6},
            "restore_sqlite": measured(Shell(Path(name, "sqlite")), "restore", file),
            "restore_postgresql": measured(Shell(Path(name, "postgresql"), DATABASE_URL=url), "restore", file),
        }
    print(json.dumps(results))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
