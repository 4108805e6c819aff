"""A flow as a value. It holds its prompts and schemas, so a copy on a run is safe from later edits."""

import json
from enum import StrEnum
from string import Template
from typing import Any, Literal, Self

from pydantic import Field

from pipeline.flows.conditions import Condition, Facts, Scalar
from pipeline.values import StrictValue

DONE = "done"
REJECTED = "rejected"
ENDS = (DONE, REJECTED)
EPILOGUE = "memory"  # The name of the stage that follows a flow's own.
MAX_ITERATIONS = 20

Tier = Literal["fast", "default", "strong"]
Remembered = Literal["identity", "topics"]
TIER_ALIASES = {"haiku": "fast", "sonnet": "default", "opus": "strong"}


class PauseMode(StrEnum):
    NONE = "none"
    AFTER_EACH_STAGE = "after_each_stage"
    AFTER_EACH_ITERATION = "after_each_iteration"


class Parameter(StrictValue):
    """A setting that a flow offers. Its type is that of its value."""

    value: Scalar
    description: str = ""
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None


class Input(StrictValue):
    names: tuple[str, ...]  # The first that exists is read.
    optional: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        """`final.md | draft.md` falls back; `outline.md?` may be missing."""
        names = tuple(name.strip() for name in text.strip().removesuffix("?").split("|"))
        return cls(names=names, optional=text.strip().endswith("?"))


class Step(StrictValue):
    name: str
    kind: str = "agent"
    agent: str = ""
    model: Tier = "default"
    effort: Literal["low", "medium", "high"] = "medium"
    prompts: dict[str, str] = {}  # From each of the kind's tasks to a name in `Flow.files`.
    output: str = ""  # A JSON Schema in `Flow.files`. The name may hold a `$parameter`.
    reads: tuple[Input, ...] = ()
    writes: str = ""
    reviews: bool = False  # The result is a review of the first input.
    tools: tuple[str, ...] = ()
    evidence: bool = False  # The agent is shown passages of the sources, and not only their titles.
    memory: tuple[Remembered, ...] = ("identity",)  # Beside the Cellar, which every agent gets.
    surface_only: bool = False  # A revision that is to change no figure, name, negation or citation.
    find_sources: bool = False  # An audit that also searches for claims that lack a source.
    max_turns: int = Field(default=12, ge=1, le=100)
    retries: int = Field(default=0, ge=0, le=10)  # After an error. A failed gate has edges of its own.
    advisory: bool = False  # An error is recorded, and the run goes on.
    iterations: int = Field(default=1, ge=1, le=MAX_ITERATIONS)
    gate: tuple[Condition, ...] = ()
    core: bool = False
    skippable: bool = False  # By the Skip Peer Review override.
    enabled: bool = True
    skip_when: Condition | None = None
    approval: bool = False  # A person must agree before the step runs.
    description: str = ""  # What that person is to look for.
    pause_after: bool = False
    line: int = 0

    def is_skipped(self, facts: Facts) -> bool:
        return not self.enabled or bool(self.skip_when and self.skip_when.holds(facts))


class Edge(StrictValue):
    source: str
    target: str
    when: tuple[Condition, ...] = ()
    on_failure: bool = False  # Taken when the source's gate fails. Other edges need it to pass.
    limit: int | None = None
    backward: bool = False
    line: int = 0

    @property
    def key(self) -> str:
        conditions = " ".join(f"{each.fact}{each.operator}{each.value}" for each in self.when)
        return f"{self.source} {'else' if self.on_failure else 'next'} {self.target} {conditions}".strip()

    def applies_to(self, facts: Facts) -> bool:
        return all(condition.holds(facts) for condition in self.when)


class Preset(StrictValue):
    description: str = ""
    overrides: dict[str, Any] = {}


class OwnDraft(StrictValue):
    """How a flow takes a draft that its author brings."""

    name: str
    replaces: tuple[str, ...] = ()  # Steps whose first visit is then skipped.
    required_when: Condition | None = None


class Flow(StrictValue):
    name: str
    description: str = ""
    steps: tuple[Step, ...]
    starts: tuple[str, ...]
    edges: tuple[Edge, ...]
    deliverable: Input
    needs_brief: bool = True
    pause_mode: PauseMode = PauseMode.NONE
    parameters: dict[str, Parameter] = {}
    presets: dict[str, Preset] = {}
    own_draft: OwnDraft | None = None
    budget_usd: float | None = None
    triggers: tuple[str, ...] = ()  # Such as `/write <TOPIC>`.
    notices: tuple[str, ...] = ()  # What its file asks for that will not happen, or will happen otherwise.
    listed: bool = True  # False for a flow that is a part of Pensieve, and not a choice for a new project.
    epilogue: Step | None = None  # Runs once all else is done.
    files: dict[str, str] = {}

    @property
    def values(self) -> dict[str, Scalar]:
        return {name: parameter.value for name, parameter in self.parameters.items()}

    @property
    def parameter_facts(self) -> dict[str, Scalar]:
        """The values, as conditions name them."""
        return {f"${name}": value for name, value in self.values.items()}

    @property
    def forward_edges(self) -> list[Edge]:
        return [edge for edge in self.edges if not edge.backward]

    @property
    def by_anyone(self) -> bool:
        """Whether its text was written for some other site, and so may have front matter and components."""
        return bool(self.values.get("by_anyone"))

    @property
    def needs_draft(self) -> bool:
        if not self.own_draft:
            return False
        if self.own_draft.required_when:
            return self.own_draft.required_when.holds(self.parameter_facts)
        return not any(step.writes in self.deliverable.names for step in self.steps)

    def step(self, name: str) -> Step:
        return next(step for step in (*self.steps, self.epilogue) if step and step.name == name)

    def edges_from(self, name: str) -> list[Edge]:
        return [edge for edge in self.edges if edge.source == name]

    def looks_back(self, name: str) -> bool:
        """Whether any of a step's conditions may be about another step."""
        step = self.step(name)
        conditions = (*step.gate, step.skip_when, *(each for edge in self.edges_from(name) for each in edge.when))
        return any(each and "." in each.fact for each in conditions)

    def output_schema(self, step: Step) -> dict[str, Any] | None:
        return json.loads(self.files[Template(step.output).substitute(self.values)]) if step.output else None
