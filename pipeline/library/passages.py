"""The parts of the sources that a writer should read."""

import heapq
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from operator import itemgetter
from typing import NamedTuple

from memory.ranking import Index, best_first, scores_across
from memory.words import count_words, fold, terms
from pipeline.heap import cached_while_busy
from pipeline.library.sentences import bounded_spans, is_heading

# A tight budget gets shorter passages, or the first query would use it all.
_SIZES = (150, 60, 20)
_FOR_FACTS = 60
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

    @cached_property
    def fingerprint(self) -> int:
        return hash(tuple(re.findall(r"\w+", fold(self.text))))


_preparing = threading.Lock()
_Prepared = tuple[list[_Passage], Index]
_Found = tuple[str, _Passage]


def choose_passages(
    texts: Mapping[str, str], queries: Sequence[str], *, words: int, broad: bool = True
) -> dict[str, list[str]]:
    """The passages that best answer the queries, verbatim and in document order, within `words` in all.

    What the matches leave of the budget goes to each source's opening. A source with nothing chosen is left out.
    A `broad` choice leaves room for every source. Another is for particular facts, wherever they stand.
    """
    share = words / max(len(queries), len(texts), 1)
    size = next((size for size in _SIZES if size <= share), _SIZES[-1]) if broad else _FOR_FACTS
    selection = _Selection(words)
    prepared = dict(zip(texts, _prepare(tuple(texts.values()), size), strict=True))
    selection.take_in_turns(_matches(prepared, query, selection.has_room_for) for query in queries)
    selection.take_in_turns([_openings(prepared)])
    chosen = sorted(selection.taken.values(), key=lambda found: found[1].start)
    by_source = {source: [passage.text for owner, passage in chosen if owner == source] for source in texts}
    return {source: passages for source, passages in by_source.items() if passages}


def prepare_for_planning(texts: Iterable[str]) -> None:
    _prepare(tuple(texts), _SIZES[0])


def prepare_for_facts(texts: Iterable[str]) -> None:
    _prepare(tuple(texts), _FOR_FACTS)


class _Selection:
    def __init__(self, words: int) -> None:
        self.words_left = words
        self.taken: dict[int, _Found] = {}

    def take_in_turns(self, queues: Iterable[Iterable[_Found]]) -> None:
        """The queue that has had the fewest words goes next."""
        spent = {iter(queue): 0 for queue in queues}
        while spent:
            queue = min(spent, key=spent.__getitem__)
            found = next((found for found in queue if self._would_take(found[1])), None)
            if found is None:
                del spent[queue]
                continue
            self.taken[found[1].fingerprint] = found
            self.words_left -= found[1].words
            spent[queue] += found[1].words

    def has_room_for(self, passage: _Passage) -> bool:
        return passage.words <= self.words_left

    def _would_take(self, passage: _Passage) -> bool:
        return self.has_room_for(passage) and passage.fingerprint not in self.taken


def _matches(prepared: Mapping[str, _Prepared], query: str, fits: Callable[[_Passage], bool]) -> Iterator[_Found]:
    """The best of each relevant source comes first; after that a source counts for less the more it has given."""
    all_scores = scores_across([index for _, index in prepared.values()], terms(query))
    relevant = _RELEVANT_SHARE_OF_BEST * max((max(scores.values()) for scores in all_scores if scores), default=0)

    def in_order(source: str, scores: dict[int, float]) -> Iterator[tuple[tuple[bool, float], _Found]]:
        passages = prepared[source][0]
        for rank, position in enumerate(best_first(scores)):
            if fits(passage := passages[position]):
                score = scores[position]
                yield (rank > 0 or score < relevant, -score / (1 + rank) ** 0.5), (source, passage)

    return map(itemgetter(1), heapq.merge(*map(in_order, prepared, all_scores, strict=True), key=itemgetter(0)))


def _openings(prepared: Mapping[str, _Prepared]) -> Iterator[_Found]:
    for row in zip_longest(*(passages for passages, _ in prepared.values())):
        yield from ((source, passage) for source, passage in zip(prepared, row, strict=True) if passage)


@cached_while_busy(2)
def _prepare(texts: tuple[str, ...], size: int) -> Sequence[_Prepared]:
    """Held together too, since one project may have more sources than the cache of single ones has room for."""
    prepared = []
    for text in texts:
        with _preparing:  # Sections are written side by side, and each would otherwise index every source for itself.
            prepared.append(_indexed(text, size))
    return prepared


@cached_while_busy(256)
def _indexed(text: str, size: int) -> _Prepared:
    passages = list(_passages(text, size))
    # A paragraph is about its heading, even where it does not repeat the word.
    return passages, Index(terms(f"{passage.heading} {passage.text}") for passage in passages)


def _passages(text: str, size: int) -> Iterator[_Passage]:
    heading = ""
    for group in _under_their_headings(_pieces(text, size), size):
        heading = next((text[piece.start : piece.end] for piece in reversed(group) if piece.is_heading), heading)
        verbatim = text[group[0].start : group[-1].end]
        yield _Passage(group[0].start, verbatim, sum(piece.words for piece in group), heading)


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
