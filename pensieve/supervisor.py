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
from contextlib import suppress

from django.db import Error, connection
from django.db.models.functions import Now
from django_q.models import OrmQ

from pensieve.cli.terminal import say
from pipeline.actions.runs import wake_a_worker
from pipeline.agents.services import Services
from pipeline.errors import PensieveError
from pipeline.models import Run

logger = logging.getLogger(__name__)

CHECK_SECONDS = 1.0
MOST_WAITING_TASKS = 3


def supervise() -> None:
    if not hasattr(os, "killpg"):
        raise PensieveError("The worker needs Linux or macOS. On Windows, run it in WSL.")
    Services.from_settings()  # A faulty set-up is reported here, and not in a log.
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    say("The worker is running. Stop it with Ctrl-C.")
    while not stopping.is_set():
        _run_cluster(stopping)
        if not stopping.is_set():
            say("Part of the worker died. Starting it again.")


def _run_cluster(stopping: threading.Event) -> None:
    # -P keeps a pipeline.py in the current folder from standing in for ours.
    cluster = subprocess.Popen([sys.executable, "-P", "-m", "pensieve.cluster", str(os.getpid())], process_group=0)
    try:
        while not stopping.wait(CHECK_SECONDS) and cluster.poll() is None:
            _wake_for_dropped_runs()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cluster.pid, signal.SIGKILL)
        cluster.wait()


def _wake_for_dropped_runs() -> None:
    """A driver that died took its task with it, and the broker would hand that out again only minutes later."""
    try:
        if Run.objects.claimable().exists() and OrmQ.objects.filter(lock__lte=Now()).count() < MOST_WAITING_TASKS:
            wake_a_worker()
    except Error:
        logger.exception("Could not look for dropped runs")
        connection.close()
