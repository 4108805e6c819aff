from urllib.parse import quote

import httpx2
from pydantic import BaseModel

from pipeline.web.exchange import Reply
from pipeline.web.search.service import NOT_RESULTS, Failure, Query, Result, SearchService


class _Article(BaseModel):
    title: str
    snippet: str = ""


class _Found(BaseModel):
    search: list[_Article]


class _Error(BaseModel):
    info: str


class _Answer(BaseModel):
    query: _Found | None = None
    error: _Error | None = None  # It comes with status 200.


class Wikipedia(SearchService):
    label = "Wikipedia"
    default_url = "https://{language}.wikipedia.org"
    max_characters = 300
    at_once = 3

    def __init__(self, *, url: str = "", contact: str = "") -> None:
        super().__init__(url=url, contact=contact)
        self.pace.interval = 60 / (200 if contact else 10)

    def _request(self, query: Query) -> httpx2.Request:
        params = {"action": "query", "format": "json", "list": "search", "srsearch": query.text}
        params["srlimit"] = str(min(query.limit, 500))
        return self._client.build_request("GET", f"{self._site(query)}/w/api.php", params=params)

    def _results(self, reply: Reply, query: Query) -> list[Result]:
        answer = _Answer.model_validate_json(reply.body)
        if not answer.query:
            raise Failure(f"it answered “{answer.error.info}”" if answer.error else NOT_RESULTS)
        return [self._result(article, query) for article in answer.query.search]

    def _diagnose(self, reply: Reply) -> str | None:
        if reply.status in (403, 429):
            return (
                f"it is limiting us ({reply.summary}). Set PENSIEVE_CONTACT to an e-mail address, or try again later."
            )
        return None

    def _result(self, article: _Article, query: Query) -> Result:
        path = quote(article.title.replace(" ", "_"), safe="/:(),")
        return Result(url=f"{self._site(query)}/wiki/{path}", title=article.title, content=article.snippet)

    def _site(self, query: Query) -> str:
        return self.url.format(language=query.language)
