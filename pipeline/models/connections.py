"""Hundreds of threads work on runs, and Django would give each a connection. They borrow one of a few instead."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from django.db import Error, connection, transaction

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def in_transaction(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run as part of the caller's transaction, or else as a new one on a shared connection.

    What the function returns must be loaded: a lazy query would open a connection for the caller's thread.
    """

    def atomically(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            with transaction.atomic():
                return function(*args, **kwargs)
        except Error:
            connection.close()  # The server may have restarted; the next caller connects afresh.
            raise

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if connection.in_atomic_block:
            return function(*args, **kwargs)
        return _threads().submit(atomically, *args, **kwargs).result()

    return wrapper


def close_shared_connections() -> None:
    everyone = threading.Barrier(_size())

    def close() -> None:
        everyone.wait()  # So that each thread takes one of these jobs.
        connection.close()

    for job in [_threads().submit(close) for _ in range(_size())]:
        job.result()


def _size() -> int:
    return 1 if connection.vendor == "sqlite" else 4  # SQLite has one writer at a time anyway.


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_size(), thread_name_prefix="database")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.cache_clear)
