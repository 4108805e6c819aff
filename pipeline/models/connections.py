"""Hundreds of threads work on runs, and Django would give each a connection. They borrow one of a few instead."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps

from django.db import Error, InterfaceError, OperationalError, connection, transaction

PATIENCE_SECONDS = 300.0
RETRY_SECONDS = 0.25
IDLE_TRANSACTION_SECONDS = 30

_PASSING_ON_SQLITE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR")
_PASSING_ON_POSTGRESQL = ("08", "40", "53", "57P")  # No connection, a deadlock, no room, a shutdown.

_set_up = threading.local()


class _NotCommitted(Exception):
    """Its cause may pass, and nothing was stored."""


def in_transaction[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run as part of the caller's transaction, or else as a new one on a shared connection.

    What the function returns must be loaded: a lazy query would open a connection for the caller's thread.
    While the database is away a new transaction is begun again, so that a reply in hand is not lost.
    """

    def atomically(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        may_have_committed = False
        try:
            _limit_idle_transactions()
            with transaction.atomic():
                result = function(*args, **kwargs)
                may_have_committed = connection.vendor != "sqlite"
            return result
        except Error as error:
            connection.close()  # The server may have restarted; the next caller connects afresh.
            if is_outage(error) and not may_have_committed:
                raise _NotCommitted from error
            raise

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if connection.in_atomic_block:
            return function(*args, **kwargs)
        return _patiently(lambda: _threads().submit(atomically, *args, **kwargs).result())

    return wrapper


def is_outage(error: BaseException) -> bool:
    """Whether the same work may well succeed later."""
    if not isinstance(error, OperationalError | InterfaceError):
        return False
    if name := getattr(error.__cause__, "sqlite_errorname", ""):
        return bool(name.startswith(_PASSING_ON_SQLITE))
    state = getattr(error.__cause__, "sqlstate", None)
    return state is None or bool(state.startswith(_PASSING_ON_POSTGRESQL))


def close_shared_connections() -> None:
    everyone = threading.Barrier(_size())

    def close() -> None:
        everyone.wait()  # So that each thread takes one of these jobs.
        connection.close()

    for job in [_threads().submit(close) for _ in range(_size())]:
        job.result()


def _patiently[Result](attempt: Callable[[], Result]) -> Result:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return attempt()
        except _NotCommitted as failure:
            if time.monotonic() > deadline:
                raise failure.__cause__ or failure  # noqa: B904 (the database's error keeps its own cause)
        time.sleep(RETRY_SECONDS)


def _limit_idle_transactions() -> None:
    """A machine that freezes or vanishes in a transaction would otherwise keep its run locked for hours."""
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        if getattr(_set_up, "connection", None) is not connection.connection:
            with connection.cursor() as cursor:
                cursor.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_SECONDS}s'")
            _set_up.connection = connection.connection


def _size() -> int:
    return 1 if connection.vendor == "sqlite" else 4  # SQLite has one writer at a time anyway.


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_size(), thread_name_prefix="database")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.cache_clear)
