"""Two texts compared word by word. Lines are matched first, so that a long text with few changes costs little."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString
from rapidfuzz.distance import Levenshtein

from memory.words import UNSPACED

_WORD = re.compile(rf" ?[^\W{UNSPACED}]+|\n+| ?.")
_LINE = re.compile(r"[^\n]+\n*|\n+")
_SLIGHT = 6  # Characters. A match this short between two changes is chance, and would only shred them.
_LONGEST = 60_000  # Words in one changed stretch. A longer one is shown as replaced whole.


@dataclass(frozen=True)
class Stretch:
    html: SafeString
    unchanged: int = 0  # Its lines, if nothing in them changed.


def compare(old: str, new: str) -> list[Stretch]:
    before, after = (_LINE.findall(text.replace("\r\n", "\n").rstrip() + "\n") for text in (old, new))
    pairs, stretches = list(_aligned(before, after, slight=0)), []
    for place, (was, now) in enumerate(pairs):
        stretches += _context(now, place > 0, place < len(pairs) - 1) if was == now else [Stretch(_marked(was, now))]
    return stretches


def _context(lines: list[str], follows_a_change: bool, precedes_a_change: bool) -> list[Stretch]:
    """The lines next to a change stand alone, so that a page can fold the rest away."""
    start = int(follows_a_change)
    end = max(start, len(lines) - precedes_a_change)
    parts = filter(None, (lines[:start], lines[start:end], lines[end:]))
    return [Stretch(SafeString(escape("".join(part).rstrip())), len(part)) for part in parts]


def _marked(before: Sequence[str], after: Sequence[str]) -> SafeString:
    old, new = (_WORD.findall("".join(lines).rstrip("\n")) for lines in (before, after))
    pairs = _aligned(old, new, _SLIGHT) if min(len(old), len(new)) < _LONGEST else [(old, new)]
    return SafeString("".join(_change("".join(was), "".join(now)) for was, now in pairs))


def _change(was: str, now: str) -> str:
    """The space before a changed word stays outside the mark, where it keeps the words apart."""
    if was == now:
        return escape(now)
    if all(side.startswith(" ") and side.strip() for side in (was, now) if side):
        return f" {_tag('del', was[1:])}{_tag('ins', now[1:])}"
    return _tag("del", was) + _tag("ins", now)


def _aligned(old: list[str], new: list[str], slight: int) -> Iterator[tuple[list[str], list[str]]]:
    """Both lists in step, cut into pairs that are by turns the same and different."""
    at = to = 0
    for start, new_start, size in Levenshtein.editops(old, new).as_matching_blocks():
        same = old[start : start + size]
        is_between_changes = start + new_start and (start + size, new_start + size) != (len(old), len(new))
        if is_between_changes and sum(map(len, same)) <= slight and "\n" not in "".join(same):
            continue
        if (start, new_start) != (at, to):
            yield old[at:start], new[to:new_start]
        if same:
            yield same, same
        at, to = start + size, new_start + size


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>" if words else ""
