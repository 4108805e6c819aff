"""BM25 over lists of terms."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75


class Index:
    """Never changed once built, so threads may share it."""

    def __init__(self, documents: Iterable[Sequence[str]]) -> None:
        postings: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self.lengths: list[int] = []
        for position, document in enumerate(documents):
            self.lengths.append(len(document))
            for term, count in Counter(document).items():
                postings[term].append((position, count))
        self.postings = dict(postings)
        self.total_length = sum(self.lengths)

    def scores(self, query: Iterable[str]) -> dict[int, float]:
        """The score of each document that has a term of the query, by its position."""
        return scores_across([self], query)[0]


def scores_across(indexes: Sequence[Index], query: Iterable[str]) -> list[dict[int, float]]:
    """Each index's scores as if all were one index, so that they can be compared."""
    documents = sum(len(index.lengths) for index in indexes)
    usual_length = sum(index.total_length for index in indexes) / max(documents, 1)
    results: list[dict[int, float]] = [{} for _ in indexes]
    weight = cache(lambda count, length: term_weight(count, length / usual_length))
    for term in dict.fromkeys(query):
        holders = sum(len(index.postings.get(term, ())) for index in indexes)
        worth = rarity(holders, documents)
        for index, scores in zip(indexes, results, strict=True):
            lengths = index.lengths
            for position, count in index.postings.get(term, ()):
                scores[position] = scores.get(position, 0.0) + worth * weight(count, lengths[position])
    return results


def best_first(scores: dict[int, float]) -> list[int]:
    return sorted(sorted(scores), key=scores.__getitem__, reverse=True)  # Of equals, the earlier comes first.


def rarity(holders: int, documents: int) -> float:
    return math.log(1 + (documents - holders + 0.5) / (holders + 0.5))


def term_weight(count: int, relative_length: float) -> float:
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
    return count * (_SATURATION + 1) / (count + damping)
