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
    return any(_overlap(_sketch(text), _sketch(other)) >= COPY_OVERLAP for other in others)


def count_distinct(texts: Iterable[str]) -> int:
    distinct: list[str] = []
    for text in texts:
        if not is_copy(text, distinct):
            distinct.append(text)
    return len(distinct)


@cached_while_busy(1024)
def _sketch(text: str) -> frozenset[int]:
    """The smallest hashes of the text's runs of words: a fair sample that two copies draw alike."""
    words = re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", text.casefold())
    runs = (" ".join(words[start : start + SHINGLE_WORDS]) for start in range(max(len(words) - SHINGLE_WORDS, 0) + 1))
    return frozenset(heapq.nsmallest(SKETCH_SIZE, {zlib.crc32(run.encode()) for run in runs}))


def _overlap(one: frozenset[int], other: frozenset[int]) -> float:
    shared = one & other
    if not shared:
        return 0
    sample = heapq.nsmallest(SKETCH_SIZE, one | other)
    return len(shared.intersection(sample)) / len(sample)
