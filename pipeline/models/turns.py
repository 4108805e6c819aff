"""Makes SQLite's writers take turns, across threads and processes.

Its write lock has no queue: whoever is refused sleeps ever longer, so a busy worker or desk could keep the other out
until it gave up. Here a writer waits in a doorway that holds one, which the last writer must pass to write again.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import Any
lazy import fcntl

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

POLL_SECONDS = 0.001
DOORWAY_SECONDS = 0.5  # Then a writer goes round it, since whoever stands there may have been suspended.

_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


@receiver(connection_created)
def _take_turns(connection: BaseDatabaseWrapper, **_: object) -> None:
    if connection.vendor == "sqlite" and hasattr(os, "fork"):  # Where nothing forks, there is no worker.
        connection.connection.execute("PRAGMA busy_timeout = 3")  # Milliseconds. `_patiently` does the waiting.
        if _in_turn not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]) -> Any:
    connection = context["connection"]
    attempt = partial(execute, sql, parameters, many, context)
    seconds = connection.settings_dict["OPTIONS"]["timeout"]
    if connection.connection.in_transaction or not sql.startswith(_WRITES):
        return _patiently(attempt, seconds)
    with _doorway(f"{connection.settings_dict['NAME']}-turn"):
        return _patiently(attempt, seconds)


def _patiently(attempt: Callable[[], Any], seconds: float) -> Any:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return attempt()
        except OperationalError as error:
            code = getattr(error.__cause__, "sqlite_errorcode", None)
            if code not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY) or time.monotonic() > deadline:
                raise
        time.sleep(POLL_SECONDS)


@contextmanager
def _doorway(path: str) -> Iterator[None]:
    """One thread of a process at a time, so that the desk's many do not outnumber the worker's one."""
    threads, door = _door(path)
    deadline = time.monotonic() + DOORWAY_SECONDS
    with ExitStack() as leaving:
        if threads.acquire(timeout=DOORWAY_SECONDS):
            leaving.callback(threads.release)
            leaving.callback(fcntl.flock, door, fcntl.LOCK_UN)
            while not _enter(door) and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
        yield


def _enter(door: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(door, fcntl.LOCK_EX | fcntl.LOCK_NB)  # `filelock` would take longer than most transactions.
        return True
    return False


@cache
def _door(path: str) -> tuple[threading.Lock, int]:
    return threading.Lock(), os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_door.cache_clear)
