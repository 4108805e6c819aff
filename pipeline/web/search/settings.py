"""Apart from the services, since every command reads the settings and few need an HTTP client."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SearchSettings:
    services: tuple[str, ...] = ()
    tavily_api_key: str = field(default="", repr=False)
    brave_api_key: str = field(default="", repr=False)
    searxng_url: str = field(default="", repr=False)  # It may hold a password.
    search_api_key: str = field(default="", repr=False)
    contact: str = ""
    endpoints: Mapping[str, str] = field(default_factory=dict)  # By service: a scheme and host in place of its own.
