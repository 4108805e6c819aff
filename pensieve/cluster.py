"""The head of a Django-Q cluster, forked by the supervisor. It ends its whole group when any part is lost."""

import logging
import multiprocessing
import os
import signal
import time
from typing import cast

from django.conf import settings
from django.db import Error, connection
from django_q.cluster import Cluster
from django_q.signals import post_spawn

import pipeline.tasks.driving  # noqa: F401  Loaded before the fork, so that the workers share it.
from pensieve.pulses import Pulses
from pipeline.models.workers import BEAT_SECONDS, Worker
from pipeline.tasks.clock import ensure_schedules
from pipeline.threads import in_background

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.25


def lead_cluster(supervisor: int) -> None:
    os.setpgid(0, 0)
    ensure_schedules()
    connection.close()
    head, parts_started = os.getpid(), multiprocessing.RawValue("i", 0)
    workers = cast(int, settings.Q_CLUSTER["workers"])
    parts = workers + 2  # And a pusher and a monitor.

    def count_part() -> None:
        """The sentinel replaces a lost part and tells no one, but it has to fork to do so."""
        if os.getppid() == head:
            parts_started.value += 1

    os.register_at_fork(after_in_parent=count_part)
    pulses = Pulses(workers, most_missed=round(settings.LEASE_SECONDS / CHECK_SECONDS))
    post_spawn.connect(pulses.start)
    cluster = Cluster()
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    try:
        cluster.start()
        in_background(lambda: _show_signs_of_life(supervisor))
        while (
            os.getppid() == supervisor
            and cluster.sentinel.is_alive()
            and parts_started.value <= parts
            and pulses.look()
        ):
            time.sleep(CHECK_SECONDS)
    finally:
        os.killpg(0, signal.SIGKILL)


def _show_signs_of_life(supervisor: int) -> None:
    while True:
        try:
            Worker.objects.beat(Worker.name_for(supervisor))
        except Error as error:
            logger.error("Could not record that the worker is alive: %s", error)
            connection.close()
        time.sleep(BEAT_SECONDS)
