"""A model service's key, given at the desk. It is kept in `.env` and never in the database."""

from dataclasses import replace
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from pipeline.actions.permissions import require_permission
from pipeline.actions.variables import CHANGE, PLAIN, require_changeable, require_key, write_variables
from pipeline.errors import BadInput
from pipeline.llm.client import ModelClient
from pipeline.llm.settings import CLAUDE, ModelSettings


def save_key(provider: str, key: str, model: str = "", *, by: User) -> None:
    """Only a key that has just answered is saved. `model` becomes the default tier's."""
    require_permission(by, CHANGE)
    require_key(key)
    if model and not PLAIN.fullmatch(model):
        raise BadInput("That is not a model's name. Copy it from the service's list of models.")
    variables = {f"{provider.upper()}_API_KEY": key}
    if model:
        variables["PENSIEVE_MODEL_DEFAULT"] = f"{provider}:{model}"
    require_changeable(variables)

    new_key: dict[str, Any] = {f"{provider}_api_key": key}
    _ask(replace(settings.MODELS, **new_key), [f"{provider}:{model or _model_in_use(provider)}"])
    write_variables(variables, by)


def try_models(*, by: User) -> list[str]:
    """The models in use, each of which has answered."""
    require_permission(by, CHANGE)
    if not settings.MODELS.configured:
        raise BadInput("No model is configured. Enter a key first.")
    models = list(dict.fromkeys(settings.MODELS.models().values()))
    _ask(settings.MODELS, models)
    return models


def _model_in_use(provider: str) -> str:
    for tier in (settings.MODELS.fast, settings.MODELS.default, settings.MODELS.strong):
        if tier.startswith("openai:") and provider == "openai":
            return str(tier.removeprefix("openai:"))
    if provider == "openai":
        raise BadInput("Name the model to use, as the service lists it.")
    return CLAUDE["fast"]


def _ask(models: ModelSettings, names: list[str]) -> None:
    client = ModelClient(replace(models, retry_deadline=0))  # Someone is waiting for the page.
    for name in names:
        client.ping(name)
