"""The workspace's configuration, in the shape of `config.yaml`."""

from collections.abc import Mapping, Sequence
from typing import Any

import yaml
from pydantic import Field

from pipeline.errors import BadInput
from pipeline.flows.conditions import Scalar
from pipeline.flows.flow import Flow, Preset
from pipeline.flows.overrides import apply, apply_known, flatten, setting_names, short_name
from pipeline.flows.validation import validate
from pipeline.flows.yaml_text import YamlText, parse_yaml
from pipeline.values import StrictValue
from pipeline.wording import as_known, suggestion


class Budgets(StrictValue):
    run: float = Field(default=3, ge=0, allow_inf_nan=False)
    month: float = Field(default=100, ge=0, allow_inf_nan=False)
    # These bound the calls whose price is unknown.
    run_tokens: int = Field(default=1_000_000, ge=0)
    month_tokens: int = Field(default=30_000_000, ge=0)


class Publishing(StrictValue):
    unattended: bool = False
    author: str = ""


class Offline(StrictValue):
    on_model_failure: bool = False


class Memory(StrictValue):
    enabled: bool = True
    max_cellar_tokens: int = Field(default=1000, ge=0, le=100_000)
    max_identity_tokens: int = Field(default=2000, ge=0, le=100_000)
    max_topic_tokens: int = Field(default=3000, ge=0, le=100_000)
    topic_summarize_threshold: int = Field(default=5000, ge=100, le=100_000)


class Schedule(StrictValue):
    enabled: bool = False
    hour: int = Field(default=6, ge=0, le=23)
    flow: str = "research-blog"
    preset: str = ""
    owner: str = ""  # The user whose memory and byline it has.


class Blog(StrictValue):
    public: bool = False
    title: str = "Notes"
    description: str = ""


class Rechecks(StrictValue):
    every_days: int = Field(default=30, ge=0, le=3650)  # Never, if 0.


class Config(StrictValue):
    budget: Budgets = Budgets()
    publishing: Publishing = Publishing()
    offline: Offline = Offline()
    memory: Memory = Memory()
    schedule: Schedule = Schedule()
    blog: Blog = Blog()
    rechecks: Rechecks = Rechecks()
    execution: dict[str, Any] = {}
    pipeline: dict[str, dict[str, Any]] = {}
    parameters: dict[str, Any] = {}
    presets: dict[str, Preset] = {}

    @property
    def overrides(self) -> dict[str, Any]:
        return {"execution": self.execution, "pipeline": self.pipeline, "parameters": self.parameters}

    def as_yaml(self) -> str:
        sections = {name: section for name, section in self.model_dump(mode="json").items() if section}
        return yaml.safe_dump(sections, sort_keys=False, allow_unicode=True)

    def preset_overrides(self, flow: Flow, name: str) -> dict[str, Any]:
        presets = flow.presets | self.presets
        if (name := as_known(name, presets)) not in presets:
            raise BadInput(f"The {flow.name} flow has no preset '{name}'. {suggestion(name, presets)}")
        return presets[name].overrides


def parse_config(text: str, origin: str, flows: Sequence[Flow]) -> Config:
    source = parse_yaml(text, origin)
    config = source.validated(Config)
    check_overrides(config.overrides, flows, source)
    for name, preset in config.presets.items():
        check_overrides(preset.overrides, flows, source, under=("presets", name, "overrides"))
    return config


def check_overrides(
    overrides: dict[str, Any], flows: Sequence[Flow], source: YamlText, under: tuple[str, ...] = ()
) -> None:
    """Each setting must belong to some flow, and suit every flow that it belongs to."""
    known = {name: None for flow in flows for name in setting_names(flow)}
    for key, value in flatten(overrides).items():
        try:
            if (name := short_name(key, known)) not in known:
                raise BadInput(f"No flow has the setting '{key}'. {suggestion(name, known)}")
            for flow in flows:
                apply_known(flow, {key: value})
        except BadInput as error:
            raise source.error((*under, *key.split(".")), str(error)) from None


def with_settings(text: str, values: Mapping[str, Scalar]) -> str:
    """The configuration's text with these dotted keys set."""
    data = parse_yaml(text, "config").data or {}
    for key, value in values.items():
        section, (*path, last) = data, key.split(".")
        for part in path:
            if not isinstance(section.get(name := as_known(part, map(str, section))), dict):
                section[name] = {}
            section = section[name]
        section[as_known(last, map(str, section))] = value
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True)


def configured(flow: Flow, config: Config, thresholds: dict[str, Any], preset: str, project: dict[str, Any]) -> Flow:
    flow = apply_known(apply_known(flow, config.overrides), thresholds)
    if preset:
        flow = apply(flow, config.preset_overrides(flow, preset))
    flow = apply(flow, project)
    # A step that is switched off may have held the only bound of a loop.
    return flow if all(step.enabled for step in flow.steps) else validate(flow, flow.name)
