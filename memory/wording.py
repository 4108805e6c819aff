"""When two texts say the same, and what of a text can be stored."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

from memory.errors import BadMemory
from memory.index import keys
from memory.words import fold

_ALIKE = 0.7
# Terminal colours, controls, lone surrogates, and the characters that can hide words from whoever approves them.
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\0-\x08\x0b-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e01ef]"
)
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without|avoid)\b|n['’]t\b")


def storable(text: str) -> str:
    return _UNSEEN.sub("", re.sub(r"\r\n?|[\v\f]", "\n", text)).strip()


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def key_of(text: str) -> str:
    """Blind to case, spacing and the final stop. Accents and signs count, since they can change the sense."""
    return hashlib.sha256(unicodedata.normalize("NFKC", text).casefold().rstrip(".。! ").encode()).hexdigest()


def say_the_same(one: str, other: str) -> bool:
    """Nearly the same words, with the same figures, and neither the denial of the other."""
    first, second = set(keys(one)), set(keys(other))
    if any(key[0].isdigit() for key in first ^ second):
        return False
    if bool(_NEGATION.search(fold(one))) != bool(_NEGATION.search(fold(other))):
        return False
    return len(first & second) >= _ALIKE * len(first | second) > 0


def known_kind(kind: str, kinds: Sequence[str]) -> str:
    name = re.sub(r"[ -]", "_", kind.strip().lower())
    if name not in kinds:
        raise BadMemory(f"There is no kind '{kind[:40]}'. Choose one of: {', '.join(kinds)}.")
    return name
