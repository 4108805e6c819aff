"""Gates as steps on the edges that they guard. What Pensieve cannot check, an editor does."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from pipeline.flows.conditions import Condition
from pipeline.flows.flow import Edge, Input, Parameter, Step
from pipeline.flows.topology.agents import is_advisory, retries_of
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Entry
from pipeline.flows.topology.unsupported import TIMEOUT
from pipeline.wording import suggestion

CITATIONS = "citations"
PASS_RATE = Parameter(value=0.85, minimum=0, maximum=1, description="The share of claims that must be supported.")
SOUND = ("claims >= 1", "pass_rate >= $min_pass_rate", "contradicted == 0", "unretrieved == 0", "unconfirmed == 0")
FIELDS = ("after", "before", "run", "checks", "retry", "on-fail", "behavior", "description")


@dataclass(frozen=True)
class Gate:
    after: str
    before: str
    steps: list[Step]
    bounces: int
    line: int

    def guards(self, edge: Edge) -> bool:
        return not edge.backward and self.after in ("", edge.source) and self.before in ("", edge.target)


def gate_of(block: Entry, names: Collection[str], report: Report) -> Gate:
    report.sift(block, FIELDS, TIMEOUT)
    for anchor in block.every("after", "before"):
        if anchor.text not in names:
            message = f"Nothing is called '{anchor.text}'. {suggestion(anchor.text, names)}"
            report.refuse(anchor.line, message, spoils_shape=True)
    if not (block["after"].text or block["before"].text):
        report.refuse(block.line, f"Gate '{block.text}' has no place. Give it 'after' or 'before'.", spoils_shape=True)
    is_bounced = report.choice(block["on-fail"], ["halt", "bounce-back"]) == "bounce-back"
    retries = retries_of(block["retry"], report, default=int(is_bounced))
    if retries and not is_bounced:
        report.notice(
            block["retry"].line, "'retry' is ignored without 'on-fail: bounce-back': a check would not change."
        )
    steps = list(_steps(block, report))
    return Gate(block["after"].text, block["before"].text, steps, retries * is_bounced, block.line)


def _steps(block: Entry, report: Report) -> Iterator[Step]:
    name, is_blocking = block.text, not is_advisory(block, report)
    checks = [check.lower() for check in block["checks"].values]
    if CITATIONS in checks:
        gate = tuple(map(Condition.parse, SOUND)) if is_blocking else ()
        yield Step(
            name=name,
            kind="audit",
            agent="citation-verifier",
            effort="low",
            writes=f"{name}.md",
            gate=gate,
            advisory=not is_blocking,
            line=block.line,
        )
        name += "-approval"
    others = [check for check in checks if check != CITATIONS]
    left = [f"run {block['run'].text}"] * ("run" in block) + [f"check {', '.join(others)}"] * bool(others)
    if left:
        instead = "An editor approves here instead, or sends the work back" if is_blocking else "The run goes on"
        report.notice(block.line, f"Gate '{block.text}': Pensieve does not {' or '.join(left)}. {instead}.")
    if is_blocking and (left or not checks):
        yield human_step(name, block.line)


def human_step(name: str, line: int, description: str = "") -> Step:
    return Step(name=name, kind="human", agent="editor", approval=True, description=description, line=line)


def through_gates(edges: list[Edge], gates: list[Gate], report: Report) -> list[Edge]:
    for gate in gates:
        if not report.is_shapeless and not any(map(gate.guards, edges)):
            where = f"from {gate.after or 'anywhere'} to {gate.before or 'anywhere'}"
            report.refuse(
                gate.line, f"No edge leads forwards {where}. Put the gate on one that does.", spoils_shape=True
            )
    # Those that all of a step's edges share stand nearest to that step.
    ordered = sorted(gates, key=lambda gate: bool(gate.before) - bool(gate.after))
    paths = {
        edge: [edge.source, *(step.name for gate in ordered if gate.guards(edge) for step in gate.steps), edge.target]
        for edge in edges
    }
    onward: dict[str, set[str]] = {}
    for source, target in (hop for path in paths.values() for hop in pairwise(path)):
        onward.setdefault(source, set()).add(target)
    hops = []
    for edge, path in paths.items():
        hops.append(edge.model_copy(update={"target": path[1]}))
        for source, target in pairwise(path[1:]):  # A gate that leads several ways must choose among them again.
            hops.append(Edge(source=source, target=target, when=edge.when * (len(onward[source]) > 1), line=edge.line))
    return hops


def aimed_at(audit: Step, writer: Step, gate: Gate) -> tuple[Step, list[Edge]]:
    """The audit of a writer's text, and its way back to that writer."""
    back = Edge(source=audit.name, target=writer.name, on_failure=True, limit=gate.bounces, line=gate.line)
    aimed = audit.model_copy(update={"reads": (Input(names=(writer.writes,)),)})
    return aimed, [back] if audit.gate and gate.bounces else []
