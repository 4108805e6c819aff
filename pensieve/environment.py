"""The environment variables, also read from `.env` in the workspace."""

import os
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import BeforeValidator, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pipeline.errors import BadInput


def _words(value: Any) -> Any:
    return value.replace(",", " ").lower().split() if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_words)]


class Environment(BaseSettings):
    model_config = SettingsConfigDict(
        env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    database_url: str = ""
    pensieve_secret_key: str = ""
    pensieve_url: str = ""
    pensieve_lease_seconds: float = Field(default=10, ge=1, le=600)

    anthropic_api_key: str = ""
    anthropic_base_url: str = ""
    openai_api_key: str = ""
    openai_base_url: str = ""
    pensieve_model_fast: str = ""
    pensieve_model_default: str = ""
    pensieve_model_strong: str = ""
    pensieve_max_calls: int = Field(default=8, ge=1)

    pensieve_search: Words = ()
    tavily_api_key: str = ""
    brave_api_key: str = ""
    searxng_url: str = ""
    search_api_key: str = ""
    pensieve_contact: str = ""
    pensieve_fetch_allow: Words = ()

    pensieve_site_dir: Path | None = None
    pensieve_site_url: str = ""
    pensieve_posts_dir: str = "content/research/notes"
    pensieve_index_path: str = "content/blog/{language}/posts.json"
    pensieve_site_language: str = "en"
    pensieve_url_prefix: str = "/research/notes/"
    pensieve_site_math: bool = False
    pensieve_deploy_git: bool = False
    pensieve_deploy_command: str = ""
    pensieve_revalidate_url: str = ""
    pensieve_revalidate_secret: str = ""

    @field_validator("pensieve_fetch_allow")
    @classmethod
    def _networks(cls, networks: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ip_network(network, strict=False)) for network in networks)


def workspace() -> Path:
    return Path(os.environ.get("PENSIEVE_HOME") or platformdirs.user_data_path("pensieve")).expanduser().resolve()


def read_environment(home: Path) -> Environment:
    try:
        return Environment(_env_file=home / ".env")
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"{str(problem['loc'][0]).upper()} cannot be used: {problem['msg']}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{home / '.env'} is not UTF-8 text. Save it again as UTF-8.") from None
