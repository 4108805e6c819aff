"""Choosing the sentences of a source that a judge needs in order to decide one claim."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from weakref import WeakKeyDictionary

from memory.ranking import best_first
from memory.words import terms
from pipeline.citations.claims import Claim
from pipeline.citations.figures import Figure, find_figures, stated_figures
from pipeline.citations.names import names_a_part
from pipeline.citations.questions import Excerpt, Question, Sentence
from pipeline.citations.sources import NumberedText, SourceText
from pipeline.library.sentences import is_heading, quotation_spans

_WORDS_PER_CLAIM = 600
# With the judge's prompt and schema, this keeps a call about one claim within 1,800 tokens.
_CHARACTERS_PER_CLAIM = 4050
_CHARACTERS_PER_NUMBER = 4
_FEWEST_WORDS_PER_SOURCE = 300
# Each sentence costs its number too, and a menu has hundreds of one-word sentences.
_MOST_SENTENCES = 50
_PLAIN_SHARE_OF_TERMS = 0.7
_RIVALS = 3
_NEIGHBOUR_WEIGHT = 0.3
_CONTEXT_WEIGHT = 0.2
_NEAR_THE_TOP = 10
_SEARCHED_FOR_FIGURES = 100
_WORDS_OF_CONTEXT = 40
_LONGEST_CONTEXT = 300

_Choice = tuple[set[int], set[int]]  # The numbers of all the sentences to show, and of the gist.
# Most of a draft's claims are audited again after each revision.
_choices: WeakKeyDictionary[NumberedText, dict[tuple[str, str, int], _Choice]] = WeakKeyDictionary()


def ask_about(claim: Claim, sources: Sequence[SourceText]) -> Question:
    words = max(_WORDS_PER_CLAIM // max(len(sources), 1), _FEWEST_WORDS_PER_SOURCE)
    context = " ".join(claim.before.split()[-_WORDS_OF_CONTEXT:])[-_LONGEST_CONTEXT:]
    text = f"“{claim.text}”" if claim.place == "block quote" and claim.text[0] not in '“"' else claim.text
    excerpts = tuple(_excerpt(text, context, source, words) for source in sources)
    return Question(claim=text, context=context, excerpts=excerpts)


def _excerpt(claim: str, context: str, source: SourceText, words: int) -> Excerpt:
    snapshot, key = source.snapshot, (claim, context, words)
    if key not in (known := _choices.setdefault(snapshot, {})):
        ranked = _ranked(claim, context, snapshot)
        known[key] = _choose(claim, context, snapshot, ranked, words), _gist(claim, snapshot, ranked)
    numbers, gist = known[key]

    def sentences(numbers: set[int]) -> tuple[Sentence, ...]:
        return tuple(Sentence(number=number, text=snapshot.sentences[number]) for number in sorted(numbers))

    return Excerpt(
        source=source.id,
        digest=source.digest,
        publisher=source.publisher,
        published=source.published,
        sentences=sentences(numbers),
        gist=sentences(gist) if len(gist) < len(numbers) else (),
    )


def _gist(claim: str, snapshot: NumberedText, ranked: list[int]) -> set[int]:
    """The sentence that says nearly all of the claim, with its neighbours and its closest rivals. Else nothing."""
    wanted, figures = set(terms(claim)), [figure for figure in find_figures(claim) if not figure.is_casual]
    for number in ranked[:_RIVALS]:
        text = snapshot.sentences[number]
        if len(wanted.intersection(terms(text))) < _PLAIN_SHARE_OF_TERMS * len(wanted):
            continue
        if all(any(map(figure.is_stated_by, stated_figures(text))) for figure in figures):
            around = range(max(number - 1, 0), min(number + 2, len(snapshot.sentences)))
            return {0, *around, *ranked[:_RIVALS], *_quoted(claim, snapshot), *snapshot.datelines}
    return set()


def _choose(claim: str, context: str, snapshot: NumberedText, ranked: list[int], words: int) -> set[int]:
    chosen = {0, *ranked[:1], *_quoted(claim, snapshot)}
    room = (_CHARACTERS_PER_CLAIM - len(claim) - len(context)) * words // _WORDS_PER_CLAIM
    room -= sum(_size(snapshot, number) for number in chosen)
    words -= sum(snapshot.lengths[number] for number in chosen)
    wanted = chain(
        _holding_figures(claim, snapshot, ranked),
        ranked[:3],
        snapshot.datelines,
        _heading_above(snapshot, ranked[0] if ranked else 0),
        ranked,
        range(len(snapshot.sentences)),
    )
    for number in islice(wanted, 10 * _MOST_SENTENCES):
        if number in chosen or _size(snapshot, number) > room or len(chosen) >= _MOST_SENTENCES:
            continue
        if (length := snapshot.lengths[number]) <= words:
            chosen.add(number)
            words, room = words - length, room - _size(snapshot, number)
    return chosen


def _size(snapshot: NumberedText, number: int) -> int:
    return len(snapshot.sentences[number]) + _CHARACTERS_PER_NUMBER


def _ranked(claim: str, context: str, snapshot: NumberedText) -> list[int]:
    own = snapshot.index.scores(terms(claim))
    scores = dict(own)
    for number, score in own.items():
        for neighbour in (number - 1, number + 1):
            if 0 <= neighbour < len(snapshot.sentences):
                scores[neighbour] = scores.get(neighbour, 0) + _NEIGHBOUR_WEIGHT * score
    # "It rose again" is about whatever the sentence before named.
    for number, score in snapshot.index.scores(terms(context)).items():
        scores[number] = scores.get(number, 0) + _CONTEXT_WEIGHT * score
    return best_first(scores)


def _quoted(claim: str, snapshot: NumberedText) -> Iterator[int]:
    for start, end in quotation_spans(claim):
        for numbers, _ in islice(snapshot.wording.occurrences(claim[start + 1 : end - 1]), 2):
            yield from numbers


def _holding_figures(claim: str, snapshot: NumberedText, ranked: list[int]) -> Iterator[int]:
    for figure in find_figures(claim):
        if names_a_part(figure):
            numbered = re.compile(rf"\W*(?:\w+ )?{re.escape(figure.text)}\.?(?:\s|$)")
            holders = (number for number, _ in snapshot.index.postings.get(figure.text, ()))
            yield from islice((number for number in holders if numbered.match(snapshot.sentences[number])), 2)
        elif not figure.is_casual:
            near = list(islice(_stating(figure, snapshot, ranked[:_NEAR_THE_TOP]), 2))
            yield from near or islice(_stating(figure, snapshot, ranked[_NEAR_THE_TOP:_SEARCHED_FOR_FIGURES]), 2)


def _stating(figure: Figure, snapshot: NumberedText, numbers: Sequence[int]) -> Iterator[int]:
    return (number for number in numbers if any(map(figure.is_stated_by, stated_figures(snapshot.sentences[number]))))


def _heading_above(snapshot: NumberedText, number: int) -> Iterator[int]:
    above = range(number - 1, max(number - 40, 0), -1)
    return islice((earlier for earlier in above if is_heading(snapshot.sentences[earlier])), 1)
