"""The three things that a model is asked for memory's sake."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from memory.budget import opening
from memory.edits import Edit
from memory.prompts import cellar_line
from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing
from pipeline.citations.prose import without_source_ids
from pipeline.steps.assignment import Assignment
from pipeline.values import StrictValue

_LONGEST_INPUT = 12_000  # Tokens.


# No limits in these schemas: one entry too many or too long is dropped, which is cheaper than a repair.
class Lesson(StrictValue):
    text: str = Field(description="One sentence of at most 280 characters.")
    kind: Literal["fact", "preference", "pattern", "glossary"]


class Lessons(StrictValue):
    topic: str
    summary: str
    entries: list[Lesson] = Field(description="None to five.")


class Preference(StrictValue):
    text: str = Field(description="One instruction of at most 280 characters.")
    edits: list[int] = Field(description="The numbers of the edits that show it.")


class Preferences(StrictValue):
    preferences: list[Preference] = Field(description="None to five.")


class CondensedNote(StrictValue):
    text: str = Field(description="The whole note, in Markdown.")


def extract(assignment: Assignment) -> Lessons:
    topics = dict.fromkeys(passage.title for passage in assignment.memory.topics)
    work = {each.name: opening(without_source_ids(each.text), _LONGEST_INPUT) for each in assignment.inputs}
    known = _cellar(assignment) | ({"existing topics": "\n".join(topics)} if topics else {})
    briefing = Briefing(assignment.brief, assignment.editor_notes, artifacts=work | known)
    return _ask(assignment, "extract", briefing, Lessons)


def infer_preferences(assignment: Assignment, edits: Sequence[Edit]) -> list[Preference]:
    shown = "\n\n".join(
        f"Edit {number}\nBefore: {edit.before or '(nothing)'}\nAfter: {edit.after or '(deleted)'}"
        for number, edit in enumerate(edits, 1)
    )
    briefing = Briefing("", artifacts={"edits": shown} | _cellar(assignment))
    return _ask(assignment, "preferences", briefing, Preferences).preferences


def condense(assignment: Assignment, text: str, tokens: int) -> str:
    instruction = f"Rewrite the note in at most {tokens * 3 // 4} words."
    briefing = Briefing("", artifacts={"note": text}, instruction=instruction)
    return _ask(assignment, "condense", briefing, CondensedNote, max_tokens=4000 + 2 * tokens).text


def _cellar(assignment: Assignment) -> dict[str, str]:
    lines = "\n".join(cellar_line(entry.kind, entry.text) for entry in assignment.memory.cellar)
    return {"already in the Cellar": lines} if lines else {}


def _ask[Answer: StrictValue](
    assignment: Assignment, name: str, briefing: Briefing, shape: type[Answer], max_tokens: int = 4000
) -> Answer:
    prompt = (Path(__file__).parent / f"{name}.md").read_text(encoding="utf-8").strip()
    task = Task(name, briefing, shape.answer_schema(), max_tokens=max_tokens)
    return shape.model_validate(assignment.agent.ask(task, prompt).data)
