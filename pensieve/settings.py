"""Django's settings, all derived from the environment. `docs/configuration.md` lists the variables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dj_database_url

from pensieve.environment import read_environment, workspace
from pensieve.workspace import secret_key
from pipeline.errors import BadInput
from pipeline.llm.settings import ModelSettings
from pipeline.web.search.services import SearchSettings
from publishing.site import Site

WORKSPACE = workspace()
_env = read_environment(WORKSPACE)
_generated_key = secret_key(WORKSPACE)

SECRET_KEY = _env.pensieve_secret_key or _generated_key
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django_q", "pipeline", "publishing"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"


def _database(url: str) -> dict[str, Any]:
    given: Mapping[str, Any]
    try:
        given = dj_database_url.parse(url) if url else {"ENGINE": "sqlite3", "NAME": WORKSPACE / "pensieve.sqlite3"}
    except ValueError:
        given = {"ENGINE": ""}
    if given["ENGINE"].endswith("sqlite3"):
        # A transaction takes the write lock at once. One that read first could not wait for it later.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": given["NAME"], "OPTIONS": options}
    if not given["ENGINE"].endswith("postgresql"):
        raise BadInput("DATABASE_URL cannot be used. Write it as postgres://USER:PASSWORD@HOST:PORT/NAME.")
    return {**given, "OPTIONS": {"connect_timeout": 10, **given.get("OPTIONS", {})}}


DATABASES = {"default": _database(_env.database_url) | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

# Django-Q only starts drivers. Leases, not its broker, decide who has a run.
Q_CLUSTER = {
    "name": "pensieve",
    "orm": "default",
    "workers": 2,
    "queue_limit": 1,
    "timeout": 60,
    "retry": 120,
    "ack_failures": True,
    "recycle": 0,
    "catch_up": False,
    "log_level": "WARNING",
}
LEASE_SECONDS = _env.pensieve_lease_seconds

LOG_FILE = WORKSPACE / "pensieve.log"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "{asctime} {levelname} {name} {message}", "style": "{"}},
    "handlers": {
        "file": {"class": "logging.FileHandler", "filename": LOG_FILE, "delay": True, "formatter": "timed"},
    },
    "root": {"handlers": ["file"], "level": "WARNING"},
}

MODELS = ModelSettings(
    anthropic_api_key=_env.anthropic_api_key,
    anthropic_base_url=_env.anthropic_base_url,
    openai_api_key=_env.openai_api_key,
    openai_base_url=_env.openai_base_url,
    fast=_env.pensieve_model_fast,
    default=_env.pensieve_model_default,
    strong=_env.pensieve_model_strong,
    max_calls=_env.pensieve_max_calls,
)
CONTACT = _env.pensieve_contact
FETCH_ALLOW = _env.pensieve_fetch_allow
SEARCH = SearchSettings(
    services=_env.pensieve_search or (("anthropic",) if _env.anthropic_api_key else ()),
    tavily_api_key=_env.tavily_api_key,
    brave_api_key=_env.brave_api_key,
    searxng_url=_env.searxng_url,
    search_api_key=_env.search_api_key,
    contact=CONTACT,
)
SITE = Site(
    root=Path(_env.pensieve_site_dir or WORKSPACE / "site").expanduser().absolute(),
    url=_env.pensieve_site_url,
    posts_dir=_env.pensieve_posts_dir,
    index_path=_env.pensieve_index_path,
    language=_env.pensieve_site_language,
    url_prefix=_env.pensieve_url_prefix,
    math=_env.pensieve_site_math,
    deploy_git=_env.pensieve_deploy_git,
    deploy_command=_env.pensieve_deploy_command,
    revalidate_url=_env.pensieve_revalidate_url,
    revalidate_secret=_env.pensieve_revalidate_secret,
)
PREVIEW_SITE = SITE.preview(WORKSPACE / "preview")
