"""From settings to the search services that they name."""

import re
from contextlib import suppress

import httpx2

from pipeline.errors import BadInput
from pipeline.web.search.arxiv import Arxiv
from pipeline.web.search.brave import Brave
from pipeline.web.search.searxng import Searxng
from pipeline.web.search.service import SearchService as SearchService
from pipeline.web.search.settings import SearchSettings
from pipeline.web.search.tavily import Tavily
from pipeline.web.search.wikipedia import Wikipedia

_NAMES = "anthropic, tavily, brave, searxng, wikipedia, arxiv or none"


def build_services(settings: SearchSettings) -> dict[str, SearchService]:
    """Anthropic's search is a model call, so it has no adapter here."""
    return {name: _build(name, settings) for name in settings.services if name not in ("anthropic", "none")}


def _build(name: str, settings: SearchSettings) -> SearchService:
    url, contact = settings.endpoints.get(name, ""), settings.contact
    match name:
        case "tavily":
            return Tavily(url=url, key=_key(name, settings.tavily_api_key, settings), contact=contact)
        case "brave":
            return Brave(url=url, key=_key(name, settings.brave_api_key, settings), contact=contact)
        case "searxng":
            return Searxng(url=_searxng_url(url or settings.searxng_url), contact=contact)
        case "wikipedia":
            return Wikipedia(url=url, contact=contact)
        case "arxiv":
            return Arxiv(url=url, contact=contact)
    raise BadInput(f"PENSIEVE_SEARCH names “{name}”, which is not a search service. Choose from {_NAMES}.")


def _key(name: str, own_key: str, settings: SearchSettings) -> str:
    variable = f"{name.upper()}_API_KEY"
    both_named = {"tavily", "brave"} <= set(settings.services)
    key = (own_key or ("" if both_named else settings.search_api_key)).strip()
    if not key:
        aside = " SEARCH_API_KEY serves only when one keyed service is named." if settings.search_api_key else ""
        raise BadInput(f"PENSIEVE_SEARCH names {name}, which needs a key. Set {variable}.{aside}")
    if not re.fullmatch(r"[!-~]+", key):
        raise BadInput(f"The key for {name} holds a space or an unusual character. Copy it into {variable} again.")
    return key


def _searxng_url(url: str) -> str:
    with suppress(httpx2.InvalidURL):
        address = httpx2.URL(url.strip())
        if address.scheme in ("http", "https") and address.raw_host and (address.port or 0) < 65536:
            return str(address.copy_with(query=None, fragment=None))
    raise BadInput("PENSIEVE_SEARCH names searxng. Set SEARXNG_URL to its address, such as http://localhost:8080.")
