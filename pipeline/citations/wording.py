"""Finding given words in a text, whatever the case, quote marks, dashes and white space."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

from memory.words import LETTER, UNSPACED, fold

_WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[%$€£]|(?:(?!\d){LETTER})+")
_PLAIN_WORD = re.compile(r"[a-z]+|\d+(?:[.,]\d+)*|[%$]")  # The same for ASCII, and several times as fast.
_FOOTNOTE_MARK = re.compile(r"\[\d{1,3}\]")
# Kept whole, so that "can" is not found in "can't", nor "exclusive" in "non-exclusive".
_WITHIN_A_NEGATIVE = re.compile(r"(?<=n)['’](?=t\b)|(?<=\bnon)[-‐–] ?")
_MAY_BE_NEGATIVE = re.compile(r"n(?:['’]t|on[-‐–])")
_CHANGED_LETTERS = re.compile(r"\[(\w)\](?=\w)|(?<=\w)\[(\w{1,3})\]")
_OMISSION = re.compile(r"\[[^\]\[]*\]|…|\.(?: ?\.){2,}")
_NEGATION = re.compile(
    r"(?<!\S)(?:not|no|never|none|nor|neither|nothing|nobody|nowhere|cannot|without|hardly|[不没沒未無无非]|な [いか]"
    r"|ま せ ん|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should|must|need)nt)(?!\S)"
)
_LONGEST_OMISSION = 600
_SHORT_OMISSION = 5
_OCCURRENCES_TRIED = 200


def words_of(text: str) -> list[str]:
    text = _FOOTNOTE_MARK.sub(" ", fold(text))
    text = _WITHIN_A_NEGATIVE.sub("", text) if _MAY_BE_NEGATIVE.search(text) else text
    return (_PLAIN_WORD if text.isascii() else _WORD).findall(text)


def negations(words: Sequence[str]) -> int:
    return len(_NEGATION.findall(" ".join(words)))


class Wording:
    def __init__(self, sentences: Iterable[str]) -> None:
        spelt = [_spell(sentence) for sentence in sentences]
        self._starts = [0, *accumulate(map(len, spelt))]
        self._text = "".join(spelt) + " "

    def words(self) -> list[str]:
        return self._text.split()

    def holds(self, phrase: str) -> bool:
        return bool(spelt := _spell(phrase)) and f"{spelt} " in self._text

    def locate(self, quotation: str) -> list[int]:
        """The positions of the sentences that hold a quotation; none if it is not there word for word."""
        return next((positions for positions, _ in self.occurrences(quotation)), [])

    def occurrences(self, quotation: str) -> Iterator[tuple[list[int], list[str]]]:
        """For each, its sentences' positions and the words of its first sentence that come before it."""
        for parts in _readings(quotation):
            for spans in self._matches([spelt for part in parts if (spelt := _spell(part))]):
                positions = {at for start, end in spans for at in range(self._at(start), self._at(end - 1) + 1)}
                yield sorted(positions), self._text[self._starts[min(positions)] : spans[0][0]].split()

    def _matches(self, parts: list[str]) -> Iterator[list[tuple[int, int]]]:
        firsts = re.finditer(f"{re.escape(parts[0])}(?= )", self._text) if parts else ()
        for first in islice(firsts, _OCCURRENCES_TRIED):
            spans = [first.span()]
            for part in parts[1:]:
                resumes = spans[-1][1]
                start = self._text.find(f"{part} ", resumes, resumes + _LONGEST_OMISSION + len(part))
                if start < 0 or _reverses_the_sense(self._text[resumes:start].split()):
                    break
                spans.append((start, start + len(part)))
            else:
                yield spans

    def _at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1


def _readings(quotation: str) -> Iterator[list[str]]:
    """As written, since the source may have the brackets and dots itself; then as the parts between omissions."""
    yield [quotation]
    parts = _OMISSION.split(_CHANGED_LETTERS.sub(r"\1\2", _FOOTNOTE_MARK.sub(" ", quotation)))
    inserts_a_negation = negations(words_of(quotation)) > sum(negations(words_of(part)) for part in parts)
    if parts != [quotation] and not inserts_a_negation:
        yield parts


def _spell(text: str) -> str:
    return " ".join(["", *words_of(text)])


def _reverses_the_sense(omitted: list[str]) -> bool:
    """An ellipsis may skip a whole clause, but not the "not" of the words on either side."""
    return negations(omitted[:_SHORT_OMISSION]) + negations(omitted[-_SHORT_OMISSION:]) > 0
