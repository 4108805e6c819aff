"""The passages that an agent is shown, cut to what its model can take."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pipeline.agents.briefing import Excerpt
from pipeline.citations.stored import as_text
from pipeline.library.passages import choose_passages, prepare_for_facts
from pipeline.llm.errors import TooLarge
from pipeline.models import Source

Result = TypeVar("Result")

FEWEST_WORDS = 200
MOST_READ_AHEAD = 50  # The audit's cache holds no more.


def excerpts(sources: Sequence[Source], queries: Sequence[str], words: int, *, broad: bool = True) -> list[Excerpt]:
    texts = {source.cite_id: source.readable_text for source in sources}
    passages = choose_passages(texts, queries, words=words, broad=broad)
    return [Excerpt(source, passages[source.cite_id]) for source in sources if source.cite_id in passages]


def narrowed(shown: Sequence[Excerpt], queries: Sequence[str], words: int) -> list[Excerpt]:
    """The best of what a colleague was shown, since that is what their words refer to."""
    texts = {excerpt.source.cite_id: "\n".join(excerpt.passages) for excerpt in shown}
    passages = choose_passages(texts, queries, words=words, broad=False)
    return [Excerpt(each.source, passages[each.source.cite_id]) for each in shown if each.source.cite_id in passages]


def joined(first: Sequence[Excerpt], second: Sequence[Excerpt]) -> list[Excerpt]:
    """Each source once, with no passage twice."""
    merged = {excerpt.source.pk: excerpt for excerpt in first}
    for excerpt in second:
        held = merged.get(excerpt.source.pk, Excerpt(excerpt.source)).passages
        fresh = [passage for passage in excerpt.passages if passage not in "\n".join(held)]
        merged[excerpt.source.pk] = Excerpt(excerpt.source, [*held, *fresh])
    return sorted(merged.values(), key=lambda excerpt: excerpt.source.number)


def read_ahead(sources: Sequence[Source]) -> None:
    """Index the sources for the writers and the audit, while there is nothing to do but wait for a model."""
    for source in sources[:MOST_READ_AHEAD]:
        prepare_for_facts(source.readable_text)
    for source in sources[:MOST_READ_AHEAD]:
        snapshot = as_text(source).snapshot
        _ = snapshot.index, snapshot.wording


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
