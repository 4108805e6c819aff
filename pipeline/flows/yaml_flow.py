"""Compiles a flow's YAML file, and the prompts and schemas beside it, into a `Flow`."""

from collections.abc import Iterator
from itertools import product
from math import prod
from string import Template
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from pipeline.errors import BadInput
from pipeline.flows.conditions import Condition, Scalar
from pipeline.flows.files import FlowFiles
from pipeline.flows.flow import (
    DONE,
    MAX_ITERATIONS,
    TIER_ALIASES,
    Edge,
    Flow,
    Input,
    OwnDraft,
    Parameter,
    PauseMode,
    Preset,
    Remembered,
    Step,
    Tier,
)
from pipeline.flows.graph import mark_backward
from pipeline.flows.kinds import KINDS
from pipeline.flows.names import NAME
from pipeline.flows.validation import MAX_EDGES, MAX_STEPS
from pipeline.flows.yaml_text import YamlText, parse_yaml
from pipeline.values import StrictValue
from pipeline.wording import suggestion

MAX_CHOICES = MAX_PARAMETERS = MAX_PRESETS = 100
_one_or_many = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
AnyCase = Annotated[str, AfterValidator(str.lower)]
WrittenCondition = Annotated[Condition, BeforeValidator(lambda text: Condition.parse(str(text)))]
Conditions = Annotated[tuple[WrittenCondition, ...], _one_or_many]
WrittenInput = Annotated[Input, BeforeValidator(lambda text: Input.parse(str(text)))]


class WrittenRoute(StrictValue):
    to: str
    when: Conditions = ()
    max: int | None = Field(default=None, ge=0, le=100)


_named_route = BeforeValidator(lambda value: {"to": value} if isinstance(value, str) else value)
Routes = Annotated[tuple[Annotated[WrittenRoute, _named_route], ...], _one_or_many]


class WrittenGate(StrictValue):
    require: Conditions
    otherwise: Routes = Field(default=(), alias="else")
    max: int | None = Field(default=None, ge=0, le=100)


class WrittenStep(StrictValue):
    kind: AnyCase = "agent"
    agent: str = ""
    model: Annotated[Tier, BeforeValidator(lambda name: TIER_ALIASES.get(str(name).lower(), name))] = "default"
    effort: Literal["low", "medium", "high"] = "medium"
    prompt: str = ""
    prompts: dict[str, str] = {}
    output: str = ""
    reads: Annotated[tuple[WrittenInput, ...], _one_or_many] = ()
    writes: str = ""
    reviews: bool = False
    tools: Annotated[tuple[AnyCase, ...], _one_or_many] = ()
    evidence: bool = False
    memory: Annotated[tuple[Remembered, ...], _one_or_many] = ("identity",)
    surface_only: bool = False
    find_sources: bool = False
    max_turns: int = Field(default=12, ge=1, le=100)
    retries: int = Field(default=0, ge=0, le=10)
    advisory: bool = False
    iterations: int = Field(default=1, ge=1, le=MAX_ITERATIONS)
    core: bool = False
    skippable: bool = False
    enabled: bool = True
    skip_when: WrittenCondition | None = None
    approval: bool = False
    description: str = ""
    pause_after: bool = False
    gate: WrittenGate | None = None
    next: Routes | None = None


class WrittenParameter(StrictValue):
    default: Scalar
    description: str = ""
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None


class WrittenOwnDraft(OwnDraft):
    required_when: WrittenCondition | None = None


def _flow_name(written: str) -> str:
    if not NAME.fullmatch(name := "-".join(written.split())):
        raise ValueError("use up to 60 letters, digits and hyphens")
    return name


class WrittenFlow(StrictValue):
    name: Annotated[str, AfterValidator(_flow_name)]
    description: str = ""
    deliverable: WrittenInput
    needs_brief: bool = True
    pause_mode: PauseMode = PauseMode.NONE
    own_draft: WrittenOwnDraft | None = None
    budget_usd: float | None = Field(default=None, alias="budget", ge=0, allow_inf_nan=False)
    triggers: Annotated[tuple[str, ...], _one_or_many] = ()
    listed: bool = True
    parameters: dict[str, WrittenParameter] = Field(default={}, max_length=MAX_PARAMETERS)
    presets: dict[str, Preset] = Field(default={}, max_length=MAX_PRESETS)
    steps: dict[str, WrittenStep] = Field(min_length=1, max_length=MAX_STEPS)


def compile_yaml(source: str, origin: str, files: FlowFiles) -> Flow:
    text = parse_yaml(source, origin)
    written = text.validated(WrittenFlow)
    steps = tuple(_step(name, step, text) for name, step in written.steps.items())
    parameters = _parameters(written, steps)
    starts, edges = (steps[0].name,), list(_edges(written, text))
    if len(edges) > MAX_EDGES:
        raise text.error(("steps",), f"A flow may have {MAX_EDGES} edges. Simplify it.")
    return Flow(
        **{key: value for key, value in written if key not in ("steps", "parameters", "own_draft")},
        own_draft=written.own_draft and OwnDraft(**dict(written.own_draft)),
        steps=steps,
        starts=starts,
        edges=mark_backward(edges, starts),
        parameters=parameters,
        files=_files(steps, parameters, files, text),
    )


def _step(name: str, written: WrittenStep, text: YamlText) -> Step:
    if written.kind not in KINDS:
        raise text.error(("steps", name, "kind"), f"Unknown kind '{written.kind}'. {suggestion(written.kind, KINDS)}")
    tasks = KINDS[written.kind].tasks
    prompts = written.prompts | ({"work": written.prompt} if written.prompt else {})
    for task in prompts.keys() - {*tasks, *KINDS[written.kind].optional_tasks}:
        raise text.error(
            ("steps", name), f"A step of kind {written.kind} has no prompt '{task}'. {suggestion(task, tasks)}"
        )
    if "work" in tasks and "work" not in prompts:
        raise text.error(("steps", name), f"Step '{name}' needs a prompt. Add 'prompt: {name}.md' and write that file.")
    fields: dict[str, Any] = {key: value for key, value in written if key not in ("prompt", "next")}
    fields |= {
        "agent": written.agent or name,
        "prompts": {task: f"{task}.md" for task in tasks} | prompts,
        "writes": written.writes or (f"{name}.{'json' if written.output else 'md'}" if "work" in tasks else ""),
        "gate": written.gate.require if written.gate else (),
        "approval": written.approval or written.kind == "human",
    }
    return Step(name=name, line=text.line("steps", name), **fields)


def _edges(written: WrittenFlow, text: YamlText) -> Iterator[Edge]:
    following = [*list(written.steps)[1:], DONE]
    for (name, step), default in zip(written.steps.items(), following, strict=True):
        for index, route in enumerate((WrittenRoute(to=default),) if step.next is None else step.next):
            line = text.line("steps", name, "next", index)
            yield Edge(source=name, target=route.to, when=route.when, limit=route.max, line=line)
        if gate := step.gate:
            for index, route in enumerate(gate.otherwise):
                yield Edge(
                    source=name,
                    target=name if route.to == "retry" else route.to,
                    when=route.when,
                    on_failure=True,
                    limit=gate.max if route.max is None else route.max,
                    line=text.line("steps", name, "gate", "else", index),
                )


def _parameters(written: WrittenFlow, steps: tuple[Step, ...]) -> dict[str, Parameter]:
    declared = {
        name: Parameter(value=parameter.default, **parameter.model_dump(exclude={"default"}))
        for name, parameter in written.parameters.items()
    }
    of_kinds = {name: Parameter(value=value) for step in steps for name, value in KINDS[step.kind].parameters.items()}
    return of_kinds | declared


def _files(
    steps: tuple[Step, ...], parameters: dict[str, Parameter], files: FlowFiles, text: YamlText
) -> dict[str, str]:
    for step in steps:
        try:
            for name in step.prompts.values():
                files.add_prompt(name, variables=parameters)
            for name in _schema_names(step.output, parameters):
                files.add_schema(name)
        except BadInput as error:
            raise text.error(("steps", step.name), str(error)) from None
    return files.texts


def _schema_names(pattern: str, parameters: dict[str, Parameter]) -> list[str]:
    """Every file that a name such as `$type.schema.json` can stand for."""
    template = Template(pattern)
    names = template.get_identifiers()
    if not template.is_valid() or not all(name in parameters and parameters[name].choices for name in names):
        raise BadInput(f"In '{pattern}', a $name must be a parameter that has choices.")
    if prod(len(parameters[name].choices) for name in names) > MAX_CHOICES:
        raise BadInput(f"'{pattern}' stands for more than {MAX_CHOICES} files.")
    combinations = product(*(parameters[name].choices for name in names))
    return [template.substitute(dict(zip(names, values, strict=True))) for values in combinations if pattern]
