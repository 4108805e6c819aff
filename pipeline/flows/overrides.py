"""Settings laid over a flow: by the workspace, then a preset, then the project."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pipeline.errors import BadInput
from pipeline.flows.flow import TIER_ALIASES, Flow, Parameter, PauseMode, Step
from pipeline.wording import as_known, suggestion

PAUSE_MODE = "execution.pause_mode"
LONGEST_SETTING = 20_000
STEP_FIELDS = ("enabled", "iterations", "provider", "model", "effort", "approval", "pause_after")


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"b": 1}}` as `{"a.b": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def setting_names(flow: Flow) -> list[str]:
    return [*flow.parameters, PAUSE_MODE, *(f"{step.name}.{field}" for step in flow.steps for field in STEP_FIELDS)]


def short_name(key: str, known: Iterable[str]) -> str:
    return as_known(re.sub(r"(?i)^(pipeline\.)?(parameters\.)?", "", key), known)


def apply(flow: Flow, overrides: Mapping[str, Any]) -> Flow:
    names = setting_names(flow) if overrides else []
    for key, value in flatten(overrides).items():
        if (name := short_name(key, names)) not in names:
            raise BadInput(f"The {flow.name} flow has no setting '{key}'. {suggestion(name, names)}")
        try:
            flow = _with_setting(flow, name, value)
        except ValidationError as error:
            raise BadInput(f"{key} cannot be '{value}': {error.errors()[0]['msg']}.") from None
    return flow


def apply_known(flow: Flow, overrides: Mapping[str, Any]) -> Flow:
    """For a workspace's settings, which speak of every flow at once."""
    names = setting_names(flow)
    return apply(flow, {key: value for key, value in flatten(overrides).items() if short_name(key, names) in names})


def _with_setting(flow: Flow, name: str, value: Any) -> Flow:
    if name == PAUSE_MODE:
        return flow.model_copy(update={"pause_mode": TypeAdapter(PauseMode).validate_python(_lower(value))})
    if name in flow.parameters:
        parameter = _with_value(flow.parameters[name], name, value)
        return flow.model_copy(update={"parameters": flow.parameters | {name: parameter}})
    step_name, field = name.rsplit(".", 1)
    steps = tuple(_with_field(step, field, value) if step.name == step_name else step for step in flow.steps)
    return flow.model_copy(update={"steps": steps})


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _with_value(parameter: Parameter, name: str, given: Any) -> Parameter:
    value = (
        str(given) if isinstance(parameter.value, str) else TypeAdapter(type(parameter.value)).validate_python(given)
    )
    if isinstance(value, str) and len(value) > LONGEST_SETTING:
        raise BadInput(f"{name} is over {LONGEST_SETTING:,} characters. Give the long part as a source.")
    if parameter.choices:
        value = as_known(str(value), parameter.choices)
        if value not in parameter.choices:
            raise BadInput(f"{name} cannot be '{given}'. {suggestion(value, parameter.choices)}")
    if not isinstance(value, str):
        if parameter.minimum is not None and not value >= parameter.minimum:
            raise BadInput(f"{name} cannot be {given}: the least is {parameter.minimum:g}.")
        if parameter.maximum is not None and not value <= parameter.maximum:
            raise BadInput(f"{name} cannot be {given}: the most is {parameter.maximum:g}.")
    return parameter.model_copy(update={"value": value})


def _with_field(step: Step, field: str, value: Any) -> Step:
    value = _lower(value)
    if field in ("provider", "model"):
        field, value = "model", TIER_ALIASES.get(str(value), value)
    changed = Step.model_validate(dict(step) | {field: value})
    if changed.core and not changed.enabled:
        raise BadInput(f"{step.name} is a core step and cannot be disabled.")
    return changed
