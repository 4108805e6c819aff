"""Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from enum import IntEnum
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    WAITING = 3
    INTERRUPTED = 130


def inert(text: str) -> str:
    """A page or a model could otherwise send the terminal commands."""
    return _CONTROL.sub("", text)


def say(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def output(text: str) -> None:
    print(inert(text).rstrip("\n"))


def output_json(value: Any) -> None:
    print(json.dumps(value, indent=2))
