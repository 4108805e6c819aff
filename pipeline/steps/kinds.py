from collections.abc import Callable

from pipeline.errors import PensieveError
from pipeline.flows.kinds import KINDS
from pipeline.steps.agent import work
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.audit.step import audit_citations
from pipeline.steps.paragraphs import locked_in
from pipeline.steps.posts.format import format_post
from pipeline.steps.posts.publish import publish
from pipeline.steps.remembering.step import remember
from pipeline.steps.research.step import research
from pipeline.steps.writing.draft import draft
from pipeline.steps.writing.revise import revise_input

WORK: dict[str, Callable[[Assignment], Outcome]] = {
    "agent": work,
    "revise": revise_input,
    "research": research,
    "draft": draft,
    "audit": audit_citations,
    "human": lambda _: Outcome("Approved."),  # The engine starts it only once a person has agreed.
    "format": format_post,
    "publish": publish,
    "remember": remember,
}


def perform(assignment: Assignment) -> Outcome:
    _require_inputs(assignment)
    outcome = WORK[assignment.step.kind](assignment)
    _require_locked_words(assignment, outcome)
    return outcome


def _require_inputs(assignment: Assignment) -> None:
    step = assignment.step
    if (step.reviews or KINDS[step.kind].needs_input) and not assignment.files.keys() & set(step.reads[0].names):
        raise PensieveError(f"{step.name} works on {step.reads[0].names[0]}, but the step that writes it did not run.")


def _require_locked_words(assignment: Assignment, outcome: Outcome) -> None:
    """However the text was made, it must hold each locked paragraph of the texts that it follows."""
    name, locked = assignment.step.writes, assignment.locked
    if not (locked and name in outcome.artifacts) or assignment.step.reviews:
        return
    earlier = [assignment.previous, *(assignment.inputs if assignment.writes_the_result else ())]
    wanted = {text for artifact in earlier if artifact for text in locked_in(artifact.text, locked)}
    if any(text not in outcome.artifacts[name] for text in wanted):
        raise PensieveError(f"The new {name} would lose a locked paragraph, so it was not saved. Unlock it, or retry.")
