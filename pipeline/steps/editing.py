"""An agent's edits to the numbered paragraphs of a text, and what code holds them to."""

from collections.abc import Sequence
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
    paragraphs, words = Paragraphs(text), body_words(text)
    locked = [number for number, each in enumerate(paragraphs.texts(), 1) if each in assignment.locked]

    def allowed(data: Any) -> list[Edit]:
        edits = [Edit(**each) for each in data["edits"]]
        return [edit for edit in edits if edit.action == "insert_after" or edit.paragraph not in locked]

    def check(data: Any) -> None:
        paragraphs.check(allowed(data))
        if split_title(text)[0] and not split_title(paragraphs.edited(allowed(data)))[0]:
            raise InvalidOutput("the draft must still begin with its title, as a # heading")

    faults = "\n".join(style_breaches(assignment, text))
    locks = f"The editor has locked {', '.join(f'¶{number}' for number in locked)}: leave as is. " if locked else ""
    briefing = replace(
        briefing,
        artifacts=briefing.artifacts
        | {"draft": paragraphs.numbered()}
        | ({"style breaches": faults} if faults else {}),
        instruction=f"The draft has {words:,} words of prose. {locks}{briefing.instruction or 'Give your edits.'}",
    )
    hints = {**assignment.flow.values, "words": words, "paragraphs": len(paragraphs)}
    asked = Task(task, briefing, schema or Edits.model_json_schema(), check, tools, max_tokens=16_000, hints=hints)
    data = assignment.ask(asked, f"{prompt or assignment.prompt(task)}\n\n{HOW_TO_EDIT}").data
    fields = {name: value for name, value in data.items() if name != "edits"}
    return Edited(paragraphs.edited(allowed(data)), len(allowed(data)), fields)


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
