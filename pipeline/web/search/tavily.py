import httpx2
from pydantic import BaseModel

from pipeline.web.exchange import Reply
from pipeline.web.search.service import Query, Result, SearchService

_PERIODS = {"day": 1, "week": 7, "month": 31, "year": 366}


class _Answer(BaseModel):
    results: list[Result]


class Tavily(SearchService):
    label = "Tavily"
    default_url = "https://api.tavily.com"
    cost_usd = 0.008
    max_words = 200
    interval = 0.1

    def _request(self, query: Query) -> httpx2.Request:
        body = {"query": query.text, "max_results": min(query.limit, 20), "search_depth": "basic"}
        if period := query.period(_PERIODS):
            body["time_range"] = period
        headers = {"authorization": f"Bearer {self._key}"}
        return self._client.build_request("POST", f"{self.url}/search", json=body, headers=headers)

    def _results(self, reply: Reply, query: Query) -> list[Result]:
        return _Answer.model_validate_json(reply.body).results

    def _diagnose(self, reply: Reply) -> str | None:
        if reply.status in (401, 403):
            return "the key was refused. Check TAVILY_API_KEY."
        if reply.status in (432, 433):
            return f"the plan's credit or spending limit is used up (HTTP {reply.status}). Raise it with Tavily."
        return None
