import os
import socket
import sys
from contextlib import suppress

from django.conf import settings
from filelock import FileLock, Timeout

from pipeline.agents.services import Services
from pipeline.engine.driver import Driver, any_run_under_way
from pipeline.heap import collect_seldom, give_back_memory


def drive() -> None:
    """Safe to deliver twice. One worker of a cluster drives every run, which leaves the others free."""
    collect_seldom()
    sys.setswitchinterval(0.02)  # Long enough to finish reading a reply, so that hundreds are not half read at once.
    only_driver = FileLock(
        settings.WORKSPACE / "locks" / f"driver-{socket.gethostname()}-{os.getppid()}.lock", timeout=0
    )
    with suppress(Timeout):
        with only_driver:  # Each of a burst of runs brings a task, which need not queue for the database to be told so.
            pass
        # Looking again after letting go catches a run whose own task found the lock taken.
        while any_run_under_way():
            with only_driver, Driver(Services.from_settings()) as driver:
                driver.drive_all()
            give_back_memory()
