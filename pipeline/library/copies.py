"""Tells one text under several addresses from several texts."""

import heapq
import re
import zlib
from collections.abc import Iterable

from pipeline.heap import cached_while_busy

SKETCH_SIZE = 128
SHINGLE_WORDS = 5
# A syndicated story differs from its original by a byline and a footer.
COPY_OVERLAP = 0.75


def is_copy(text: str, others: Iterable[str]) -> bool:
    return any(_mostly_overlap(_sketch(text), _sketch(other)) for other in others)


def prepare_to_compare(text: str) -> None:
    _sketch(text)


def count_distinct(texts: Iterable[str]) -> int:
    distinct: list[str] = []
    seen: set[int] = set()
    for text in texts:
        sketch = _sketch(text)
        is_new = len(sketch & seen) < COPY_OVERLAP * len(sketch)  # To all of them together, and so to each.
        if is_new or not is_copy(text, distinct):
            distinct.append(text)
            seen |= sketch
    return len(distinct)


@cached_while_busy(1024)
def _sketch(text: str) -> frozenset[int]:
    """The smallest hashes of the text's runs of words: a fair sample that two copies draw alike."""
    words = re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", text.casefold())
    shifted = (words[start:] for start in range(SHINGLE_WORDS))
    runs = zip(*shifted, strict=False) if len(words) > SHINGLE_WORDS else [words]
    return frozenset(heapq.nsmallest(SKETCH_SIZE, set(map(zlib.crc32, map(str.encode, map(" ".join, runs))))))


def _mostly_overlap(one: frozenset[int], other: frozenset[int]) -> bool:
    shared = one & other
    if len(shared) < COPY_OVERLAP * len(one):  # The sample is at least as large as either.
        return False
    sample = heapq.nsmallest(SKETCH_SIZE, one | other)
    return len(shared.intersection(sample)) >= COPY_OVERLAP * len(sample)
