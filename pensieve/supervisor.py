"""Keeps a Django-Q cluster alive, and stops all of it together.

A cluster that loses a process can wedge on a queue's lock, and its workers outlive their parent. So it runs in a
process group of its own, which is only ever ended whole. That is safe at any moment, as a crash is.

The supervisor forks its children, so that they share the memory of what it has loaded. It must start no thread.
"""

import gc
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now
from django_q.models import OrmQ

from pensieve.cli.terminal import say
from pensieve.cluster import lead_cluster
from pensieve.reloading import refresh_services
from pipeline.actions.runs import wake_a_worker
from pipeline.agents.services import Services
from pipeline.errors import PensieveError
from pipeline.heap import keep_heap_small
from pipeline.llm.client import ModelClient
from pipeline.models import Run, Worker

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.25
DROPPED_RUN_SECONDS = 1.0
MOST_WAITING_TASKS = 3

Stopping = Callable[[], bool]


def prepare() -> Stopping:
    """Report a faulty set-up here, and not in a log. The result tells whether a signal has asked us to stop."""
    if not hasattr(os, "killpg"):
        raise PensieveError("The worker needs Linux or macOS. On Windows, run it in WSL.")
    keep_heap_small()
    Services.from_settings()
    received: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: received.append(number))
    return lambda: bool(received)


def fork(work: Callable[[int], None]) -> BaseProcess:
    """`work` is given the supervisor's process id, to notice if that is killed."""
    connection.close()
    gc.collect()
    gc.freeze()  # Or each child's collector would write to, and so copy, all that is loaded.
    child = multiprocessing.get_context("fork").Process(target=work, args=(os.getpid(),))
    child.start()
    return child


def supervise(stopping: Stopping) -> None:
    while not stopping() and (cause := _run_cluster(stopping)):
        say(f"{cause} Starting it again.")


def _run_cluster(stopping: Stopping) -> str:
    if settings.MODELS.configured:
        ModelClient(settings.MODELS).warm_up()
    cluster = fork(lead_cluster)
    assert cluster.pid
    try:
        return _watch(cluster, stopping)
    finally:
        cluster.kill()  # It may not have made its group yet.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cluster.pid, signal.SIGKILL)
        cluster.join()
        with suppress(Error):  # The row would soon be too old to count anyway.
            Worker.objects.filter(name=Worker.name_for(os.getpid())).delete()


def _watch(cluster: BaseProcess, stopping: Stopping) -> str:
    """Why the cluster must be started again, or nothing once we are to stop."""
    started_with, looked_at = (settings.MODELS, settings.SEARCH), time.monotonic()
    while not stopping():
        refresh_services()
        if started_with != (settings.MODELS, settings.SEARCH):
            return "The worker's keys or models changed."
        if time.monotonic() - looked_at >= DROPPED_RUN_SECONDS:
            if not cluster.is_alive():
                return "Part of the worker died."
            _wake_for_dropped_runs()
            looked_at = time.monotonic()
        time.sleep(CHECK_SECONDS)
    return ""


def _wake_for_dropped_runs() -> None:
    """A driver that died took its task with it, and the broker would hand that out again only minutes later."""
    try:
        if Run.objects.claimable().exists() and OrmQ.objects.filter(lock__lte=Now()).count() < MOST_WAITING_TASKS:
            wake_a_worker()
    except Error:
        logger.exception("Could not look for dropped runs")
        connection.close()
