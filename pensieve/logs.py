"""Log lines, as text or JSON, with the run that they concern and without secrets."""

import json
import logging
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from logging.handlers import WatchedFileHandler
from pathlib import Path

from filelock import FileLock

from pipeline import logs

MAX_BYTES = 10_000_000
HIDDEN = "[redacted]"
SHORTEST_SECRET = 6  # Local model servers take "none" or "x" for a key, and hiding those would riddle the log.

# Secrets that are not in the environment are known by their company. The group is the part to keep.
_LOOKS_SECRET = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://)[^\s/]+(?=@)",
        r"(\bbearer\s+|\bauthorization['\"]?\s*[:=]\s*['\"]?basic\s+)[^\s'\"]+",
        r"((?:key|token|secret|password|signature|sessionid)=)[^\s&'\"]+",
        r"((?:api[_-]?key|token|secret|password)['\"]\s*:\s*['\"])[^'\"]+",
        r"(x-api-key:\s*)\S+",
        r"(/preview/)[\da-f-]{36}",
        r"()\b(?:sk-|tvly-|whsec_|pensieve_)[\w-]{32,}",
    )
]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Lines(logging.Formatter):
    def __init__(self, *, as_json: bool, secrets: Callable[[], Iterable[str]]) -> None:
        """`secrets` is asked for each line, since a key can be changed while a process runs."""
        super().__init__()
        self._as_json, self._secrets = as_json, secrets

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        run_id = getattr(record, "run_id", None) or logs.run_id.get()
        message = self._redacted(record.getMessage())
        traceback = self._redacted(self.formatException(record.exc_info)) if record.exc_info else None
        if self._as_json:
            origin = {"time": time, "level": record.levelname, "logger": record.name, "process": record.process}
            return json.dumps(origin | {"run_id": run_id, "message": message, "traceback": traceback})
        head = " ".join(filter(None, [time, record.levelname, record.name, f"run={run_id}" if run_id else "", message]))
        # Further lines are indented, so that nothing quoted can pass for an entry.
        return _CONTROL.sub("", "\n".join(filter(None, [head, traceback]))).replace("\n", "\n  ")

    def _redacted(self, text: str) -> str:
        for secret in sorted(self._secrets(), key=len, reverse=True):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, HIDDEN)
        for pattern in _LOOKS_SECRET:
            text = pattern.sub(rf"\1{HIDDEN}", text)
        return text


class BoundedFile(WatchedFileHandler):
    """Moves a full log to NAME.1. The standard rotating handler loses lines when several processes share a file."""

    def __init__(self, filename: Path, max_bytes: int = MAX_BYTES) -> None:
        super().__init__(filename, encoding="utf-8", errors="backslashreplace", delay=True)
        self._file, self._max_bytes = filename, max_bytes

    def emit(self, record: logging.LogRecord) -> None:
        try:
            with FileLock(self._file.parent / "locks" / "log.lock", poll_interval=0.002):
                if self._file.exists() and self._file.stat().st_size >= self._max_bytes:
                    self._file.replace(f"{self._file}.1")
                super().emit(record)
        except OSError:
            self.handleError(record)
