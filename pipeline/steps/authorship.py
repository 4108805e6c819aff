"""Which sentences of an edited text the editor wrote. Only those may state a figure on the editor's own authority."""

from collections.abc import Iterable

from pipeline.citations.links import addresses_in
from pipeline.citations.prose import without_source_ids
from pipeline.citations.typos import is_typo
from pipeline.library.sentences import split_sentences
from pipeline.steps.paragraphs import Paragraphs

MOST_COMPARISONS = 10_000  # Beyond this, an edit is no mending of typos.


def own_words(new: str, old: str, by_agents: Iterable[str]) -> str:
    """A mended typo or a changed citation leaves a sentence the agent's."""
    seen, kept = _bare(" ".join(by_agents)), _bare(new)
    fresh = [each for each in _sentences(new) if _bare(each) not in seen]
    if inherited := addresses_in(old).keys():  # The audit fetches a person's links, and must never fetch an agent's.
        fresh = [each for each in fresh if inherited.isdisjoint(addresses_in(each))]
    gone = [each for each in map(_bare, _sentences(old)) if each not in kept and each in seen]
    if len(fresh) * len(gone) < MOST_COMPARISONS:
        fresh = [each for each in fresh if not any(is_typo(was, _bare(each)) for was in gone)]
    return "\n\n".join(fresh)


def _sentences(text: str) -> list[str]:
    return [each for paragraph in Paragraphs(text).texts() for each in split_sentences(paragraph)]


def _bare(text: str) -> str:
    return without_source_ids(" ".join(text.split()))
