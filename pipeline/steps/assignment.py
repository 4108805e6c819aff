"""What a step is given, and what it hands back. Steps know nothing of gates, edges or leases."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from memory.recollection import Recollection
from pipeline.agents.agent import Agent, Task
from pipeline.agents.briefing import Briefing, Feedback
from pipeline.agents.conversation import Answer
from pipeline.agents.prompts import own_prompt, system_prompt
from pipeline.agents.web import Web
from pipeline.errors import PensieveError
from pipeline.flows.conditions import Scalar
from pipeline.flows.configuration import Config
from pipeline.flows.flow import Flow, Step
from pipeline.flows.program import ResearchProgram
from pipeline.flows.routing import Halt
from pipeline.models import Artifact, Source, Stage

TOPIC = "topic.md"  # Stands in for the brief of a project that was given none.
QUERIES = "queries.json"  # What research has asked so far. It also picks the passages that writers see.


class NeedsEditor(PensieveError):
    """The work may not go on until a person answers."""

    def __init__(self, halt: Halt, message: str) -> None:
        super().__init__(message)
        self.halt = halt


@dataclass(frozen=True)
class Assignment:
    """One pass of one stage."""

    flow: Flow
    step: Step
    stage: Stage
    project_id: int
    owner_id: int
    config: Config
    offline: bool
    today: date
    program: ResearchProgram
    brief: str
    own_text: str  # All that people wrote for this project.
    editor_notes: Sequence[str]
    feedback: Sequence[Feedback]
    inputs: Sequence[Artifact]
    previous: Artifact | None  # The step's own last output, in a later pass or after a backward edge.
    sources: Sequence[Source]
    queries: Sequence[str]
    files: Mapping[str, int]  # Every artifact of the project, by name.
    locked: Sequence[str]  # Paragraphs that no agent may change.
    memory: Recollection
    agent: Agent
    web: Web
    show: Callable[[str, str], None]  # Tells people what is going on, and the text so far.
    confirm_lease: Callable[[], None]

    def briefing(self, **parts: Any) -> Briefing:
        return Briefing(self.brief, self.editor_notes, feedback=self.feedback, topic_notes=self.memory.topics, **parts)

    def prompt(self, task: str) -> str:
        return own_prompt(self.flow, self.step.prompts[task])

    def ask(self, task: Task, prompt: str = "") -> Answer:
        """With the step's prompt for that task, unless another is given."""
        own = prompt or self.prompt(task.name)
        system = system_prompt(own, task.briefing, self.memory, self.today, self.program.constraints)
        return self.agent.ask(replace(task, max_turns=self.step.max_turns), system)

    @property
    def writes_the_result(self) -> bool:
        return self.step.writes in self.flow.deliverable.names

    def number(self, parameter: str) -> int:
        return int(self.flow.values[parameter])

    def report(self, activity: str, text: str = "") -> None:
        self.show(activity, text)


@dataclass(frozen=True)
class Judgement:
    """A review of the step's first input. Its verdict is the gate's to give."""

    summary: str
    score: float | None = None
    findings: Sequence[Any] = ()


@dataclass(frozen=True)
class Outcome:
    summary: str
    artifacts: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Scalar] = field(default_factory=dict)
    feedback: str = ""  # For whoever is sent back to.
    judgement: Judgement | None = None
    finished: bool = True  # False asks for another pass, if the step has one left.
    published: str = ""  # Where the post now is.
    save: Callable[[], None] | None = None  # More to store, in the transaction that saves the stage.
