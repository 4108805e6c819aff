"""The passages that an agent is shown, cut to what its model can take."""

from collections.abc import Callable, Collection, Sequence
from itertools import count

from pipeline.agents.briefing import Excerpt
from pipeline.library.passages import choose_passages
from pipeline.llm.errors import TooLarge
from pipeline.models import Source

FEWEST_WORDS = 200


def excerpts(sources: Sequence[Source], queries: Sequence[str], words: int, *, broad: bool = True) -> list[Excerpt]:
    texts = {source.cite_id: source.readable_text for source in sources}
    passages = choose_passages(texts, queries, words=words, broad=broad)
    return [
        Excerpt(source, [text.removeprefix(f"{source.snapshot.title}\n") for text in passages[source.cite_id]])
        for source in sources
        if source.cite_id in passages
    ]


def numbered(shown: Sequence[Excerpt]) -> list[Excerpt]:
    """So that a plan can deal passages out by number, which is far quicker to write than what they say."""
    numbers = count(1)
    return [Excerpt(each.source, [f"P{next(numbers)} {text}" for text in each.passages]) for each in shown]


def by_number(shown: Sequence[Excerpt], wanted: Collection[int]) -> list[Excerpt]:
    numbers = count(1)
    kept = [Excerpt(each.source, [text for text in each.passages if next(numbers) in wanted]) for each in shown]
    return [each for each in kept if each.passages]


def beyond(found: Sequence[Excerpt], shown: Sequence[Excerpt]) -> list[Excerpt]:
    seen = {each.source.pk: "\n".join(each.passages) for each in shown}
    fresh = [
        Excerpt(each.source, [text for text in each.passages if text not in seen.get(each.source.pk, "")])
        for each in found
    ]
    return [each for each in fresh if each.passages]


def joined(first: Sequence[Excerpt], second: Sequence[Excerpt]) -> list[Excerpt]:
    """Each source once, with no passage twice."""
    merged = {each.source.number: each for each in first}
    for each in beyond(second, first):
        held = merged[each.source.number].passages if each.source.number in merged else ()
        merged[each.source.number] = Excerpt(each.source, [*held, *each.passages])
    return [merged[number] for number in sorted(merged)]


def fitted[Result](ask: Callable[[int], Result], sources: Sequence[Source], words: int) -> tuple[Result, int]:
    """Asks with this many words of evidence, and with half as many each time that the model finds it too much."""
    while True:
        try:
            return ask(words), words
        except TooLarge:
            shown = sum(len(source.readable_text) for source in sources) // 5
            words = min(words, shown) // 2
            if words < FEWEST_WORDS:
                raise
