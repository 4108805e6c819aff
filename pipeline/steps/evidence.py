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


def beyond(found: Sequence[Excerpt], shown: Sequence[Excerpt]) -> list[Excerpt]:
    seen = {excerpt.source.pk: "\n".join(excerpt.passages) for excerpt in shown}
    fresh = [
        Excerpt(excerpt.source, [text for text in excerpt.passages if text not in seen.get(excerpt.source.pk, "")])
        for excerpt in found
    ]
    return [excerpt for excerpt in fresh if excerpt.passages]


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
