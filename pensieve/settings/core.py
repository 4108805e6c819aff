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
SECRET_KEY_IS_GIVEN = bool(environment.pensieve_secret_key)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = environment.pensieve_time_zone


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
    "broker_class": "pipeline.tasks.broker.PatientBroker",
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
_log_handlers: dict[str, dict[str, Any]] = {
    "file": {"()": "pensieve.logs.BoundedFile", "filename": LOG_FILE, "formatter": "lines"}
}
if environment.pensieve_log_stderr:
    _log_handlers["stderr"] = {"class": "logging.StreamHandler", "formatter": "lines"}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "lines": {
            "()": "pensieve.logs.Lines",
            "as_json": environment.pensieve_log_format == "json",
            "secrets": lambda: [*environment.secrets(), _generated_key],
        }
    },
    "handlers": _log_handlers,
    # Libraries stay at warnings whatever the level, because below that they log whole addresses and prompts.
    "root": {"handlers": list(_log_handlers), "level": "WARNING"},
    "loggers": {
        name: {"level": environment.pensieve_log_level.upper()}
        for name in ("pensieve", "pipeline", "memory", "publishing")
    }
    | {"filelock": {"level": "WARNING"}},  # It is used while a line is written.
}
