"""Keeps a Django-Q cluster alive, and stops all of it together.

A cluster that loses a process can wedge on a queue's lock, and its workers outlive their parent. So it runs in a
process group of its own, which is only ever ended whole. That is safe at any moment, as a crash is.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now
from django_q.models import OrmQ

from pensieve.cli.terminal import say
from pensieve.reloading import refresh_services
from pipeline.actions.runs import wake_a_worker
from pipeline.agents.services import Services
from pipeline.errors import PensieveError
from pipeline.models import Run, Worker

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.25
DROPPED_RUN_SECONDS = 1.0
MOST_WAITING_TASKS = 3


def prepare() -> threading.Event:
    """Report a faulty set-up here, and not in a log. The event is set when a signal asks us to stop."""
    if not hasattr(os, "killpg"):
        raise PensieveError("The worker needs Linux or macOS. On Windows, run it in WSL.")
    Services.from_settings()
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping


def supervise(stopping: threading.Event) -> None:
    while cause := _run_cluster(stopping):
        say(f"{cause} Starting it again.")


def _run_cluster(stopping: threading.Event) -> str:
    # -P keeps a pipeline.py in the current folder from standing in for ours.
    cluster = subprocess.Popen([sys.executable, "-P", "-m", "pensieve.cluster", str(os.getpid())], process_group=0)
    try:
        return _watch(cluster, stopping)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cluster.pid, signal.SIGKILL)
        cluster.wait()
        with suppress(Error):  # The row would soon be too old to count anyway.
            Worker.objects.filter(name=Worker.name_for(os.getpid())).delete()


def _watch(cluster: subprocess.Popen[bytes], stopping: threading.Event) -> str:
    """Why the cluster must be started again, or nothing once we are to stop."""
    started_with, looked_at = (settings.MODELS, settings.SEARCH), time.monotonic()
    while not stopping.wait(CHECK_SECONDS):
        refresh_services()
        if started_with != (settings.MODELS, settings.SEARCH):
            return "The worker's keys or models changed."
        if time.monotonic() - looked_at >= DROPPED_RUN_SECONDS:
            if cluster.poll() is not None:
                return "Part of the worker died."
            _wake_for_dropped_runs()
            looked_at = time.monotonic()
    return ""


def _wake_for_dropped_runs() -> None:
    """A driver that died took its task with it, and the broker would hand that out again only minutes later."""
    try:
        if Run.objects.claimable().exists() and OrmQ.objects.filter(lock__lte=Now()).count() < MOST_WAITING_TASKS:
            wake_a_worker()
    except Error:
        logger.exception("Could not look for dropped runs")
        connection.close()
