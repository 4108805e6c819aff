"""From search results to sources: which pages to fetch, and which of them to keep."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest

from memory.words import count_words
from pipeline.agents.web import Retrieval, Search
from pipeline.library.copies import is_copy, prepare_to_compare
from pipeline.library.sources import KeptSource, add_sources
from pipeline.models import Source
from pipeline.steps.assignment import Assignment
from pipeline.threads import side_by_side
from pipeline.web.urls import in_domains

FEWEST_WORDS = 30
SPARE_PAGES = 4  # Some fetches fail, and waiting for a second batch would cost more than these do.


@dataclass
class Haul:
    sources: list[Source] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)  # From address to reason.


def gather(assignment: Assignment, searches: Sequence[Search], *, most: int) -> Haul:
    haul, texts = Haul(), [source.readable_text for source in assignment.sources]
    urls = _candidates(assignment, searches)[: most * 3]
    while urls and (wanted := most - len(haul.sources)):
        batch, urls = urls[: wanted + SPARE_PAGES], urls[wanted + SPARE_PAGES :]
        assignment.report(f"Reading {len(batch)} pages")
        good: list[Retrieval] = []
        for retrieval in side_by_side(partial(_fetch, assignment), batch, at_once=32):
            if problem := _problem(assignment, retrieval, texts):
                haul.passed_over[retrieval.requested_url] = problem
            elif len(good) < wanted:
                good.append(retrieval)
                texts.append(retrieval.readable_text)
        haul.sources += add_sources(assignment.project_id, list(map(_as_source, good)))
    return haul


def adopt(assignment: Assignment, retrieval: Retrieval) -> Source:
    return add_sources(assignment.project_id, [_as_source(retrieval)])[0]


def _as_source(retrieval: Retrieval) -> KeptSource:
    assert retrieval.snapshot
    return KeptSource(
        snapshot_id=retrieval.snapshot.pk, url=retrieval.url, requested_url=retrieval.requested_url, public=True
    )


def _fetch(assignment: Assignment, url: str) -> Retrieval:
    retrieval = assignment.web.fetch(url)
    prepare_to_compare(retrieval.readable_text)  # While slower pages are still on their way.
    return retrieval


def _candidates(assignment: Assignment, searches: Sequence[Search]) -> list[str]:
    """Preferred domains first, then each search's best, then each one's second."""
    known = {url for source in assignment.sources for url in (source.url, source.requested_url)}
    by_rank = (url for rank in zip_longest(*(search.hits for search in searches)) for url in rank if url)
    fresh = [url for url in dict.fromkeys(by_rank) if url not in known]
    return sorted(fresh, key=lambda url: not in_domains(url, assignment.program.sources.prefer))


def _problem(assignment: Assignment, retrieval: Retrieval, held: Sequence[str]) -> str:
    if not (snapshot := retrieval.snapshot):
        return retrieval.problem
    if count_words(snapshot.readable_text[:5000]) < FEWEST_WORDS:
        return "It has next to no text."
    if assignment.web.is_too_old(snapshot):
        return f"It is dated {snapshot.published}, which is before the program's window."
    if is_copy(snapshot.readable_text, held):
        return "It is a copy of another source."
    return ""
