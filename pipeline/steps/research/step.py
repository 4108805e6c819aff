"""One round of research: a model plans the queries, and code searches, fetches and keeps."""

import json
from collections.abc import Sequence
from dataclasses import replace

from memory.recollection import Recollection
from pipeline.agents.agent import Task
from pipeline.agents.briefing import Excerpt
from pipeline.agents.web import Search
from pipeline.errors import PensieveError
from pipeline.library.copies import count_distinct
from pipeline.models import Project, Source
from pipeline.steps.ahead import index_for_the_plan
from pipeline.steps.assignment import QUERIES, TOPIC, Assignment, Outcome
from pipeline.steps.excerpts import excerpts, fitted
from pipeline.steps.research.gathering import Haul, gather
from pipeline.steps.research.notes import take_notes
from pipeline.steps.research.topics import propose_topic
from pipeline.steps.schemas import Queries
from pipeline.threads import in_background
from pipeline.web.documents import load_reader
from pipeline.wording import counted

GLIMPSE_WORDS = 1000  # Enough of the sources to see what is missing.
NO_SEARCH = "The web was not searched"
ONLY_WHAT_WE_HAD = f"{NO_SEARCH}. These notes rest on topic memory and the project's own sources."


def research(assignment: Assignment) -> Outcome:
    if assignment.brief:
        return _round(assignment)
    proposal = propose_topic(assignment)
    if not (topic := (proposal.topic or "").strip()):
        return Outcome(f"Nothing to write. {proposal.grounds}", facts={"has_topic": False, "sources": 0})
    outcome = _round(replace(assignment, brief=topic))

    def name_the_project() -> None:
        Project.objects.filter(pk=assignment.project_id).update(title=Project.title_for(topic))

    return replace(outcome, artifacts={TOPIC: topic, **outcome.artifacts}, save=name_the_project)


def _round(assignment: Assignment) -> Outcome:
    queries, language = _plan_queries(assignment)
    searches = _search(assignment, queries, language)
    haul = gather(assignment, searches, most=assignment.number("max_sources"))
    sources = [*assignment.sources, *haul.sources]
    independent = [source for source in sources if not assignment.web.is_own_post(source.url)]
    distinct = count_distinct(source.readable_text for source in independent)
    failures = [search for search in searches if search.call.error]
    earlier_failures = assignment.stage.metrics.get("failed_searches", 0) if assignment.stage.iterations else 0
    summary = _summary(assignment, distinct, failures, haul)
    return Outcome(
        summary,
        artifacts={
            **_findings(assignment, queries, searches, haul),
            QUERIES: json.dumps([*assignment.queries, *queries], ensure_ascii=False),
        },
        facts={"has_topic": True, "sources": distinct, "failed_searches": earlier_failures + len(failures)},
        feedback=f"Research has not found enough yet. {summary}",
        finished=not searches,
    )


def _plan_queries(assignment: Assignment) -> tuple[list[str], str]:
    has_new_material = assignment.sources and (not assignment.queries or assignment.editor_notes)
    if not (assignment.web.search_services or has_new_material):
        return [], ""
    assignment.report("Planning what to look for")
    assignment = replace(
        assignment, memory=Recollection(cellar=assignment.memory.cellar, topics=assignment.memory.topics)
    )
    artifacts = {artifact.name: artifact.text for artifact in assignment.inputs}
    instruction = "" if assignment.web.search_services else "No search engine is available: these are all the sources."
    has_rounds = bool(assignment.web.search_services) and assignment.step.iterations > 1

    def ask(words: int) -> Queries:
        shown = _glimpse(assignment, words)
        known = artifacts | _research_so_far(assignment, shown)
        briefing = assignment.briefing(excerpts=shown, artifacts=known, instruction=instruction, recurs=has_rounds)
        task = Task("queries", briefing, Queries.answer_schema(), max_tokens=4000)
        return Queries(**assignment.ask(task).data)

    index_for_the_plan(assignment)
    planned, _ = fitted(ask, assignment.sources, GLIMPSE_WORDS)
    queries = dict.fromkeys(" ".join(query.split()) for query in planned.queries if query.strip())
    return list(queries), planned.language.lower()[:2] if planned.language.isalpha() else "en"


def _research_so_far(assignment: Assignment, shown: Sequence[Excerpt]) -> dict[str, str]:
    if not assignment.previous:
        return {}
    has_private = assignment.web.search_services and not all(source.public for source in assignment.sources)
    if has_private and "notes" in assignment.step.prompts:
        return {"research so far": "\n".join(assignment.queries)}
    introduced = {f"- {_entry(each.source)}" for each in shown}
    return {
        "research so far": "\n".join(line for line in assignment.previous.text.split("\n") if line not in introduced)
    }


def _glimpse(assignment: Assignment, words: int) -> list[Excerpt]:
    """Queries leave the machine, so whoever writes them for a search engine sees no private text."""
    hidden = [source for source in assignment.sources if assignment.web.search_services and not source.public]
    readable = [source for source in assignment.sources if source not in hidden]
    return [*map(Excerpt, hidden), *excerpts(readable, [assignment.brief, *assignment.queries], words)]


def _search(assignment: Assignment, queries: Sequence[str], language: str) -> list[Search]:
    if not (queries and assignment.web.search_services):
        return []
    assignment.report(f"Searching the web with {counted(len(queries), 'query', 'queries')}")
    in_background(lambda: load_reader("html"))  # While there is nothing to do but wait.
    searches = assignment.web.search(queries, language)
    if not assignment.sources and all(search.call.error for search in searches):
        assignment.web.journal.discard(search.call for search in searches)
        raise PensieveError(f"Every search failed. {searches[0].call.error}")
    return searches


def _summary(assignment: Assignment, distinct: int, failures: Sequence[Search], haul: Haul) -> str:
    parts = [f"{counted(distinct, 'distinct source')}."]
    if not assignment.web.search_services:
        parts.append(f"{NO_SEARCH}." if distinct else f"{NO_SEARCH}, so add documents or set up search.")
    if haul.passed_over:
        parts.append(f"{counted(len(haul.passed_over), 'page')} passed over.")
    if failures:
        parts.append(f"{counted(len(failures), 'search', 'searches')} failed: {failures[0].call.error}")
    elif assignment.stage.iterations and assignment.stage.metrics.get("failed_searches"):
        parts.append(f"An earlier search failed; see {assignment.step.writes}.")
    return " ".join(parts)


def _findings(assignment: Assignment, queries: Sequence[str], searches: Sequence[Search], haul: Haul) -> dict[str, str]:
    if "notes" not in assignment.step.prompts:
        return {assignment.step.writes: _log(assignment, searches, haul)}
    earlier = assignment.previous.text if assignment.previous else ""
    if earlier and not (queries or assignment.feedback):
        return {}
    notes = take_notes(replace(assignment, sources=[*assignment.sources, *haul.sources]), queries)
    caveat = "" if earlier or assignment.web.search_services else ONLY_WHAT_WE_HAD
    with_notes = "\n\n".join(filter(None, [earlier.strip(), caveat, notes]))
    return {assignment.step.writes: _log(assignment, searches, haul, with_notes)}


def _log(assignment: Assignment, searches: Sequence[Search], haul: Haul, earlier: str = "") -> str:
    """For people, and for the next round."""
    earlier = earlier or (assignment.previous.text if assignment.previous else "")
    listed = [source for source in [*assignment.sources, *haul.sources] if f"- [{source.cite_id}] " not in earlier]
    sections = {
        "Searched": [f"{each.query}: {each.call.error or counted(len(each.hits), 'result')}" for each in searches],
        "Sources": [_entry(source) for source in listed],
        "Passed over": [f"{url}: {reason}" for url, reason in haul.passed_over.items()],
    }
    texts = [f"## {name}\n\n" + "\n".join(f"- {line}" for line in lines) for name, lines in sections.items() if lines]
    return "\n\n".join(filter(None, [earlier.strip(), *texts])) + "\n"


def _entry(source: Source) -> str:
    details = filter(None, [source.snapshot.title, source.snapshot.published, source.url])
    return f"[{source.cite_id}] {', '.join(details)}"
