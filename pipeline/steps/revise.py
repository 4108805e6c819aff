"""Revision by edits to numbered paragraphs."""

from dataclasses import replace
from typing import Any

from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing
from pipeline.agents.output import InvalidOutput
from pipeline.citations.prose import body_words
from pipeline.steps.assignment import Assignment
from pipeline.steps.evidence import excerpts, fitted
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.schemas import Edits
from publishing.markdown import split_title


def revise(assignment: Assignment, text: str) -> tuple[str, int]:
    assignment.report("Revising")
    # The points to mend pick evidence too, so that the reviser sees what the first draft may have lacked.
    points = [line for each in assignment.feedback for line in each.text.splitlines() if len(line) > 40]
    queries = [*assignment.editor_notes, *points[:20], assignment.brief, *assignment.queries]
    others = {artifact.name: artifact.text for artifact in assignment.inputs if artifact.text != text}

    def ask(words: int) -> tuple[str, int]:
        briefing = assignment.briefing(excerpts=excerpts(assignment.sources, queries, words), artifacts=others)
        return edit(assignment, "revise", text, briefing, Edits)

    return fitted(ask, assignment.sources, assignment.number("evidence_words"))[0]


def edit(assignment: Assignment, task: str, text: str, briefing: Briefing, shape: type[Edits]) -> tuple[str, int]:
    """The text after an agent's edits, and how many there were."""
    paragraphs, words = Paragraphs(text), body_words(text)

    def check(data: Any) -> None:
        edits = shape(**data).edits
        paragraphs.check(edits)
        if split_title(text)[0] and not split_title(paragraphs.edited(edits))[0]:
            raise InvalidOutput("the draft must still begin with its title, as a # heading")

    briefing = replace(
        briefing,
        artifacts={**briefing.artifacts, "draft": paragraphs.numbered()},
        instruction=f"The draft has {words:,} words of prose. Give your edits.",
    )
    hints = {**assignment.flow.values, "words": words, "paragraphs": len(paragraphs)}
    answer = assignment.ask(Task(task, briefing, shape.model_json_schema(), check, max_tokens=16_000, hints=hints))
    edits = shape(**answer.data).edits
    return paragraphs.edited(edits), len(edits)
