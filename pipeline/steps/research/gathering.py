"""From search results to sources: which pages to fetch, and which of them to keep."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from memory.words import count_words
from pipeline.agents.web import Retrieval, Search
from pipeline.library.copies import is_copy
from pipeline.library.sources import add_source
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
    haul = Haul()
    urls = _candidates(assignment, searches)[: most * 3]
    while urls and (wanted := most - len(haul.sources)):
        batch, urls = urls[: wanted + SPARE_PAGES], urls[wanted + SPARE_PAGES :]
        assignment.report(f"Reading {len(batch)} pages")
        for retrieval in side_by_side(assignment.web.fetch, batch, at_once=32):
            if problem := _problem(assignment, retrieval, [*assignment.sources, *haul.sources]):
                haul.passed_over[retrieval.requested_url] = problem
            elif len(haul.sources) < most:
                haul.sources.append(adopt(assignment, retrieval))
    return haul


def adopt(assignment: Assignment, retrieval: Retrieval) -> Source:
    assert retrieval.snapshot
    addresses = {"url": retrieval.url, "requested_url": retrieval.requested_url}
    return add_source(assignment.project_id, retrieval.snapshot.pk, **addresses, public=True)


def _candidates(assignment: Assignment, searches: Sequence[Search]) -> list[str]:
    """Preferred domains first, then each search's best, then each one's second."""
    known = {url for source in assignment.sources for url in (source.url, source.requested_url)}
    by_rank = (url for rank in zip_longest(*(search.hits for search in searches)) for url in rank if url)
    fresh = [url for url in dict.fromkeys(by_rank) if url not in known]
    return sorted(fresh, key=lambda url: not in_domains(url, assignment.program.sources.prefer))


def _problem(assignment: Assignment, retrieval: Retrieval, held: Sequence[Source]) -> str:
    if not (snapshot := retrieval.snapshot):
        return retrieval.problem
    text = snapshot.main_text or snapshot.text
    if count_words(text[:5000]) < FEWEST_WORDS:
        return "It has next to no text."
    if assignment.web.is_too_old(snapshot):
        return f"It is dated {snapshot.published}, which is before the program's window."
    if is_copy(text, (source.readable_text for source in held)):
        return "It is a copy of another source."
    return ""
