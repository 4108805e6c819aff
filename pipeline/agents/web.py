"""Searches and fetches on behalf of a stage. Each is journalled, failures too, and obeys the program's rules."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

from pipeline.agents.journal import Journal, finished_call
from pipeline.agents.services import ANTHROPIC_SEARCH, Services
from pipeline.flows.program import SourceRules
from pipeline.library.sources import keep, read_snapshot
from pipeline.llm.errors import ModelError
from pipeline.models import Call, Snapshot
from pipeline.threads import side_by_side
from pipeline.web.fetcher import Unreachable
from pipeline.web.search.hits import SearchError
from pipeline.web.urls import canonical_url, in_domains

HITS_PER_SEARCH = 8


@dataclass(frozen=True)
class Search:
    query: str
    hits: dict[str, str]  # From address to title.
    call: Call


@dataclass(frozen=True)
class Retrieval:
    requested_url: str
    url: str = ""
    snapshot: Snapshot | None = None
    problem: str = ""

    @property
    def readable_text(self) -> str:
        return self.snapshot.readable_text if self.snapshot else ""


@dataclass(frozen=True)
class Web:
    services: Services
    journal: Journal
    rules: SourceRules
    today: date
    enabled: bool
    search_model: str  # Empty when the run is offline, which rules out a model's search.
    own_posts: str  # The address under which the site's posts stand, if known.

    @property
    def search_services(self) -> list[str]:
        by_model = [ANTHROPIC_SEARCH] if self.services.anthropic_search and self.search_model else []
        return [*by_model, *self.services.search] if self.enabled else []

    def search(self, queries: Sequence[str], language: str) -> list[Search]:
        def ask(pair: tuple[str, str]) -> Search:
            query, service = pair
            request = {"query": query, "language": language}
            model = self.search_model if service == ANTHROPIC_SEARCH else ""
            call = self.journal.once(
                Call.Kind.SEARCH, service, request, lambda: self._search(service, query, language), model=model
            )
            hits = json.loads(call.reply).get("hits", {})
            return Search(query, {url: title for url, title in hits.items() if self.allows(url)}, call)

        return side_by_side(ask, product(queries, self.search_services))

    def fetch(self, url: str) -> Retrieval:
        call = self.journal.once(Call.Kind.FETCH, "fetch", {"url": url}, lambda: self._fetch(url), free=True)
        if call.error:
            return Retrieval(url, problem=call.error)
        reply = json.loads(call.reply)
        if not self.allows(reply["url"]):
            return Retrieval(url, problem="It leads to a blocked domain or to one of our own posts.")
        return Retrieval(url, reply["url"], read_snapshot(reply["snapshot"]))

    def allows(self, url: str) -> bool:
        return not in_domains(url, self.rules.block) and not self.is_own_post(url)

    def is_own_post(self, url: str) -> bool:
        return bool(self.own_posts) and _without_scheme(url).startswith(_without_scheme(self.own_posts))

    def is_too_old(self, snapshot: Snapshot) -> bool:
        """A page that gives no date is kept."""
        if not (self.rules.within_days and snapshot.published):
            return False
        return snapshot.published < (self.today - timedelta(self.rules.within_days)).isoformat()

    def _search(self, service: str, query: str, language: str) -> Call:
        try:
            if service == ANTHROPIC_SEARCH:
                found = self.services.model.search_web(
                    query, model=self.search_model, limit=HITS_PER_SEARCH, blocked_domains=self.rules.block
                )
                titles = {canonical_url(hit.url): hit.title for hit in found.hits}
                return finished_call({"hits": titles}, found.usage, found.cost_usd)
            engine = self.services.search[service]
            hits = engine.search(query, limit=HITS_PER_SEARCH, language=language, within_days=self.rules.within_days)
            return finished_call({"hits": {canonical_url(hit.url): hit.title for hit in hits}}, None, engine.cost_usd)
        except ModelError as error:
            return finished_call({}, error.usage, error.cost_usd, str(error))
        except SearchError as error:
            return finished_call({}, error=str(error))

    def _fetch(self, url: str) -> Call:
        try:
            page = self.services.fetcher.fetch(url)
        except Unreachable as error:
            return finished_call({}, error=str(error))
        return finished_call({"url": page.url, "snapshot": keep(page.document).pk})


def _without_scheme(url: str) -> str:
    return url.lower().split("://")[-1].removeprefix("www.")
