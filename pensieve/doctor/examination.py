"""Makes the checks in order. Each returns what is well, or raises with what is wrong and how to mend it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings

from pensieve.workspace import database_errors, load_settings
from pipeline.errors import BadInput, PensieveError
from publishing.errors import PublishingError

CHECKS = ("settings", "database", "migrations", "worker", "model", "search", "site", "mail", "deliveries")
ON_REQUEST = ("own-worker",)
NEEDS = {"migrations": "database"} | dict.fromkeys(("worker", "own-worker", "mail", "deliveries"), "migrations")


class Caution(Exception):
    """Nothing is broken, but something is off or missing that its owner may expect."""


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "note", "fault", "skipped"]
    message: str


def examine(only: Collection[str] = ()) -> Iterator[Finding]:
    """What a check needs is checked too, and is reported if it is at fault."""
    known = CHECKS + ON_REQUEST
    if unknown := sorted(set(only) - set(known)):
        raise BadInput(f"There is no check {unknown[0]}. Choose from {', '.join(known)}.")
    asked = set(only or CHECKS)
    wanted = {needed for name in asked for needed in _with_needs(name)}
    faulty: list[str] = []
    for name in (name for name in known if name in wanted):
        if cause := next((needed for needed in _with_needs(name) if needed in faulty), None):
            finding = Finding(name, "skipped", f"Mend the {cause} first.")
        elif (finding := _make(name)).status == "fault":
            faulty.append(name)
        if name in asked or finding.status == "fault":
            yield finding


def _with_needs(name: str) -> list[str]:
    return [name] if name == "settings" else [name, *_with_needs(NEEDS.get(name, "settings"))]


def _make(name: str) -> Finding:
    try:
        with database_errors():
            return Finding(name, "ok", _check(name)())
    except Caution as caution:
        return Finding(name, "note", str(caution))
    except (PensieveError, PublishingError) as error:
        return Finding(name, "fault", str(error))


def _check(name: str) -> Callable[[], str]:
    if name == "settings":
        return _settings
    from pensieve.doctor import checks  # It can be imported only once the settings have loaded.

    check: Callable[[], str] = getattr(checks, name.replace("-", "_"))
    return check


def _settings() -> str:
    load_settings()
    return f"The workspace is {settings.WORKSPACE}, and the time zone {settings.TIME_ZONE}."
