"""What each kind of step asks of a flow, and offers it. The work itself is in `pipeline.steps`."""

from dataclasses import dataclass, field

from pipeline.flows.conditions import Scalar


@dataclass(frozen=True)
class Kind:
    tasks: tuple[str, ...] = ()  # Each has a prompt: the step's own, or `builtin/common/<task>.md`.
    optional_tasks: tuple[str, ...] = ()  # Done only by a step that gives a prompt for them.
    facts: tuple[str, ...] = ()  # What its gate and edges may test, beside the fields of an output schema.
    parameters: dict[str, Scalar] = field(default_factory=dict)  # Those it reads, with defaults.
    needs_input: bool = False
    needs_output: bool = True
    approvable: bool = True  # Whether its gate is a matter of judgement, which a person may overrule.
    binding: bool = False  # Its result holds for one exact text, so an edit makes it run again, and nobody edits it.


KINDS = {
    "agent": Kind(tasks=("work",), facts=("words", "style_breaches"), parameters={"evidence_words": 8000}),
    "revise": Kind(
        tasks=("work",), facts=("words", "style_breaches"), parameters={"evidence_words": 8000}, needs_input=True
    ),
    "research": Kind(
        tasks=("propose", "queries"),
        optional_tasks=("notes",),
        facts=("has_topic", "sources", "failed_searches"),
        parameters={"max_sources": 12, "evidence_words": 8000},
    ),
    "draft": Kind(
        tasks=("plan", "section", "whole", "seams", "revise"),
        facts=("words", "needs_research", "style_breaches"),
        parameters={"drafting": "sections", "min_words": 0, "evidence_words": 8000, "needs_sources": True},
    ),
    "audit": Kind(
        facts=(
            *("claims", "supported", "vouched", "pass_rate", "opinion", "own"),
            *("contradicted", "unretrieved", "unconfirmed", "borrowed"),
        ),
        needs_input=True,
        binding=True,
    ),
    "human": Kind(needs_output=False),
    "format": Kind(facts=("valid",), needs_input=True, approvable=False, binding=True),
    "publish": Kind(facts=("deployed",), needs_input=True, needs_output=False, approvable=False),
    "remember": Kind(needs_output=False),
}
