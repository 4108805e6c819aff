"""What code can establish about each piece of an article before any judge sees it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from memory.words import terms
from pipeline.citations.addresses import comparable
from pipeline.citations.claims import Claim
from pipeline.citations.figures import Figure, find_figures, stated_figures
from pipeline.citations.names import asserted_figures
from pipeline.citations.quotations import quotations_in
from pipeline.citations.sources import NumberedText, SourceText, ids_by_address
from pipeline.citations.wording import words_of

_OWN_SHARE_OF_TERMS = 0.4
_SHORTEST_OWN_PHRASE = 4


@dataclass(frozen=True)
class Case:
    claim: Claim
    sources: tuple[SourceText, ...]
    unretrieved: tuple[str, ...]
    figures: tuple[Figure, ...]
    quotations: tuple[str, ...]
    is_own: bool

    @property
    def firm_figures(self) -> list[Figure]:
        return [figure for figure in self.figures if not figure.is_casual]

    @property
    def is_factual(self) -> bool:
        return bool(self.firm_figures or self.quotations)

    @property
    def needs_judging(self) -> bool:
        if not self.claim.is_claim or self.unretrieved:
            return False
        return bool(self.sources) or not (self.is_own or self.is_factual)


def open_cases(
    pieces: Sequence[Claim],
    sources: Mapping[str, SourceText],
    own: NumberedText,
    *,
    own_links: Collection[str] = (),
    by_anyone: bool = False,
) -> list[Case]:
    by_address = ids_by_address(sources)
    by_id = {source for source in sources if sources[source].has_known_id}
    targets = {target for piece in pieces for target in piece.cites + piece.covered_by}
    ids = {target: target if target in by_id else by_address.get(comparable(target)) for target in targets}
    # A model is shown no anchors. One of its making could carry private text to the page's script.
    forged = set() if by_anyone else {each for each in targets if each.partition("#")[2] and each not in own_links}
    ids |= dict.fromkeys(forged)
    cited = [sources[source].snapshot for source in set(ids.values()) if source]
    known = [*(source.snapshot for source in sources.values()), own]

    def is_mentioned(piece: Claim, target: str) -> bool:
        holders = [*cited, own] if piece.place == "image" else cited
        return target in piece.bare and target not in forged and any(snapshot.mentions(target) for snapshot in holders)

    def open_case(piece: Claim) -> Case:
        named = dict.fromkeys(piece.cites + piece.covered_by)
        figures, quotations = asserted_figures(piece.checkable, known), quotations_in(piece)
        if by_anyone and not piece.is_claim:
            # No model wrote these labels, and "Notes from 2023" or "vol. 12" asks for no source.
            figures = [each for each in figures if piece.place == "heading" and (each.percentages or each.currency)]
            quotations = []
        # In "I built it with [Django](…)", the link only says what is meant.
        may_be_own = not piece.has_citation or (
            by_anyone and not quotations and all(each.is_casual for each in figures)
        )
        return Case(
            claim=piece,
            sources=tuple(dict.fromkeys(sources[source] for target in named if (source := ids[target]))),
            unretrieved=tuple(target for target in named if not ids[target] and not is_mentioned(piece, target)),
            figures=tuple(figures),
            quotations=tuple(quotations),
            is_own=may_be_own and _is_own(piece, figures, quotations, own),
        )

    return [open_case(piece) for piece in pieces]


@lru_cache(maxsize=4096)
def subject_of(text: str) -> frozenset[str]:
    """What a sentence is about, apart from its numbers."""
    for figure in find_figures(text):
        text = text.replace(figure.as_written, " ", 1)
    return frozenset(terms(text))


def _is_own(claim: Claim, figures: Sequence[Figure], quotations: Sequence[str], own: NumberedText) -> bool:
    """The author's very words, or the author's figures and quotations in a sentence about the same thing."""
    words = words_of(claim.text)
    if own.wording.holds(claim.text):
        return len(words) >= _SHORTEST_OWN_PHRASE or any(words == words_of(sentence) for sentence in own.sentences)
    firm = [figure for figure in figures if not figure.is_casual]
    if not (firm or quotations) or not all(map(own.wording.locate, quotations)):
        return False
    subject = subject_of(claim.text)
    stated = [figure for number in own.index.scores(subject) for figure in stated_figures(own.sentences[number])]
    on_topic = sum(term in own.index.postings for term in subject) >= _OWN_SHARE_OF_TERMS * len(subject)
    return on_topic and all(any(map(figure.is_stated_by, stated)) for figure in firm)
