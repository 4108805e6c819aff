import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import httpx2

from pipeline.web.exchange import Reply
from pipeline.web.search.service import NOT_RESULTS, Failure, Query, Result, SearchService

_FILLER = re.compile(r"an?|and|andnot|are|by|do|does|for|from|how|in|is|not|of|on|or|the|to|what|why|with")


class Arxiv(SearchService):
    label = "arXiv"
    default_url = "https://export.arxiv.org"
    max_words = 20
    at_once = 1
    interval = 3.0

    def _request(self, query: Query) -> httpx2.Request:
        params = {"search_query": _expression(query), "max_results": str(min(query.limit, 100)), "sortBy": "relevance"}
        return self._client.build_request("GET", f"{self.url}/api/query", params=params)

    def _results(self, reply: Reply, query: Query) -> list[Result]:
        feed = ElementTree.fromstring(reply.body)
        if not feed.tag.endswith("}feed"):
            raise Failure(NOT_RESULTS)
        if error := _error(feed):
            raise Failure(error)
        entries = feed.findall("{*}entry")
        if not entries and feed.findtext("{*}totalResults", "0").strip() != "0":
            raise Failure("it counted results but sent none. Try again later.")
        return [_result(entry) for entry in entries]

    def _diagnose(self, reply: Reply) -> str | None:
        with suppress(ElementTree.ParseError):
            return _error(ElementTree.fromstring(reply.body))
        return None


def _expression(query: Query) -> str:
    """Any of the words, ranked by relevance: an abstract is too short to hold them all."""
    words = re.findall(r"\w+", query.text.lower())
    terms = [word for word in words if not _FILLER.fullmatch(word)] or words
    if not terms:
        raise Failure("the query has no words.")
    expression = " OR ".join(f"all:{term}" for term in dict.fromkeys(terms))
    if not query.within_days:
        return expression
    now = datetime.now(UTC)
    return (
        f"({expression}) AND submittedDate:[{now - timedelta(days=query.within_days):%Y%m%d}0000 TO {now:%Y%m%d}2359]"
    )


def _error(feed: ElementTree.Element) -> str | None:
    if feed.findtext("{*}entry/{*}title") == "Error":
        return f"it answered “{feed.findtext('{*}entry/{*}summary', '').strip()}”"
    return None


def _result(entry: ElementTree.Element) -> Result:
    """The hit leads to the paper itself. Its abstract page would carry few of the claims made from it."""
    pdf = entry.find("{*}link[@title='pdf']")
    url = entry.findtext("{*}id", "").replace("/abs/", "/pdf/") if pdf is None else pdf.get("href", "")
    url = url.strip().replace("http://arxiv.org/", "https://arxiv.org/")
    return Result(url=url, title=entry.findtext("{*}title"), content=entry.findtext("{*}summary"))
