"""An agent's edits to the numbered paragraphs of a text, and what code holds them to."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memory.voice import breaches
from pipeline.agents.agent import AgentTool, Task
from pipeline.agents.briefing import Briefing
from pipeline.agents.output import InvalidOutput
from pipeline.citations.prose import body_words
from pipeline.llm.messages import Json
from pipeline.steps.assignment import Assignment
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.schemas import Edit, Edits
from publishing.markdown import split_title

BREACHES = "style breaches"
HOW_TO_EDIT, TIDY = ((Path(__file__).parent / name).read_text(encoding="utf-8") for name in ("editing.md", "tidy.md"))


@dataclass(frozen=True)
class Edited:
    text: str
    edits: int = 0
    fields: Json = field(default_factory=dict)  # What else the schema asked for.


def edit(
    assignment: Assignment,
    task: str,
    text: str,
    briefing: Briefing,
    *,
    prompt: str = "",
    schema: Json | None = None,
    tools: Sequence[AgentTool] = (),
) -> Edited:
    editable = EditableText(assignment, task, text, prompt)
    data = editable.ask(briefing, schema=schema, tools=tools)
    return editable.result(editable.allowed(data), {name: value for name, value in data.items() if name != "edits"})


class EditableText:
    """One text, which one agent edits, or several side by side."""

    def __init__(self, assignment: Assignment, task: str, text: str, prompt: str = "") -> None:
        self._assignment, self._task = assignment, task
        self._prompt = f"{prompt or assignment.prompt(task)}\n\n{HOW_TO_EDIT}"
        self.paragraphs = Paragraphs(text)
        self._words, self._has_title = body_words(text), bool(split_title(text)[0])
        self._locked = [number for number, each in enumerate(self.paragraphs.texts(), 1) if each in assignment.locked]
        faults = "\n".join(style_breaches(assignment, text))
        self._shown = {"draft": self.paragraphs.numbered()} | ({BREACHES: faults} if faults else {})

    def ask(
        self,
        briefing: Briefing,
        *,
        schema: Json | None = None,
        tools: Sequence[AgentTool] = (),
        own: Container[int] | None = None,
    ) -> Any:
        def check(data: Any) -> None:
            self.paragraphs.check(edits := self.allowed(data, own))
            changes_the_start = any(edit.paragraph == 1 for edit in edits)
            if self._has_title and changes_the_start and not split_title(self.paragraphs.edited(edits))[0]:
                raise InvalidOutput("the draft must still begin with its title, as a # heading")

        locked = ", ".join(f"¶{number}" for number in self._locked)
        told = [
            f"The draft has {self._words:,} words of prose.",
            locked and f"The editor has locked {locked}: leave as is.",
            "Code found the style breaches by the author's own rules. Mend each one."
            if BREACHES in self._shown
            else "",
            briefing.instruction or "Give your edits.",
        ]
        briefing = replace(
            briefing, artifacts=briefing.artifacts | self._shown, instruction=" ".join(filter(None, told))
        )
        hints = {**self._assignment.flow.values, "words": self._words, "paragraphs": len(self.paragraphs)}
        task = Task(self._task, briefing, schema or Edits.answer_schema(), check, tools, 16_000, hints=hints)
        return self._assignment.ask(task, self._prompt).data

    def allowed(self, data: Any, own: Container[int] | None = None) -> list[Edit]:
        edits = [Edit(**each) for each in data["edits"] if own is None or each["paragraph"] in own]
        return [edit for edit in edits if edit.action == "insert_after" or edit.paragraph not in self._locked]

    def result(self, edits: Sequence[Edit], fields: Json) -> Edited:
        return Edited(self.paragraphs.edited(edits), len(edits), fields)


def tidied(assignment: Assignment, text: str) -> str:
    """One more pass, only if the result breaks a rule of the style guide that code can check."""
    if not (assignment.writes_the_result and style_breaches(assignment, text)):
        return text
    assignment.report("Mending breaches of the style guide", text)
    return edit(assignment, "tidy", text, Briefing(assignment.brief), prompt=TIDY).text


def style_breaches(assignment: Assignment, text: str) -> list[str]:
    """A person's own choice of words is no breach, and an offline digest has no voice."""
    found = [] if assignment.offline else breaches(text, assignment.memory.voice)
    if not found:
        return []
    paragraphs, own = Paragraphs(text), assignment.own_text.casefold()
    texts = paragraphs.texts()
    return [
        f"- ¶{number}: {breach.rule}"
        for breach in found
        if texts[(number := paragraphs.number_at(breach.line)) - 1] not in assignment.locked
        and breach.words.casefold() not in own
    ]
