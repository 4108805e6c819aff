"""Keeps a long-lived process near the memory that it is using."""

import ctypes
import gc
from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # From glibc's malloc.h.

_clearers: list[Callable[[], None]] = []


def cached_while_busy[Function: Callable[..., Any]](most: int) -> Callable[[Function], Function]:
    """For a cache of whole sources, which may be large and are of no use once their runs have stopped."""

    def decorate(function: Function) -> Function:
        cached = lru_cache(maxsize=most)(function)
        _clearers.append(cached.cache_clear)
        return cast(Function, cached)

    return decorate


def keep_heap_small() -> None:
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)  # Threads that take turns at the GIL gain nothing from heaps of their own.
        mallopt(_M_MMAP_THRESHOLD, 60_000)  # Large texts and buffers then go back to the system as they are freed.


def collect_seldom() -> None:
    """By default the collector would look through every run's sources and indexes all the time."""
    gc.set_threshold(50_000, 10, 10)


def give_back_memory() -> None:
    """The next burst of runs may fall to another process."""
    for clear in _clearers:
        clear()
    gc.collect()
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
