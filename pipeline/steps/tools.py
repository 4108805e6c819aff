"""The tools that an agent may list. They reach the project and the public web, never the host's disk."""

import json
import re
import threading
from collections.abc import Callable

from pipeline.agents.agent import AgentTool
from pipeline.agents.briefing import present_excerpt
from pipeline.agents.conversation import ToolError
from pipeline.llm.messages import Json, Tool
from pipeline.steps.assignment import Assignment
from pipeline.steps.evidence import excerpts
from pipeline.steps.gathering import adopt
from pipeline.web.urls import canonical_url

PASSAGE_WORDS = 1200
_ADDRESS = re.compile(r"https?://[^\s<>\"]+")


class Toolbox:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._sources = {source.pk: source for source in assignment.sources}
        self._lock = threading.Lock()
        given = [assignment.brief, assignment.own_text, *(source.url for source in assignment.sources)]
        written = [url for text in given for url in _ADDRESS.findall(text)]
        # An address of the model's own making could carry private text to whoever planted the idea.
        self._known_urls = {canonical_url(each) for url in written for each in (url, url.rstrip(".,;:!?)"))}

    def web_search(self, query: str) -> str:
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


DESCRIPTIONS = {
    "web_search": ("Search the web. Gives titles and addresses; fetch a page before you rely on it.", ["query"]),
    "fetch_url": (
        "Read a page from a search result or the brief. Gives the passages that bear on what you are looking for, "
        "under a source id such as S3. Cite it as [S3].",
        ["url", "looking_for"],
    ),
    "search_sources": ("Find passages in this project's sources. Cite one by its id, as in [S3].", ["query"]),
}


def tools_for(assignment: Assignment) -> list[AgentTool]:
    """A tool that could not work in this run is not offered."""
    usable = {"web_search": bool(assignment.web.search_services), "fetch_url": assignment.web.enabled}
    toolbox = Toolbox(assignment)
    return [_tool(name, getattr(toolbox, name)) for name in assignment.step.tools if usable.get(name, True)]


def _tool(name: str, method: Callable[..., str]) -> AgentTool:
    description, arguments = DESCRIPTIONS[name]
    schema: Json = {
        "type": "object",
        "properties": {argument: {"type": "string"} for argument in arguments},
        "required": arguments,
        "additionalProperties": False,
    }
    return AgentTool(Tool(name=name, description=description, input_schema=schema), lambda given: method(**given))
