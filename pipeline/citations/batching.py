"""Which questions go into one call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from pipeline.citations.judging import JUDGE_PROMPT, present
from pipeline.citations.questions import Question

Groups = list[list[Question]]

# Answers are written one after another, so the number of claims decides how long a call takes. But each call
# pays for the prompt again, and only so many are in flight at once.
_CLAIMS_WORTH_A_CALL = 10
_MOST_CLAIMS = 12
_CALLS_AT_ONCE = 8
_MOST_CHARACTERS = 40_000
_UNCITED_PER_CLAIM = 8  # Most are answered with their number alone.


def batches(questions: Sequence[Question]) -> Groups:
    """Claims on one source share its sentences, and neighbours are each other's context. The shorter way wins."""
    ways = (_smallest(questions, pack) for pack in (_by_source, _in_order))
    return min(ways, key=lambda groups: sum(len(JUDGE_PROMPT) + len(present(group)) for group in groups))


def _smallest(questions: Sequence[Question], pack: Callable[[Sequence[Question], int], Groups]) -> Groups:
    """The smallest groups that can all be in flight at once."""
    sizes = range(_CLAIMS_WORTH_A_CALL, _MOST_CLAIMS)
    packings = (pack(questions, size) for size in sizes if _weight(questions) <= size * _CALLS_AT_ONCE)
    return next((groups for groups in packings if len(groups) <= _CALLS_AT_ONCE), None) or pack(questions, _MOST_CLAIMS)


def _in_order(questions: Iterable[Question], size: int) -> Groups:
    groups: Groups = []
    for question in questions:
        if not (groups and _fit([*groups[-1], question], size)):
            groups.append([])
        groups[-1].append(question)
    return groups


def _by_source(questions: Sequence[Question], size: int) -> Groups:
    groups: Groups = []
    for bundle in sorted(_bundles(questions, size), key=_weight, reverse=True):
        if roomy := next((group for group in groups[-_CALLS_AT_ONCE:] if _fit([*group, *bundle], size)), None):
            roomy += bundle
        else:
            groups.append(bundle)
    return groups


def _bundles(questions: Sequence[Question], size: int) -> Iterator[list[Question]]:
    """What should not be divided. Sentences that cite nothing share nothing, so they fill the gaps."""
    for sources, group in groupby(sorted(questions, key=_sources), _sources):
        yield from _in_order(group, size if sources else 0)


def _fit(questions: Sequence[Question], size: int) -> bool:
    return _weight(questions) <= size and _characters(questions) <= _MOST_CHARACTERS


def _sources(question: Question) -> list[str]:
    return sorted(excerpt.source for excerpt in question.excerpts)


def _weight(questions: Iterable[Question]) -> float:
    return sum(1 if question.excerpts else 1 / _UNCITED_PER_CLAIM for question in questions)


def _characters(questions: Iterable[Question]) -> int:
    excerpts = (excerpt for question in questions for excerpt in question.excerpts)
    return sum(
        {(excerpt.source, each.number): len(each.text) for excerpt in excerpts for each in excerpt.sentences}.values()
    )
