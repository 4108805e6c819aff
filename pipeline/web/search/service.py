"""What the adapters share: keeping to limits, and failing with a reason."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import unescape
from xml.etree.ElementTree import ParseError

import httpx2
from pydantic import BaseModel, ValidationError

from pipeline.web.connections import NoAnswer, new_client
from pipeline.web.exchange import Limits, Reply, exchange
from pipeline.web.pacing import Pace
from pipeline.web.readers.reading import MB, one_line
from pipeline.web.search.hits import Hit, SearchError

SEARCH = Limits(size=5 * MB, seconds=30, tries=5, patience=60)
NOT_RESULTS = "its answer is not a list of search results. Check the service's address."
_HIGHLIGHT = re.compile(r"</?(span|strong|b|em|mark)\b[^<>]*>")


@dataclass(frozen=True)
class Query:
    text: str
    limit: int
    language: str  # Without a region: "pt", not "pt-BR".
    within_days: int | None

    def period(self, days_in: Mapping[str, int]) -> str | None:
        """The first of a service's named periods that is long enough."""
        return next((name for name, days in days_in.items() if self.within_days and self.within_days <= days), None)


class Result(BaseModel):
    """One result, as Tavily and SearXNG both give it."""

    url: str | None = None
    title: str | None = None
    content: str | None = None


class Failure(Exception):
    """Worded to follow "SERVICE search failed: "."""


class SearchService(ABC):
    """Keep one of each for the whole process, so that all its threads share the service's limits."""

    label: str
    default_url = ""
    cost_usd = 0.0
    max_characters = 400
    max_words = 50
    at_once = 4
    interval = 0.0

    def __init__(self, *, url: str = "", key: str = "", contact: str = "") -> None:
        self.url = (url or self.default_url).rstrip("/")
        self.pace = Pace(self.at_once, self.interval)
        self._key = key
        self._client = new_client(contact)

    def search(self, query: str, *, limit: int = 8, language: str = "en", within_days: int | None = None) -> list[Hit]:
        try:
            found = self._ask(Query(self._fitted(query), limit, _primary(language), within_days))
        except Failure as failure:
            reason = str(failure).replace(self._key, "[key]") if self._key else str(failure)
            raise SearchError(f"{self.label} search failed: {one_line(reason)[:400]}") from None
        hits = {hit.url: hit for hit in map(_hit, found) if hit.url.startswith(("http://", "https://"))}
        return list(hits.values())[:limit]

    @abstractmethod
    def _request(self, query: Query) -> httpx2.Request: ...

    @abstractmethod
    def _results(self, reply: Reply, query: Query) -> Iterable[Result]:
        """The results in a reply with status 200."""

    def _diagnose(self, reply: Reply) -> str | None:
        """What this service means by a reply with another status, where that is known."""
        return None

    def _ask(self, query: Query) -> list[Result]:
        try:
            reply = exchange(self._client, self._request(query), self.pace, SEARCH)
        except NoAnswer as error:
            raise Failure(f"{error}. Check the network and the service's address.") from None
        if reply.status != 200:
            raise Failure(self._diagnose(reply) or _plain_diagnosis(reply))
        try:
            return list(self._results(reply, query))
        except ValidationError, ParseError:
            raise Failure(NOT_RESULTS) from None

    def _fitted(self, query: str) -> str:
        text = " ".join(one_line(query).split()[: self.max_words])
        if not text:
            raise Failure("the query is empty.")
        if len(text) < self.max_characters:
            return text
        start = text[: self.max_characters - 1]
        return start.rpartition(" ")[0] if " " in start[-40:] else start


def _primary(language: str) -> str:
    code = re.match(r"[a-z]{2,3}(?![a-z])", language.lower())
    return code[0] if code else "en"


def _plain_diagnosis(reply: Reply) -> str:
    if reply.status == 429:
        return "its rate limit did not lift (HTTP 429). Try again later, or check your plan's quota."
    if reply.status >= 500:
        return f"the service is down ({reply.summary}). Try again later."
    if reply.redirect:
        return f"it redirects to {reply.redirect.scheme}://{reply.redirect.netloc.decode()}. Check its address."
    return f"it refused the request ({reply.summary}). {reply.body[:2000].decode(errors='replace')}"


def _hit(result: Result) -> Hit:
    url = one_line(result.url or "")
    return Hit(url=url, title=_plain(result.title) or url, snippet=_plain(result.content))


def _plain(text: str | None) -> str:
    return one_line(unescape(_HIGHLIGHT.sub("", text or "")))
