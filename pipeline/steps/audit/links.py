"""The sources that an audit checks against: the project's, and the pages that a person linked to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pipeline.citations.addresses import comparable
from pipeline.citations.claims import Claim
from pipeline.citations.links import MOST_LINKS, links_by_people, references_to
from pipeline.citations.sources import SourceText, ids_by_address
from pipeline.citations.stored import as_text
from pipeline.steps.assignment import Assignment
from pipeline.steps.research.gathering import adopt
from pipeline.threads import side_by_side
from pipeline.wording import counted


@dataclass
class Shelf:
    sources: dict[str, SourceText]
    failures: dict[str, str] = field(default_factory=dict)  # From address to cause.

    def add_aliases(self, source: SourceText, *aliases: str) -> None:
        held = self.sources.get(source.id, source)
        self.sources[source.id] = replace(held, aliases=(*held.aliases, *aliases))


def shelve(assignment: Assignment, text: str, pieces: Sequence[Claim]) -> Shelf:
    shelf = Shelf({source.cite_id: as_text(source) for source in assignment.sources})
    supplied = [source for source in shelf.sources.values() if not source.url]
    for source, markers in zip(supplied, references_to([source.title for source in supplied], text), strict=True):
        shelf.add_aliases(source, *markers)
    held = ids_by_address(shelf.sources)
    links = [link for link in links_by_people(pieces, assignment.own_text) if comparable(link) not in held]
    if not assignment.web.enabled:
        shelf.failures = dict.fromkeys(links, "this run may not use the web")
    elif links:
        shelf.failures = dict.fromkeys(links[MOST_LINKS:], f"an audit fetches at most {MOST_LINKS} links")
        _fetch(assignment, links[:MOST_LINKS], shelf)
    return shelf


def _fetch(assignment: Assignment, links: Sequence[str], shelf: Shelf) -> None:
    assignment.report(f"Reading {counted(len(links), 'linked page')}")
    for retrieval in side_by_side(assignment.web.fetch, links, at_once=32):
        if retrieval.snapshot:
            # Two links may lead to one text, which is then one source.
            source = replace(as_text(adopt(assignment, retrieval)), has_known_id=False)
            shelf.add_aliases(source, retrieval.requested_url)
        else:
            shelf.failures[retrieval.requested_url] = retrieval.problem
