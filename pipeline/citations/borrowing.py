"""Long runs of a source's words that an article passes off as its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from memory.words import SOUTHEAST_ASIAN, STOP_WORDS, UNSPACED
from pipeline.citations.claims import Claim
from pipeline.citations.inline import HIDDEN
from pipeline.citations.sources import NumberedText, SourceText
from pipeline.citations.verdicts import Borrowing
from pipeline.citations.wording import words_of
from pipeline.library.sentences import is_inside, quotation_spans

_LONG_RUN = 12
# "It is not as if there were anything that we could do about it" is nobody's property.
_FEWEST_TELLING_WORDS = 6
_SHINGLE = 8
_CHUNK = re.compile(rf"《[^》]{{1,80}}》|[{UNSPACED}]|[^\s《{UNSPACED}]+")
_NAME_IN_JAPANESE = re.compile("[\u30a1-\u30ff]")
_UNSPACED, _SOUTHEAST_ASIAN = re.compile(f"[{UNSPACED}]"), re.compile(f"[{SOUTHEAST_ASIAN}]")

_Shingle = tuple[str, ...]


class _Word(NamedTuple):
    spelt: str  # Empty where no run may pass: a quotation, code, the end of a cell or a paragraph.
    piece: int = 0
    start: int = 0
    end: int = 0
    is_name: bool = False


def find_borrowings(pieces: Sequence[Claim], sources: Mapping[str, SourceText]) -> dict[int, tuple[Borrowing, ...]]:
    """By the position of each piece that has any. Words that several sources share go to one that the piece cites."""
    words = list(_unquoted_words(pieces))
    places: dict[_Shingle, list[int]] = defaultdict(list)
    for at, shingle in enumerate(_shingles([word.spelt for word in words])):
        places[shingle].append(at)
    runs = [(run, source) for source in sources.values() for run in _runs(places, source.snapshot)]
    runs.sort(key=lambda found: (-len(found[0]), not _cites(pieces[words[found[0][0]].piece], found[1])))
    found: dict[int, tuple[Borrowing, ...]] = {}
    taken: set[int] = set()
    for run, source in runs:
        fresh = [words[at] for at in run if at not in taken]
        if _is_long(fresh) and not source.snapshot.has_in_title([word.spelt for word in fresh]):
            taken.update(run)
            for at, group in groupby((words[at] for at in run), lambda word: word.piece):
                held = list(group)
                text = pieces[at].text[held[0].start : held[-1].end].strip(" .,;:")
                if len(held) > 2:
                    found[at] = (*found.get(at, ()), Borrowing(source=source.id, words=text))
    return found


def _cites(piece: Claim, source: SourceText) -> bool:
    return not {source.id, source.url, *source.aliases}.isdisjoint(piece.cites + piece.covered_by)


def _unquoted_words(pieces: Sequence[Claim]) -> Iterator[_Word]:
    paragraph = None
    for at, piece in enumerate(pieces):
        if piece.context != paragraph or piece.place != "prose":
            yield _Word("")
        paragraph = piece.context
        if piece.place == "prose":
            yield from _words(piece.checkable, at)


def _words(text: str, piece: int) -> Iterator[_Word]:
    quotations = quotation_spans(text)
    for chunk in _CHUNK.finditer(text):
        if chunk[0] == "|" or HIDDEN in chunk[0] or is_inside(quotations, (chunk.start() + chunk.end()) // 2):
            yield _Word("")
            continue
        initial = chunk[0].lstrip("([")[:1]
        is_name = (initial.isupper() and chunk.start() > 0) or initial == "《" or bool(_NAME_IN_JAPANESE.match(initial))
        yield from (_Word(spelt, piece, *chunk.span(), is_name) for spelt in _spell(chunk[0]))


_spell = lru_cache(maxsize=8192)(words_of)


def _shingles(words: Sequence[str]) -> Iterator[_Shingle]:
    return zip(*(words[offset:] for offset in range(_SHINGLE)), strict=False)


def _runs(places: Mapping[_Shingle, list[int]], snapshot: NumberedText) -> Iterator[range]:
    shared = set(filter(places.__contains__, _shingles(snapshot.wording.words())))
    starts = sorted(at for shingle in shared for at in places[shingle])
    for _, group in groupby(enumerate(starts), lambda pair: pair[1] - pair[0]):
        run = [at for _, at in group]
        if len(run) + _SHINGLE > _LONG_RUN:
            yield range(run[0], run[-1] + _SHINGLE)


def _is_long(run: Sequence[_Word]) -> bool:
    """A name or a title counts as one word, with the small words inside it."""
    length = telling = 0.0
    in_name = False
    for word in run:
        is_small = word.spelt in STOP_WORDS
        if word.is_name:
            length += not in_name
        elif not (in_name and is_small):
            length += _weight(word.spelt)
            telling += 0 if is_small or not word.spelt[0].isalpha() else _weight(word.spelt)
        in_name = word.is_name or (in_name and is_small)
    return length >= _LONG_RUN and telling >= _FEWEST_TELLING_WORDS


def _weight(word: str) -> float:
    """Where words have no spaces, each character stands alone."""
    if word.isascii() or not _UNSPACED.match(word):
        return 1
    return 0.2 if _SOUTHEAST_ASIAN.match(word) else 0.5
