import httpx2
from pydantic import BaseModel

from pipeline.web.exchange import Reply
from pipeline.web.search.service import Failure, Query, Result, SearchService

_PERIODS = {"day": 1, "month": 31, "year": 366}


class _Answer(BaseModel):
    results: list[Result]
    unresponsive_engines: list[list[str]] = []


class Searxng(SearchService):
    label = "SearXNG"
    at_once = 8

    def _request(self, query: Query) -> httpx2.Request:
        # A word that starts with "!", ":" or "<" would choose an engine, a language or a timeout.
        text = " ".join(word.lstrip("!:<") for word in query.text.split())
        params = {"q": text, "format": "json", "language": query.language}
        if period := query.period(_PERIODS):
            params["time_range"] = period
        return self._client.build_request("GET", f"{self.url.removesuffix('/search')}/search", params=params)

    def _results(self, reply: Reply, query: Query) -> list[Result]:
        answer = _Answer.model_validate_json(reply.body)
        if answer.unresponsive_engines and not answer.results:
            engines = ", ".join(": ".join(engine) for engine in answer.unresponsive_engines)
            raise Failure(f"its engines did not answer ({engines}). Try again later, or turn on other engines.")
        return answer.results

    def _diagnose(self, reply: Reply) -> str | None:
        return {
            403: "its JSON output is off. Add `json` to `search.formats` in its settings.yml.",
            404: "there is no SearXNG at that address. Check SEARXNG_URL.",
            429: "its rate limit did not lift (HTTP 429). Turn off `server.limiter`, or let this machine pass it.",
        }.get(reply.status)
