"""A researcher's notes on what one round found."""

from collections.abc import Sequence

from pipeline.agents.agent import Task
from pipeline.steps.assignment import Assignment
from pipeline.steps.excerpts import excerpts, fitted
from pipeline.steps.live_text import LiveText
from pipeline.steps.paragraphs import check_readable
from pipeline.steps.tools.toolbox import tools_for

ONLY_WHAT_IS_NEW = "Your notes so far are kept. Write only what this round adds to them."


def take_notes(assignment: Assignment, queries: Sequence[str]) -> str:
    assignment.report("Taking notes")
    artifacts = {artifact.name: artifact.text for artifact in assignment.inputs}
    if assignment.previous:
        artifacts["your notes so far"] = assignment.previous.text

    def ask(words: int) -> str:
        briefing = assignment.briefing(
            excerpts=excerpts(assignment.sources, [*queries, assignment.brief], words),
            artifacts=artifacts,
            instruction=ONLY_WHAT_IS_NEW if assignment.previous else "",
        )
        live = LiveText(assignment).part()
        task = Task("notes", briefing, check=check_readable, tools=tools_for(assignment), on_text=live)
        return assignment.ask(task).text.strip()

    return fitted(ask, assignment.sources, assignment.number("evidence_words"))[0]
