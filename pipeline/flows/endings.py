"""Steps that can follow any flow: what memory learns from a run, and the publication of its result."""

from collections.abc import Sequence

from pipeline.flows.flow import DONE, EPILOGUE, Edge, Flow, Input, Step

RECIPE = "recipe.json"  # What a run leaves for later ones to start from.
STARTING_RECIPE = "starting_recipe.json"
EXTRA_AUDIT = "evidence_check"  # The step behind "Check again", which is none of the flow's own.


def with_epilogue(flow: Flow) -> Flow:
    reads = (flow.deliverable, Input(names=(RECIPE,), optional=True))
    step = Step(
        name=EPILOGUE,
        kind="remember",
        agent="extractor",
        model="fast",
        effort="low",
        memory=("topics",),
        reads=reads,
        advisory=True,
    )
    return flow.model_copy(update={"epilogue": step})


def checks_facts(steps: Sequence[Step]) -> bool:
    """Publication audits the text, unless the flow has audits and all of them were switched off."""
    audits = _audits(steps)
    return not audits or any(step.enabled for step in audits)


def _audits(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.kind == "audit" and step.name != EXTRA_AUDIT]


def with_publication(flow: Flow, publication: Flow, text: str, *, forced: bool, held: bool) -> Flow:
    """`publication` is an audit, then formatting, then publishing. Here they work on the artifact named `text`."""
    added = {step.name for step in publication.steps}
    own_steps = [step for step in flow.steps if step.name not in added]
    own_audits = _audits(own_steps)
    audit, formatting, publishing = publication.steps
    source = (Input(names=(text,)),)
    steps = [
        audit.model_copy(update={"reads": source, "enabled": checks_facts(own_steps), "advisory": forced}),
        formatting.model_copy(update={"reads": (*source, *formatting.reads[1:])}),
        publishing.model_copy(update={"approval": held}),
    ]
    if own_audits:  # The same judge, so that sentences which it has seen are not paid for again.
        steps[0] = steps[0].model_copy(update={"model": own_audits[0].model})
    edges = [*(edge for edge in flow.edges if edge.source not in added), *publication.edges]
    if forced:
        edges.append(Edge(source=audit.name, target=formatting.name, on_failure=True))
    parts = {
        "steps": (*own_steps, *steps),
        "edges": tuple(edges),
        "parameters": publication.parameters | flow.parameters,
    }
    return flow.model_copy(update=parts)


def with_extra_audit(flow: Flow, publication: Flow, text: str) -> Flow:
    """It has the judge and the gate of the flow's own audit, or else those of publication."""
    steps = [step for step in flow.steps if step.name != EXTRA_AUDIT]
    like = next(step for step in (*steps, *publication.steps) if step.kind == "audit")
    own = {"name": EXTRA_AUDIT, "reads": (Input(names=(text,)),), "writes": f"{EXTRA_AUDIT}.md", "advisory": True}
    plain = {"enabled": True, "skip_when": None, "approval": False, "find_sources": False, "iterations": 1}
    edges = [edge for edge in flow.edges if edge.source != EXTRA_AUDIT]
    parts = {
        "steps": (*steps, like.model_copy(update=own | plain)),
        "edges": (*edges, Edge(source=EXTRA_AUDIT, target=DONE, on_failure=True)),
        "parameters": publication.parameters | flow.parameters,
    }
    return flow.model_copy(update=parts)
