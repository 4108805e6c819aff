from collections.abc import Callable

from pipeline.steps.agent import work
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.audit import audit_citations
from pipeline.steps.draft import draft
from pipeline.steps.format import format_post
from pipeline.steps.publish import publish
from pipeline.steps.research import research

WORK: dict[str, Callable[[Assignment], Outcome]] = {
    "agent": work,
    "research": research,
    "draft": draft,
    "audit": audit_citations,
    "human": lambda _: Outcome("Approved."),  # The engine starts it only once a person has agreed.
    "format": format_post,
    "publish": publish,
}


def perform(assignment: Assignment) -> Outcome:
    return WORK[assignment.step.kind](assignment)
