"""The search services and their keys, chosen at the desk. Their addresses are the operator's alone."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from pipeline.actions.permissions import require_permission
from pipeline.actions.variables import CHANGE, require_changeable, require_key, write_variables
from pipeline.errors import BadInput
from pipeline.llm.client import ModelClient
from pipeline.web.search.services import build_services
from pipeline.web.search.settings import SearchSettings

SERVICES = {
    "anthropic": "Claude",
    "tavily": "Tavily",
    "brave": "Brave",
    "searxng": "SearXNG",
    "wikipedia": "Wikipedia",
    "arxiv": "arXiv",
}
KEYED = ("tavily", "brave")
TRIAL_QUERY = "solar energy"


def save_search(services: Collection[str], keys: Mapping[str, str], *, by: User) -> None:
    """Each service that is new, or has a new key, must answer first. `keys` are by service; an empty one stays."""
    require_permission(by, CHANGE)
    if not (set(services) <= set(SERVICES) and set(keys) <= set(KEYED)):
        raise BadInput(f"Choose from {', '.join(SERVICES)}. Only {' and '.join(KEYED)} take a key.")
    keys = {name: key for name, key in keys.items() if key}
    present = services_in_use()
    added = [name for name in SERVICES if name in services and name not in present]
    chosen = (*(name for name in present if name in services), *added)
    new_keys: dict[str, Any] = {f"{name}_api_key": key for name, key in keys.items()}
    search = replace(settings.SEARCH, services=chosen, **new_keys)
    _require_usable(search, keys)

    variables = {name.upper(): key for name, key in new_keys.items()}
    if chosen != present:  # After the keys, so that the file never names a service without its key.
        variables["PENSIEVE_SEARCH"] = ",".join(chosen) or "none"
    if variables:
        require_changeable(variables)
        trial_hits(search, {*added, *keys})
        write_variables(variables, by)


def services_in_use() -> tuple[str, ...]:
    return tuple(name for name in settings.SEARCH.services if name != "none")


def has_key(search: SearchSettings, name: str) -> bool:
    """SEARCH_API_KEY belongs to the service that uses it now, and is never sent to the other."""
    is_the_only_one = all(set(each.services) & set(KEYED) == {name} for each in (search, settings.SEARCH))
    return bool(getattr(search, f"{name}_api_key") or (search.search_api_key and is_the_only_one))


def trial_hits(search: SearchSettings, names: Iterable[str]) -> dict[str, int]:
    """How many results each of these services gives for one search."""
    adapters = build_services(search)
    claude = ModelClient(replace(settings.MODELS, retry_deadline=2))  # Someone is waiting.

    def count(name: str) -> int:
        if name == "anthropic":
            return len(claude.search_web(TRIAL_QUERY, model=settings.MODELS.models()["fast"], limit=3).hits)
        return len(adapters[name].search(TRIAL_QUERY, limit=3))

    return {name: count(name) for name in names}


def _require_usable(search: SearchSettings, keys: Mapping[str, str]) -> None:
    for name, key in keys.items():
        require_key(key)
        if name not in search.services:
            raise BadInput(f"Choose {SERVICES[name]} as well, or leave its key empty.")
    for name in search.services:
        if name in KEYED and not has_key(search, name):
            raise BadInput(f"{SERVICES[name]} needs a key. Enter one.")
    if "anthropic" in search.services and not settings.MODELS.anthropic_api_key:
        raise BadInput("Claude's search needs a Claude key. Enter one under Model first.")
    if "searxng" in search.services and not search.searxng_url:
        raise BadInput("SearXNG needs its address, which is set on the server, as SEARXNG_URL in .env.")
