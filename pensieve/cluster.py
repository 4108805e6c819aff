"""The head of a Django-Q cluster, started by the supervisor. It ends its whole group when any part is lost."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import time

from django.conf import settings
from django.db import Error, connection, connections

from pensieve.workspace import open_workspace
from pipeline.threads import in_background

logger = logging.getLogger("pensieve.cluster")

CHECK_SECONDS = 0.25


def main(supervisor: int) -> None:
    open_workspace()
    from django_q.cluster import Cluster
    from django_q.signals import post_spawn

    import pipeline.tasks.driving  # noqa: F401
    from pipeline.llm.client import ModelClient
    from pipeline.tasks.clock import ensure_schedules

    ensure_schedules()
    if settings.MODELS.configured:
        ModelClient(settings.MODELS).warm_up()
    connections.close_all()
    gc.freeze()  # What is loaded by now stays shared between the forked workers.

    workers_started = multiprocessing.Value("i", 0)

    def count_worker(**_: object) -> None:
        with workers_started.get_lock():
            workers_started.value += 1

    post_spawn.connect(count_worker)
    cluster = Cluster()
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(0, signal.SIGKILL))
    try:
        cluster.start()
        in_background(lambda: _show_signs_of_life(supervisor))
        while (
            os.getppid() == supervisor
            and cluster.sentinel.is_alive()
            and workers_started.value <= settings.Q_CLUSTER["workers"]
        ):
            time.sleep(CHECK_SECONDS)
    finally:
        os.killpg(0, signal.SIGKILL)


def _show_signs_of_life(supervisor: int) -> None:
    from pipeline.models.workers import BEAT_SECONDS, Worker

    while True:
        try:
            Worker.objects.beat(Worker.name_for(supervisor))
        except Error as error:
            logger.error("Could not record that the worker is alive: %s", error)
            connection.close()
        time.sleep(BEAT_SECONDS)


if __name__ == "__main__":
    main(int(sys.argv[1]))
