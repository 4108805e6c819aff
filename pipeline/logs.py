"""What a log line knows of its surroundings. `pipeline.threads` carries it over to new threads."""

from contextvars import ContextVar

run_id: ContextVar[int | None] = ContextVar("run_id", default=None)
