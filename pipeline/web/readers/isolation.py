"""Parsing in a process of its own, where a file that hangs, crashes or eats memory harms nothing else."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.web.readers.reading import MB, Refusal

MAX_SECONDS = 60
MAX_MEMORY = 1500 * MB
_TOO_HEAVY = f"it is damaged, or needs more than {MAX_MEMORY // MB} MB of memory. Export it again, or split it."
_slots = threading.Semaphore(os.cpu_count() or 2)


def parse_apart(module: str, data: bytes) -> dict[str, Any]:
    """What `module`, run as a program that calls `serve`, makes of `data`."""
    try:
        with _slots:
            child = _run(module, data)
    except subprocess.TimeoutExpired:
        raise Refusal(f"reading it took over {MAX_SECONDS} seconds. Split it into smaller files.") from None
    if child.returncode:
        raise Refusal(_TOO_HEAVY)
    answer: dict[str, Any] = json.loads(child.stdout)
    if "refusal" in answer:
        raise Refusal(answer["refusal"])
    return answer


def serve(parse: Callable[[bytes], dict[str, Any]]) -> None:
    _limit_this_process()
    try:
        answer = parse(sys.stdin.buffer.read())
    except Refusal as refusal:
        answer = {"refusal": str(refusal)}
    sys.stdout.write(json.dumps(answer))


def _run(module: str, data: bytes) -> subprocess.CompletedProcess[bytes]:
    # -P keeps the working folder off the path, where a user's own `pipeline.py` would be run instead of ours.
    command = [sys.executable, "-P", "-m", module]
    path = os.pathsep.join([*filter(None, sys.path), str(Path(__file__).parents[3])])
    environment = os.environ | {"PYTHONPATH": path}
    return subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS, env=environment)


def _limit_this_process() -> None:
    if sys.platform != "win32":
        import resource

        # The limit on processor time ends a parser whose parent was killed.
        for kind, limit in ((resource.RLIMIT_CPU, MAX_SECONDS + 5), (resource.RLIMIT_AS, MAX_MEMORY)):
            with suppress(ValueError):  # The system's own limit is lower, or it has none of this kind.
                resource.setrlimit(kind, (limit, limit))
