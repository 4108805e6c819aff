"""Joining lines that were broken only because they reached the margin."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import median

_UNSPACED = r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"  # Chinese and Japanese put no space between words.
_UNSPACED_PAIR = re.compile(_UNSPACED * 2)
_RULE = re.compile(r"[-=*_~#+|\s]*")
_BOXED = re.compile(r"\*\s(.*)\s\*")
_BULLET = re.compile(r"[-*+]\s|[•◦▪‣●・\uf0b7]")
_NUMBERED = re.compile(r"(\d{1,3}(\.\d+)*[.)]|\d+(\.\d+)+(?=\s+[A-Z])|\(?([a-z]|[ivx]+|\d{1,3})\)|[a-z]\.|\[\d+\])\s")
_COLUMNS = re.compile(r"[^\s.):•*-](\t| {3,})\S|\|.*\||(\. ?){5}|\S[,;]\S+[,;](?!\d{3}\b)\S")
_FIELD = re.compile(r"[A-Z][\w-]*: ")
_CLOSED = re.compile(r"([.!?:;。！？]['\"’”)」]*|; (and|or))$")
_LEFT_OPEN = re.compile(r"(,|\w-|\b(the|an?|of|to|in|on|at|by|for|from|with|and|or|than|that|is|was|are|were))$")
_NARROWEST = 20
_END = 12


def unwrap(text: str) -> list[str]:
    """One string for each paragraph, heading, list item or table row."""
    lines = [_without_ornament(line) for line in text.splitlines()]
    margin = _margin(lines)
    paragraphs: list[list[str]] = []
    for previous, line in pairwise(["", *lines]):
        if margin and _runs_on(previous, line, margin):
            paragraphs[-1] += [_joint(previous, line), line.strip()]
        elif line:
            paragraphs.append([line.strip()])
    return ["".join(parts) for parts in paragraphs]


def _without_ornament(line: str) -> str:
    boxed = _BOXED.fullmatch(line.strip())
    line = boxed[1] if boxed else line
    return "" if _RULE.fullmatch(line) else line.rstrip()


def _margin(lines: Sequence[str]) -> float | None:
    """The usual length of a line that breaks off mid-sentence. A text with none is not wrapped."""
    broken = [len(line) for line, after in pairwise(lines) if _is_long(line) and _breaks_off(line, after.lstrip())]
    return median(broken) if broken else None


def _is_long(line: str) -> bool:
    return len(line.encode()) >= _NARROWEST and not _is_row(line)  # In bytes, since a Chinese character says more.


@lru_cache(maxsize=32_768)  # It is slow, and is asked of each line several times.
def _is_row(line: str) -> bool:
    return bool(_COLUMNS.search(line[:200]))


def _breaks_off(line: str, after: str) -> bool:
    end = line[-_END:]
    if not after or _CLOSED.search(end):
        return False
    return after[0].islower() or bool(_LEFT_OPEN.search(end) or _UNSPACED_PAIR.match(line[-1] + after[0]))


def _runs_on(line: str, after: str, margin: float) -> bool:
    hangs = _indent(after) > _indent(line)
    after = after.lstrip()
    if not line or not after or _is_row(line) or _is_row(after) or _starts_an_item(line, after, margin):
        return False
    if _UNSPACED_PAIR.match(line[-1] + after[0]):
        return len(line) >= 0.9 * margin
    return _is_full(line, after, margin) or ((hangs or _is_long(line)) and _breaks_off(line, after))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_full(line: str, after: str, margin: float) -> bool:
    """Whether the next word would not have fitted. Nothing wrapped a line that is far past the margin."""
    share = 0.95 if _CLOSED.search(line[-_END:]) else 0.85  # In proportional type, full lines differ in length.
    return len(line) + len(after.split(maxsplit=1)[0]) >= share * margin and len(line) < min(1.5 * margin, 160)


def _starts_an_item(line: str, after: str, margin: float) -> bool:
    if _BULLET.match(after) or (_FIELD.match(after) and _FIELD.match(line)):
        return True
    # "... under section\n10. You may ..." only looks like a list.
    ended = _CLOSED.search(line[-_END:]) or _NUMBERED.match(line.lstrip()) or not _is_full(line, after, margin)
    return bool(_NUMBERED.match(after) and ended)


def _joint(line: str, after: str) -> str:
    hyphenated = line.endswith("-") and line[-2:-1].isalnum()
    return "" if hyphenated or _UNSPACED_PAIR.match(line[-1] + after.lstrip()[0]) else " "
