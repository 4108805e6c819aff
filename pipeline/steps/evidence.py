"""The passages that an agent is shown, cut to what its model can take."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pipeline.agents.briefing import Excerpt
from pipeline.library.passages import choose_passages
from pipeline.llm.errors import TooLarge
from pipeline.models import Source

Result = TypeVar("Result")

FEWEST_WORDS = 200


def excerpts(sources: Sequence[Source], queries: Sequence[str], words: int) -> list[Excerpt]:
    passages = choose_passages({source.cite_id: source.readable_text for source in sources}, queries, words=words)
    return [Excerpt(source, passages[source.cite_id]) for source in sources if source.cite_id in passages]


def narrowed(shown: Sequence[Excerpt], queries: Sequence[str], words: int) -> list[Excerpt]:
    """The best of what a colleague was shown, since that is what their words refer to."""
    texts = {excerpt.source.cite_id: "\n".join(excerpt.passages) for excerpt in shown}
    passages = choose_passages(texts, queries, words=words)
    return [Excerpt(each.source, passages[each.source.cite_id]) for each in shown if each.source.cite_id in passages]


def joined(first: Sequence[Excerpt], second: Sequence[Excerpt]) -> list[Excerpt]:
    """Each source once, with no passage twice."""
    merged = {excerpt.source.pk: excerpt for excerpt in first}
    for excerpt in second:
        held = merged.get(excerpt.source.pk, Excerpt(excerpt.source)).passages
        fresh = [passage for passage in excerpt.passages if passage not in "\n".join(held)]
        merged[excerpt.source.pk] = Excerpt(excerpt.source, [*held, *fresh])
    return sorted(merged.values(), key=lambda excerpt: excerpt.source.number)


def fitted(ask: Callable[[int], Result], sources: Sequence[Source], words: int) -> tuple[Result, int]:
    """Asks with this many words of evidence, and with half as many each time that the model finds it too much."""
    while True:
        try:
            return ask(words), words
        except TooLarge:
            shown = sum(len(source.readable_text) for source in sources) // 5
            words = min(words, shown) // 2
            if words < FEWEST_WORDS:
                raise
