"""A model service's key, given at the desk. It is kept in `.env` and never in the database."""

import os
import re
from dataclasses import replace
from typing import Any

import dotenv
from django.conf import settings
from django.contrib.auth.models import User
from filelock import FileLock

from pipeline.actions.permissions import require_permission
from pipeline.errors import BadInput, PensieveError
from pipeline.llm.client import ModelClient
from pipeline.llm.settings import CLAUDE, ModelSettings
from pipeline.models import Event

CHANGE = "pipeline.add_configuration"
# No line break, which would add a variable, and no dollar sign, which would be replaced by one.
_PLAIN = re.compile(r"[\w.~+/=:@-]{1,1000}", re.ASCII)


def save_key(provider: str, key: str, model: str = "", *, by: User) -> None:
    """Only a key that has just answered is saved. `model` becomes the default tier's."""
    require_permission(by, CHANGE)
    if not _PLAIN.fullmatch(key):
        raise BadInput("That holds a space or a character that no key has. Copy the key again.")
    if model and not _PLAIN.fullmatch(model):
        raise BadInput("That is not a model's name. Copy it from the service's list of models.")
    variables = {f"{provider.upper()}_API_KEY": key}
    if model:
        variables["PENSIEVE_MODEL_DEFAULT"] = f"{provider}:{model}"
    if fixed := [name for name in variables if os.environ.get(name)]:
        raise BadInput(f"{fixed[0]} is set in the server's environment, which outranks .env. Change it there.")

    new_key: dict[str, Any] = {f"{provider}_api_key": key}
    _ask(replace(settings.MODELS, **new_key), [f"{provider}:{model or _model_in_use(provider)}"])
    _write(variables)
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject=", ".join(variables))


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


def _write(variables: dict[str, str]) -> None:
    file = settings.WORKSPACE / ".env"
    try:
        with FileLock(settings.WORKSPACE / "locks" / "env.lock"):
            file.touch(mode=0o600)
            file.chmod(0o600)
            for name, value in variables.items():
                dotenv.set_key(file, name, value, quote_mode="never", follow_symlinks=True)
    except OSError as error:
        raise PensieveError(f"The key works, but .env cannot be written: {error.strerror}.") from None
