"""Which questions go into one call."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pipeline.citations.questions import Question

# Answers are written one after another, so the number of claims decides how long a call takes. But each call
# pays for the prompt again, and only so many are in flight at once.
_CLAIMS_WORTH_A_CALL = 6
_MOST_CLAIMS = 12
_CALLS_AT_ONCE = 8
_MOST_CHARACTERS = 40_000
_UNCITED_PER_CLAIM = 8  # Most are answered with their number alone.


def batches(questions: Sequence[Question]) -> list[list[Question]]:
    """The smallest groups that can all be in flight at once. Claims on one source share its sentences."""
    sizes = range(_CLAIMS_WORTH_A_CALL, _MOST_CLAIMS)
    packings = (_packed(questions, size) for size in sizes if _weight(questions) <= size * _CALLS_AT_ONCE)
    return next((groups for groups in packings if len(groups) <= _CALLS_AT_ONCE), None) or _packed(
        questions, _MOST_CLAIMS
    )


def _packed(questions: Sequence[Question], size: int) -> list[list[Question]]:
    groups: list[list[Question]] = []
    for bundle in sorted(_bundles(questions, size), key=_weight, reverse=True):
        if roomy := next((group for group in groups[-_CALLS_AT_ONCE:] if _fit([*group, *bundle], size)), None):
            roomy += bundle
        else:
            groups.append(bundle)
    return groups


def _bundles(questions: Sequence[Question], size: int) -> Iterator[list[Question]]:
    """What should not be divided. Sentences that cite nothing share nothing, so they fill the gaps."""
    for sources, group in groupby(sorted(questions, key=_sources), _sources):
        bundle: list[Question] = []
        for question in group:
            if bundle and not (sources and _fit([*bundle, question], size)):
                yield bundle
                bundle = []
            bundle.append(question)
        yield bundle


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
