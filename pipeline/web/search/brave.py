from datetime import UTC, datetime, timedelta
from typing import Literal

import httpx2
from pydantic import BaseModel, Field

from pipeline.web.exchange import Reply
from pipeline.web.search.service import NOT_RESULTS, Failure, Query, Result, SearchService

# Brave refuses a language code that it does not list, so any other is left for it to infer from the query.
_LANGUAGES = {"ar", "cs", "da", "de", "en", "es", "fi", "fr", "hi", "it", "ko", "nl", "pl", "ru", "sv", "tr", "uk"}


class _Result(Result):
    content: str | None = Field(default=None, alias="description")


class _Web(BaseModel):
    results: list[_Result] = []


class _Answer(BaseModel):
    type: Literal["search"] = "search"
    query: object = None
    web: _Web | None = None  # Left out when nothing was found.


class Brave(SearchService):
    label = "Brave"
    default_url = "https://api.search.brave.com"
    cost_usd = 0.005
    interval = 0.02

    def _request(self, query: Query) -> httpx2.Request:
        params = {"q": query.text, "count": str(min(query.limit, 20)), "text_decorations": "false"}
        if query.language in _LANGUAGES:
            params["search_lang"] = query.language
        if query.within_days:
            today = datetime.now(UTC).date()
            params["freshness"] = f"{today - timedelta(days=query.within_days)}to{today}"
        headers = {"x-subscription-token": self._key, "accept": "application/json"}
        return self._client.build_request("GET", f"{self.url}/res/v1/web/search", params=params, headers=headers)

    def _results(self, reply: Reply, query: Query) -> list[_Result]:
        answer = _Answer.model_validate_json(reply.body)
        if not answer.model_fields_set:
            raise Failure(NOT_RESULTS)
        return answer.web.results if answer.web else []

    def _diagnose(self, reply: Reply) -> str | None:
        if reply.status in (401, 403) or b"SUBSCRIPTION_TOKEN_INVALID" in reply.body:
            return "the key was refused. Check BRAVE_API_KEY."
        return None
