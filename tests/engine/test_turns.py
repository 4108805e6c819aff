import fcntl
import os
import sqlite3
import statistics
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.db import OperationalError, connection, transaction

from pipeline.models import Event
from pipeline.models.connections import is_outage
from tests.support.shell import eventually

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its writers itself."),
]

BUSY_WRITER = """
import time
from pensieve.workspace import load_settings
load_settings()
from django.db import transaction
from pipeline.models import Event
while True:
    with transaction.atomic():
        Event.objects.create(kind="started")
        time.sleep(0.03)
"""


def write_in_a_transaction():
    with transaction.atomic():
        return Event.objects.create(kind="paused")


def write_alone():
    return Event.objects.create(kind="paused")


@pytest.mark.parametrize("write", [write_in_a_transaction, write_alone])
def test_a_process_that_never_stops_writing_lets_another_in(write):
    environment = os.environ | {"DATABASE_URL": f"sqlite:///{connection.settings_dict['NAME']}"}
    with subprocess.Popen([sys.executable, "-c", BUSY_WRITER], env=environment) as busy:
        try:
            went_first = []
            for _ in range(7):
                eventually(lambda: Event.objects.order_by("pk").values_list("kind", flat=True).last() == "started")
                before = Event.objects.latest("pk").pk
                went_first.append(write().pk - before - 1)
        finally:
            busy.kill()

    assert statistics.median(went_first) <= 1


def test_a_writer_that_is_suspended_in_the_doorway_stops_no_other():
    with Path(f"{connection.settings_dict['NAME']}-turn").open("a") as door:
        fcntl.flock(door, fcntl.LOCK_EX)
        written = write_in_a_transaction()

    assert Event.objects.get() == written


def test_a_lock_that_is_never_given_up_is_an_outage(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="locked") as refused:
            write_in_a_transaction()

    assert is_outage(refused.value)
    assert write_in_a_transaction() == Event.objects.get()
