"""The workspace, its database and its queue."""

from collections.abc import Mapping
from typing import Any

import dj_database_url

from pensieve.environment import read_environment, workspace
from pensieve.workspace import secret_key
from pipeline.errors import BadInput

WORKSPACE = workspace()
environment = read_environment(WORKSPACE)
_generated_key = secret_key(WORKSPACE)

SECRET_KEY = environment.pensieve_secret_key or _generated_key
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


DATABASES = {"default": _database(environment.database_url) | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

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
LEASE_SECONDS = environment.pensieve_lease_seconds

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
