"""An article made only of openly quoted passages: all that can honestly be written without a model."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from memory.ranking import Index
from memory.words import count_words, terms
from pipeline.agents.briefing import Excerpt

FEWEST_WORDS = 10
_WHOLE_SENTENCES = re.compile(r"[.!?。！？][\"'”’)」]*$")
_LIKE_A_CITATION = re.compile(r"\[(?:\^|[Ss]\d)")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&]|^[#+-]|(?:(?<=^\d)|(?<=^\d\d)|(?<=^\d{3})|(?<=^\d{4}))[.)]")


def digest(excerpts: Sequence[Excerpt], topic: str, *, words: int, quoted_in: str = "") -> str:
    """Each source's passages nearest to the topic, under its title, until there are enough words."""
    offered: dict[str, list[str]] = {}
    for excerpt in excerpts:
        quotable = [line for line in _paragraphs(excerpt) if _as_text(line) not in quoted_in]
        offered[excerpt.source.cite_id] = list(dict.fromkeys([*offered.get(excerpt.source.cite_id, []), *quotable]))
    chosen = _choose(offered, topic, words)
    titles = {excerpt.source.cite_id: excerpt.source.snapshot.title for excerpt in excerpts}
    blocks = []
    for cite_id, paragraphs in offered.items():
        if quotes := [f"> {_as_text(text)} [{cite_id}]" for text in paragraphs if (cite_id, text) in chosen]:
            blocks += [f"## {_as_text(titles[cite_id])} [{cite_id}]", *quotes]
    return "\n\n".join(blocks)


def _paragraphs(excerpt: Excerpt) -> list[str]:
    lines = (line.strip() for passage in excerpt.passages for line in passage.splitlines())
    whole = (line for line in lines if count_words(line) >= FEWEST_WORDS and _WHOLE_SENTENCES.search(line))
    return [line for line in whole if not _LIKE_A_CITATION.search(line)]


def _choose(offered: dict[str, list[str]], topic: str, words: int) -> set[tuple[str, str]]:
    everything = [(cite_id, text) for cite_id, texts in offered.items() for text in texts]
    scores = Index(terms(text) for _, text in everything).scores(terms(topic))
    ranked = [everything[at] for at in sorted(range(len(everything)), key=lambda at: -scores.get(at, 0))]
    in_turns = zip_longest(*([pair for pair in ranked if pair[0] == cite_id] for cite_id in offered))
    chosen = set()
    for pair in (pair for turn in in_turns for pair in turn if pair):
        if words <= 0:
            break
        chosen.add(pair)
        words -= count_words(pair[1])
    return chosen


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
