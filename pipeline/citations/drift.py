"""Whether a new copy of a page still says what a claim rested on. Only its evidence is compared, never the page."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from memory.ranking import best_first
from memory.words import stem, terms
from pipeline.citations.cases import subject_of
from pipeline.citations.figures import Figure, find_figures
from pipeline.citations.sources import NumberedText
from pipeline.citations.verdicts import Evidence
from pipeline.citations.wording import Wording, negations, words_of
from pipeline.library.sentences import quotation_spans

Change = Literal["figure", "quotation", "negation", "removed", "wording"]

_GRAVEST_FIRST = ("figure", "quotation", "negation", "removed", "wording")
_CANDIDATES = 20
_LEAST_LIKENESS = 0.5
_SHORTEST_WITH_A_TYPO = 6
_FILLERS = frozenset(
    {"a", "an", "the", "that", "which", "who", "also", "and", "s", "it", "per", "cent", "percent", "%"}
)


class Drift(NamedTuple):
    kind: Change
    was: str
    now: str = ""


def drift_of(claim: str, evidence: Sequence[Evidence], page: NumberedText) -> Drift | None:
    """The gravest change among the sentences that supported the claim."""
    drifts = [drift for sentence in evidence if (drift := _drift(claim, sentence, evidence, page))]
    return min(drifts, key=lambda drift: _GRAVEST_FIRST.index(drift.kind), default=None)


def _drift(claim: str, sentence: Evidence, evidence: Sequence[Evidence], page: NumberedText) -> Drift | None:
    was = sentence.text
    if not sentence.number and len(evidence) > 1:  # Sites retitle pages at will.
        return None
    places = [numbers for numbers, _ in page.wording.occurrences(was)]
    # The old words may live on in a comment, while the text above it has been corrected.
    proper = [numbers for numbers in places if sentence.outside_main or not page.is_outside_main(numbers[0])]
    standing = [" ".join(page.sentences[number] for number in numbers) for numbers in proper]
    if standing:
        is_denied = all(negations(words_of(now)) != negations(words_of(was)) for now in standing)
        return Drift("negation", was, standing[0]) if is_denied else None
    now = _successor(was, page, in_main=bool(places))
    if not now:
        bears_on_it = len(evidence) == 1 or set(terms(claim)) & set(terms(was))
        return Drift("removed", was) if bears_on_it and not places else None
    kind = next(_changes(claim, was, now, evidence, page), None)
    return Drift(kind, was, now) if kind else None


def _successor(was: str, page: NumberedText, *, in_main: bool) -> str:
    """The sentence that is most like the old one, or the two into which it has been split."""
    wanted, best = set(terms(was)), best_first(page.index.scores(terms(was)))[:_CANDIDATES]
    starts = [number for number in best if not (in_main and page.is_outside_main(number))]
    spans = [(at, at + 1) for at in starts] + [(max(at - back, 1), at + 2 - back) for at in starts for back in (0, 1)]
    texts = [" ".join(page.sentences[start:end]) for start, end in spans]
    likeness = {text: len(wanted & set(terms(text))) / len(wanted | set(terms(text))) for text in texts}
    now = max(likeness, key=likeness.__getitem__, default="")
    subject = subject_of(was) or wanted
    return now if now and len(subject & set(terms(now))) >= _LEAST_LIKENESS * len(subject) else ""


def _changes(claim: str, was: str, now: str, evidence: Sequence[Evidence], page: NumberedText) -> Iterator[Change]:
    if _figures_differ(_relied_on(claim, was, evidence), was, now):
        yield "figure"
    quotations = [claim[start + 1 : end - 1] for start, end in quotation_spans(claim)]
    if any(Wording([was]).locate(words) and not page.wording.locate(words) for words in quotations):
        yield "quotation"
    if negations(words_of(was)) != negations(words_of(now)):
        yield "negation"
    kept = _meaningful(now)
    if any(not _is_among(word, kept) for word in _meaningful(was)):
        yield "wording"


def _relied_on(claim: str, was: str, evidence: Sequence[Evidence]) -> list[Figure]:
    """The figures that the claim repeats. If it has worked one out, any of them may have gone into that."""
    claimed = find_figures(claim)
    stated = [figure for sentence in evidence for figure in find_figures(sentence.text)]
    is_derived = any(not each.is_casual and not any(map(each.is_stated_by, stated)) for each in claimed)
    return [old for old in find_figures(was) if is_derived or any(each.is_stated_by(old) for each in claimed)]


def _figures_differ(relied_on: Sequence[Figure], was: str, now: str) -> bool:
    """Also where they have changed places, or stand beside a new one, as in "41%, revised from 14%"."""
    before, after = find_figures(was), find_figures(now)
    rest = iter(after)
    if not all(any(_is_same(old, new) for new in rest) for old in relied_on):
        return True
    added = [new for new in after if not any(_is_same(old, new) for old in before)]
    return len(after) > len(before) and any(_measure(new) == _measure(old) for new in added for old in relied_on)


def _is_same(old: Figure, new: Figure) -> bool:
    return old.is_stated_by(new) and new.is_stated_by(old) if not (old.hedge or new.hedge) else old.values == new.values


def _measure(figure: Figure) -> str:
    return "%" if figure.percentages else "year" if figure.is_year else figure.currency or figure.unit


def _meaningful(text: str) -> set[str]:
    """Search drops "up", "before" and "more" as stop words, and here they count."""
    for figure in find_figures(text):
        text = text.replace(figure.text, " ", 1)
    return {stem(word) for word in words_of(text) if word not in _FILLERS}


def _is_among(word: str, words: set[str]) -> bool:
    return word in words or (
        len(word) >= _SHORTEST_WITH_A_TYPO and any(OSA.distance(word, each) == 1 for each in words)
    )
