"""The Cellar as one Markdown list for each kind."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory.cellar import new_entry
from memory.errors import BadMemory
from memory.models import Entry, Status
from memory.rules import BULLET
from memory.wording import storable

MARK_LENGTH = 10
HEADINGS = {"preference": "Preferences", "pattern": "Patterns", "fact": "Facts", "glossary": "Glossary"}

_HELP = (
    "<!-- One entry a line. Begin it with [pinned], [proposed] or [forgotten] as you need. "
    "The code at its end lets you reword it; a new line needs none. -->"
)
_LINE = re.compile(
    rf"(?P<labels>(?:\[(?:pinned|{'|'.join(Status.values)})\] *)*)(?:\\(?=[\[\\]))?(?P<text>.*?)"
    rf"(?:<!-- ?(?P<mark>[0-9a-f]{{{MARK_LENGTH}}}) ?-->)?",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"<!--.*-->|#* *cellar|[-=*_]{3,}|[-*+]", re.IGNORECASE)


class Line(NamedTuple):
    entry: Entry
    mark: str  # The beginning of the key that the entry had when it was exported.


def write_cellar(entries: Sequence[Entry]) -> str:
    lists = (
        "\n".join([f"## {heading}\n", *(_written(entry) for entry in entries if entry.kind == kind)]).strip()
        for kind, heading in HEADINGS.items()
    )
    return "\n\n".join(["# Cellar", _HELP, *lists]) + "\n"


def read_cellar(text: str, name: str, owner_id: int | None) -> Iterator[Line]:
    kind = None
    for number, line in _unwrapped(text):
        try:
            if bullet := re.match(BULLET, line):
                yield _read(line[bullet.end() :], kind, owner_id)
            else:
                kind = _kind_under(line)
        except BadMemory as error:
            raise BadMemory(f"{name}:{number}: {error}") from None


def _written(entry: Entry) -> str:
    labels = "[pinned] " * entry.pinned + f"[{entry.status}] " * (entry.status != Status.ACTIVE)
    escape = "\\" if entry.text[0] in "[\\" else ""
    return f"- {labels}{escape}{entry.text} <!-- {entry.key[:MARK_LENGTH]} -->"


def _unwrapped(text: str) -> Iterator[tuple[int, str]]:
    """Headings and entries, each on one line, though an editor may have wrapped it."""
    items: list[tuple[int, list[str]]] = []
    is_open = False
    for number, raw in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = " ".join(storable(raw).split())
        is_bullet = bool(re.match(BULLET, line))
        if is_open and line and not is_bullet and not line.startswith("#") and line not in ("-", "*", "+"):
            items[-1][1].append(line)
            continue
        if line and not _NOTHING.fullmatch(line):
            items.append((number, [line]))
        is_open = is_bullet
    return ((number, " ".join(lines)) for number, lines in items)


def _kind_under(heading: str) -> str:
    words = heading.strip("#*: ").lower()
    for kind, plural in HEADINGS.items():
        if words in (kind, plural.lower()):
            return kind
    raise BadMemory(f"Begin an entry with '- ', and use only the headings {', '.join(HEADINGS.values())}.")


def _read(line: str, kind: str | None, owner_id: int | None) -> Line:
    if kind is None:
        raise BadMemory(f"Put this entry under one of the headings {', '.join(HEADINGS.values())}.")
    parts = _LINE.fullmatch(line)
    assert parts  # Every part of the pattern may be empty.
    labels = parts["labels"].lower()
    status = next((status for status in Status.values if status in labels), Status.ACTIVE)
    entry = new_entry(parts["text"], kind, owner_id=owner_id, pinned="pinned" in labels, status=status)
    return Line(entry, (parts["mark"] or "").lower())
