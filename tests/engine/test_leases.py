import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db.backends.signals import connection_created
from django.utils import timezone

from pipeline.actions.overrides import reject_run
from pipeline.agents.services import Services
from pipeline.engine.driver import Driver
from pipeline.engine.leases import claim
from pipeline.flows.routing import Halt
from pipeline.models import Run
from pipeline.steps import kinds
from tests.support.model_server import Say
from tests.support.shell import eventually

TWO_STEPS = "name: two\ndeliverable: two.md\nsteps:\n  one: {prompt: work.md}\n  two: {prompt: work.md, reads: one.md}"


def expire(run):
    Run.objects.filter(pk=run.pk).update(lease_ends=timezone.now() - timedelta(seconds=1))


def test_of_many_claims_one_wins(newsroom):
    run = newsroom.start()

    with ThreadPoolExecutor(8) as pool:
        leases = list(pool.map(claim, [run.pk] * 8))

    assert len(list(filter(None, leases))) == 1


def test_a_stalled_driver_cannot_overwrite_its_successor(newsroom):
    newsroom.settings.LEASE_SECONDS = 600
    asked, go_on = threading.Event(), threading.Event()
    newsroom.model.script("text", [lambda _: asked.set() or (go_on.wait(30) and "Late words.")])
    run = newsroom.start(newsroom.flow(TWO_STEPS))

    with Driver(Services.from_settings()) as stalled:
        advancing = stalled.start(run.pk, claim(run.pk))
        assert asked.wait(30)
        expire(run)
        run = newsroom.drive(run)
        go_on.set()
        advancing.result(30)

    assert run.status == Run.Status.COMPLETED
    assert [(each.name, each.version) for each in run.project.artifacts.order_by("pk")] == [
        ("one.md", 1),
        ("two.md", 1),
    ]
    assert not run.project.artifacts.filter(text__contains="Late").exists()
    assert run.events.filter(kind="recovered").count() == 1


def test_a_driver_that_has_lost_its_run_pays_for_no_more_calls(newsroom):
    run = newsroom.start(
        newsroom.flow(TWO_STEPS.replace("{prompt: work.md}", "{prompt: work.md, tools: [list_files]}"))
    )

    def answer_too_late(_):
        newsroom.meanwhile(reject_run, run, reason="No.")
        return Say(tool_calls=[("list_files", {})])

    newsroom.model.script("text", [answer_too_late])

    assert newsroom.drive(run).status == Run.Status.REJECTED
    assert len(newsroom.server.asked) == 1


def test_the_heartbeat_keeps_a_lease_through_a_long_call(newsroom):
    newsroom.settings.LEASE_SECONDS = 1
    go_on = threading.Event()
    newsroom.model.script("text", [lambda _: go_on.wait(30) and "Slow words."])
    run = newsroom.start(newsroom.flow(TWO_STEPS))

    with Driver(Services.from_settings()) as driver:
        advancing = driver.start(run.pk, claim(run.pk))
        first_end = Run.objects.get().lease_ends
        eventually(lambda: Run.objects.get().lease_ends > first_end + timedelta(seconds=1))
        go_on.set()
        advancing.result(30)

    assert Run.objects.get().status == Run.Status.COMPLETED


def test_one_driver_takes_many_runs_through_a_few_connections(newsroom):
    flow = newsroom.flow(TWO_STEPS)
    for _ in range(30):
        newsroom.start(flow)
    opened = []

    def count(**_):
        opened.append(threading.current_thread().name)

    connection_created.connect(count)
    with Driver(Services.from_settings()) as driver:
        driver.drive_all()
    connection_created.disconnect(count)

    assert Run.objects.filter(status=Run.Status.COMPLETED).count() == 30
    assert len(newsroom.server.asked) == 60
    assert len(opened) <= 5


def test_a_whole_run_opens_no_connection_for_its_own_threads(newsroom):
    opened = []

    def count(**_):
        opened.append(threading.current_thread().name)

    newsroom.settings.LEASE_SECONDS = 600
    newsroom.configure("memory.enabled", "true")
    connection_created.connect(count)
    newsroom.run()
    connection_created.disconnect(count)

    assert [name for name in opened if not name.startswith(("database", "MainThread"))] == []


def test_a_fault_of_our_own_fails_the_run_and_is_logged(newsroom, monkeypatch, caplog):
    monkeypatch.setitem(kinds.WORK, "agent", lambda assignment: 1 / 0)

    run = newsroom.run(newsroom.flow(TWO_STEPS))

    assert (run.status, run.halt_reason) == (Run.Status.FAILED, Halt.ERROR)
    assert "ZeroDivisionError" in caplog.text
