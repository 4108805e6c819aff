"""The outside world, as one process sees it. Its runs share these, and with them each service's limits."""

from dataclasses import dataclass
from typing import Self

from django.conf import settings

from pipeline.errors import BadInput
from pipeline.llm.client import ModelClient
from pipeline.web.fetcher import Fetcher
from pipeline.web.search.services import SearchService, build_services

ANTHROPIC_SEARCH = "anthropic"


@dataclass(frozen=True)
class Services:
    model: ModelClient
    fetcher: Fetcher
    search: dict[str, SearchService]
    anthropic_search: bool

    @classmethod
    def from_settings(cls) -> Self:
        anthropic_search = ANTHROPIC_SEARCH in settings.SEARCH.services
        if anthropic_search and not settings.MODELS.anthropic_api_key:
            raise BadInput("PENSIEVE_SEARCH names anthropic, which needs ANTHROPIC_API_KEY. Set it, or name another.")
        fetcher = Fetcher(settings.FETCH_ALLOW, settings.CONTACT)
        return cls(ModelClient(settings.MODELS), fetcher, build_services(settings.SEARCH), anthropic_search)
