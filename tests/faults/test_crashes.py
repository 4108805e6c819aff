"""Real processes, really killed, on both databases. `python -m tests.faults.soak` does the same at length."""

import errno
import os
import signal
import threading
import time
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest
from django.utils import timezone

from pipeline.actions.overrides import reject_run
from pipeline.engine.driver import _claimable
from pipeline.engine.leases import claim
from pipeline.flows.routing import Halt
from pipeline.models import Run
from pipeline.steps import kinds
from pipeline.steps.assignment import Outcome
from pipeline.threads import side_by_side
from tests.faults.storm import SMALL, descendants, is_sound, send, storm
from tests.support.newsroom import memo
from tests.support.postgres import own_postgres
from tests.support.shell import eventually


@contextmanager
def review_held(trial):
    """The next peer review is not answered until the block ends. Gives a function that waits until it is asked for."""
    asked, released = threading.Event(), threading.Event()

    def hold(request):
        if request.title == "PeerReview" and not asked.is_set():
            asked.set()
            released.wait(120)

    trial.before_reply = hold
    try:
        yield lambda: eventually(asked.is_set)
    finally:
        released.set()


def lost(trial):
    return trial.tally()["calls_lost_in_flight"]


def strike(trial, blows):
    for blow in blows:
        trial.start()
        trial.strike(blow)
    assert is_sound(tally := trial.tally(), trial.started), tally
    assert tally["takeovers"]


def one_machine(folder, workspace):
    with storm(folder, lease=2, workers=1, workspace=workspace) as trial:
        with review_held(trial) as asked:
            command, run = trial.write()
            asked()
            command.send_signal(signal.SIGINT)
            assert command.wait(30) == 130
        assert trial.query(f"SELECT status FROM pipeline_run WHERE id = {run}") == [("paused",)]
        assert trial.shells[0].json("resume", run)["status"] == "completed"
        assert lost(trial) == 1

        with review_held(trial) as asked:
            trial.start()
            asked()
            send(signal.SIGKILL, descendants(trial.workers[0].pid)[2:])
        assert lost(trial) == 2

        strike(trial, ["freeze", "foreground", "supervisor"])
    assert "Traceback" not in (folder / "said.log").read_text()


def two_machines(folder, _):
    with own_postgres() as database, storm(folder, url=database.url, lease=2, workers=2) as trial:
        with review_held(trial) as asked:
            trial.start()
            asked()
            database.stop()
        time.sleep(trial.lease + 0.5)
        database.start()
        assert (lost(trial), trial.tally()["takeovers"]) == (0, 0)
        assert "Failed to pull" not in "".join(log.read_text() for log in folder.glob("*/workspace/pensieve.log"))

        strike(trial, ["stall", "worker", "cluster"])


def test_work_survives_kills_freezes_ctrl_c_and_a_restart_of_the_database(tmp_path_factory, migrated_workspace):
    """On SQLite and PostgreSQL side by side, since both mostly wait for leases to end."""
    folders = {trial: tmp_path_factory.mktemp(trial.__name__) for trial in (one_machine, two_machines)}

    side_by_side(lambda trial: trial(folders[trial], migrated_workspace), folders)


@pytest.mark.parametrize("place", [0, 19])
def test_a_run_that_keeps_killing_its_worker_is_set_aside_alone(newsroom, place):
    """The worst case: it strikes before any neighbour has saved a result."""
    flow = newsroom.flow("name: one\ndeliverable: one.md\nsteps:\n  one: {prompt: work.md}")
    runs = [newsroom.start(flow, offline=True) for _ in range(20)]
    killer = runs[place]

    while Run.objects.under_way().exists():
        held = {}
        while taken := _claimable(25, set(held.values())):
            held |= {run_id: claim(run_id) for run_id in taken}
        if killer.pk in held and Run.objects.get(pk=killer.pk).crashes < 7:
            Run.objects.exclude(lease=None).update(lease_ends=timezone.now() - timedelta(seconds=1))
            continue
        assert not Run.objects.filter(crashes__gte=7).exclude(pk=killer.pk)
        Run.objects.filter(pk__in=held.keys() - {killer.pk}).update(status=Run.Status.COMPLETED, lease=None)
        if killer.pk in held:
            Run.objects.filter(pk=killer.pk).update(lease=None)
            killer = newsroom.drive(killer)

    assert (killer.status, killer.halt_reason) == (Run.Status.FAILED, Halt.CRASHES)
    assert newsroom.resume(killer).status == Run.Status.COMPLETED


def test_a_saved_result_clears_a_run_of_suspicion(newsroom):
    run = newsroom.start(newsroom.flow("name: one\ndeliverable: one.md\nsteps:\n  one: {prompt: work.md}"))
    Run.objects.update(crashes=2)

    assert newsroom.drive(run).crashes == 0


def test_a_result_that_cannot_be_stored_fails_its_stage_and_no_more(newsroom, monkeypatch):
    def save():
        Run.objects.update(budget_usd=None)

    monkeypatch.setitem(kinds.WORK, "agent", lambda _: Outcome("Done.", {"leaves.json": "{}"}, save=save))

    run = newsroom.run("brew")

    assert (run.status, run.halt_reason, run.project.artifacts.count()) == (Run.Status.FAILED, Halt.ERROR, 0)


@pytest.mark.parametrize(("files_that_fit", "then"), [(1, "resume"), (2, "resume"), (2, "reject")])
def test_a_disk_that_fills_during_publication_loses_nothing(newsroom, monkeypatch, files_that_fit, then):
    newsroom.configure("memory.enabled", "false")
    newsroom.model.usual["section"] = lambda asked: newsroom.model.section(asked, 1)
    site, written = newsroom.settings.SITE, count()
    site.index_file.parent.mkdir(parents=True)
    site.index_file.write_text(before := '[{"slug": "by-hand"}]')

    def flush(_):
        if next(written) >= files_that_fit:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", flush)
        run = newsroom.run(parameters=SMALL, sources=[memo(0)], web=False)
    paid_for = len(newsroom.server.asked)

    assert (run.status, site.index_file.read_text()) == (Run.Status.FAILED, before)
    assert "No space left" in run.message

    run = newsroom.resume(run) if then == "resume" else newsroom.act(reject_run, run, reason="No.")

    files = [file for file in site.root.rglob("*") if file.is_file()]
    assert (len(newsroom.posts), len(files)) == ((2, 3) if then == "resume" else (1, 1))
    assert len(newsroom.server.asked) == paid_for
