"""The tools that an agent may list. They reach the project and the public web, never the host's disk."""

import json
import re
import threading
from collections.abc import Callable

from memory.recall import search_topics
from pipeline.agents.agent import AgentTool
from pipeline.agents.briefing import present_excerpt, present_note
from pipeline.agents.conversation import ToolError
from pipeline.agents.journal import finished_call
from pipeline.citations.stored import as_text
from pipeline.citations.wording import words_of
from pipeline.llm.messages import Json, Tool
from pipeline.models import Call
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment
from pipeline.steps.excerpts import excerpts
from pipeline.steps.research.gathering import adopt
from pipeline.steps.tools.files import FileTools
from pipeline.web.urls import canonical_url

PASSAGE_WORDS = 1200
QUOTED_WORDS = 5
_ADDRESS = re.compile(r"https?://[^\s<>\"]+")


class Toolbox(FileTools):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self._sources = {source.pk: source for source in assignment.sources}
        self._lock = threading.Lock()
        given = [assignment.own_text, *(source.url for source in assignment.sources)]
        written = [url for text in given for url in _ADDRESS.findall(text)]
        # An address of the model's own making could carry private text to whoever planted the idea.
        self._known_urls = {canonical_url(each) for url in written for each in (url, url.rstrip(".,;:!?)"))}

    def web_search(self, query: str) -> str:
        if self._quotes_private_text(query):
            raise ToolError("Queries leave this machine, and this one quotes a private source. Use general terms.")
        searches = self._assignment.web.search([query], "en")
        if all(search.call.error for search in searches):
            raise ToolError(searches[0].call.error)
        hits = {url: title for search in searches for url, title in search.hits.items()}
        self._known_urls.update(hits)
        return json.dumps([{"url": url, "title": title} for url, title in hits.items()], ensure_ascii=False)

    def fetch_url(self, url: str, looking_for: str) -> str:
        if canonical_url(url) not in self._known_urls:
            raise ToolError("Only an address from a search result or from the brief can be fetched.")
        retrieval = self._assignment.web.fetch(canonical_url(url))
        if not retrieval.snapshot:
            raise ToolError(retrieval.problem)
        source = adopt(self._assignment, retrieval)
        with self._lock:
            self._sources[source.pk] = source
        return "\n\n".join(map(present_excerpt, excerpts([source], [looking_for], PASSAGE_WORDS)))

    def search_sources(self, query: str) -> str:
        with self._lock:
            sources = sorted(self._sources.values(), key=lambda source: source.number)
        return "\n\n".join(map(present_excerpt, excerpts(sources, [query], PASSAGE_WORDS))) or "There are no sources."

    def search_topics(self, query: str) -> str:
        def search() -> Call:
            tokens = self._assignment.config.memory.max_topic_tokens
            notes = in_transaction(search_topics)(query, owner_id=self._assignment.owner_id, tokens=tokens)
            return finished_call({"notes": "\n\n".join(map(present_note, notes))})

        # Journalled, since memory may change before a replay.
        call = self._assignment.agent.journal.once(Call.Kind.TOOL, "search_topics", {"query": query}, search, free=True)
        return str(json.loads(call.reply)["notes"]) or "No note is about that."

    def _quotes_private_text(self, query: str) -> bool:
        words = words_of(query)
        runs = [" ".join(words[at : at + QUOTED_WORDS]) for at in range(len(words) - QUOTED_WORDS + 1)]
        private = [as_text(source).snapshot.wording for source in self._assignment.sources if not source.public]
        return any(wording.holds(run) for wording in private for run in runs)


DESCRIPTIONS = {
    "web_search": ("Search the web. Gives titles and addresses; fetch a page before you rely on it.", ["query"]),
    "fetch_url": (
        "Read a page from a search result or the brief. Gives the passages that bear on what you are looking for, "
        "under a source id such as S3. Cite it as [S3].",
        ["url", "looking_for"],
    ),
    "search_sources": ("Find passages in this project's sources. Cite one by its id, as in [S3].", ["query"]),
    "search_topics": ("Find notes that earlier projects left on a subject. They are leads, never citable.", ["query"]),
    "list_files": ("List the project's files and sources. The pattern is a glob; * lists all.", ["pattern"]),
    "read_file": (
        "Read one of the project's files by name, or a source by its id. A long one comes in pages, from 1.",
        ["name", "page"],
    ),
    "search_files": (
        "Find the lines of the project's files and sources that hold some words. Separate alternatives with |.",
        ["words"],
    ),
    "text_statistics": (
        "Count a file's words, sentences and paragraphs, and see its longest sentences and most repeated words.",
        ["name"],
    ),
}


def tools_for(assignment: Assignment) -> list[AgentTool]:
    """A tool that could not work in this run is not offered."""
    usable = {"web_search": bool(assignment.web.search_services), "fetch_url": assignment.web.enabled}
    usable["search_topics"] = assignment.config.memory.enabled
    toolbox = Toolbox(assignment)
    return [_tool(name, getattr(toolbox, name)) for name in assignment.step.tools if usable.get(name, True)]


def _tool(name: str, method: Callable[..., str]) -> AgentTool:
    description, arguments = DESCRIPTIONS[name]
    schema: Json = {
        "type": "object",
        "properties": {argument: {"type": "integer" if argument == "page" else "string"} for argument in arguments},
        "required": arguments,
        "additionalProperties": False,
    }
    return AgentTool(Tool(name=name, description=description, input_schema=schema), lambda given: method(**given))
