"""The parts of the sources that a writer should read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from memory.ranking import Index, best_first, scores_across
from memory.words import count_words, fold, terms
from pipeline.library.sentences import bounded_spans, is_heading

# A tight budget gets shorter passages, or the first query would use it all.
_SIZES = (150, 60, 20)
_RELEVANT_SHARE_OF_BEST = 0.25


class _Piece(NamedTuple):
    start: int
    end: int
    words: int
    is_heading: bool


@dataclass(frozen=True)
class _Passage:
    start: int
    text: str
    words: int
    heading: str
    fingerprint: int


_Found = tuple[str, _Passage]


def choose_passages(texts: Mapping[str, str], queries: Sequence[str], *, words: int) -> dict[str, list[str]]:
    """The passages that best answer the queries, verbatim and in document order, within `words` in all.

    What the matches leave of the budget goes to each source's opening. A source with nothing chosen is left out.
    """
    share = words / max(len(queries), len(texts), 1)
    size = next((size for size in _SIZES if size <= share), _SIZES[-1])
    selection = _Selection(words)
    selection.take_in_turns(_fairly_ordered(_matches(texts, query, size)) for query in queries)
    selection.take_in_turns([_openings(texts, size)])
    chosen = sorted(selection.taken.values(), key=lambda found: found[1].start)
    by_source = {source: [passage.text for owner, passage in chosen if owner == source] for source in texts}
    return {source: passages for source, passages in by_source.items() if passages}


def rank_passages(texts: Mapping[str, str], query: str) -> list[tuple[str, str]]:
    """Each passage that matches, with its source's id, best first."""
    matches = [match for matches in _matches(texts, query, _SIZES[0]) for match in matches]
    distinct: dict[int, tuple[str, str]] = {}
    for _, (source, passage) in sorted(matches, key=lambda match: -match[0]):
        distinct.setdefault(passage.fingerprint, (source, passage.text))
    return list(distinct.values())


class _Selection:
    def __init__(self, words: int) -> None:
        self.words_left = words
        self.taken: dict[int, _Found] = {}

    def take_in_turns(self, queues: Iterable[Iterable[_Found]]) -> None:
        """The queue that has had the fewest words goes next."""
        spent = {iter(queue): 0 for queue in queues}
        while spent:
            queue = min(spent, key=spent.__getitem__)
            found = next((found for found in queue if self._has_room_for(found[1])), None)
            if found is None:
                del spent[queue]
                continue
            self.taken[found[1].fingerprint] = found
            self.words_left -= found[1].words
            spent[queue] += found[1].words

    def _has_room_for(self, passage: _Passage) -> bool:
        return passage.words <= self.words_left and passage.fingerprint not in self.taken


def _matches(texts: Mapping[str, str], query: str, size: int) -> list[list[tuple[float, _Found]]]:
    """For each source, its matching passages with their scores, best first."""
    prepared = [_prepare(text, size) for text in texts.values()]
    all_scores = scores_across([index for _, index in prepared], terms(query))
    return [
        [(scores[position], (source, passages[position])) for position in best_first(scores)]
        for source, (passages, _), scores in zip(texts, prepared, all_scores, strict=True)
    ]


def _fairly_ordered(by_source: list[list[tuple[float, _Found]]]) -> list[_Found]:
    """The best of each relevant source comes first; after that a source counts for less the more it has given."""
    relevant = _RELEVANT_SHARE_OF_BEST * max((matches[0][0] for matches in by_source if matches), default=0)
    keyed = [
        ((rank > 0 or score < relevant, -score / (1 + rank) ** 0.5), found)
        for matches in by_source
        for rank, (score, found) in enumerate(matches)
    ]
    return [found for _, found in sorted(keyed, key=lambda pair: pair[0])]


def _openings(texts: Mapping[str, str], size: int) -> Iterator[_Found]:
    for row in zip_longest(*(_prepare(text, size)[0] for text in texts.values())):
        yield from ((source, passage) for source, passage in zip(texts, row, strict=True) if passage)


@lru_cache(maxsize=128)
def _prepare(text: str, size: int) -> tuple[list[_Passage], Index]:
    passages = list(_passages(text, size))
    # A paragraph is about its heading, even where it does not repeat the word.
    return passages, Index(terms(f"{passage.heading} {passage.text}") for passage in passages)


def _passages(text: str, size: int) -> Iterator[_Passage]:
    heading = ""
    for group in _under_their_headings(_pieces(text, size), size):
        heading = next((text[piece.start : piece.end] for piece in reversed(group) if piece.is_heading), heading)
        verbatim = text[group[0].start : group[-1].end]
        fingerprint = hash(tuple(re.findall(r"\w+", fold(verbatim))))
        yield _Passage(group[0].start, verbatim, sum(piece.words for piece in group), heading, fingerprint)


def _under_their_headings(pieces: Iterable[_Piece], size: int) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    for piece in pieces:
        # A menu or a table looks like a long run of headings.
        if piece.is_heading and sum(member.words for member in group) > size // 2:
            yield group
            group = []
        group.append(piece)
        if not piece.is_heading:
            yield group
            group = []
    if group:
        yield group


def _pieces(text: str, size: int) -> Iterator[_Piece]:
    for line in re.finditer(r"\S(?:.*\S)?", text):
        for start, end, words in _runs_of_sentences(line[0], size):
            whole_line = end - start == len(line[0])
            if words:
                yield _Piece(line.start() + start, line.start() + end, words, whole_line and is_heading(line[0]))


def _runs_of_sentences(paragraph: str, size: int) -> list[tuple[int, int, int]]:
    if (words := count_words(paragraph)) <= size:
        return [(0, len(paragraph), words)]
    runs: list[tuple[int, int, int]] = []
    for start, end in bounded_spans(paragraph):
        words = count_words(paragraph[start:end])
        if runs and (runs[-1][2] + words <= size or (len(runs) == 1 and is_heading(paragraph[: runs[0][1]]))):
            start, _, earlier_words = runs.pop()
            words += earlier_words
        runs.append((start, end, words))
    return runs
