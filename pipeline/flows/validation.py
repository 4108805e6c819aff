"""What must hold of any flow, however it was written. One that passes always comes to an end."""

from collections.abc import Iterator
from typing import Any

from pipeline.errors import BadInput
from pipeline.flows.conditions import Condition
from pipeline.flows.flow import ENDS, Edge, Flow, Step
from pipeline.flows.graph import reachable
from pipeline.flows.kinds import KINDS
from pipeline.flows.yaml_text import suggestion

MAX_STEPS = 100
TOOLS = (
    *("web_search", "fetch_url", "search_sources", "search_topics"),
    *("list_files", "read_file", "search_files", "text_statistics"),
)
Problem = tuple[int, str]


def validate(flow: Flow, origin: str) -> Flow:
    problems = sorted(set(_unknown_targets(flow))) or sorted({*_shape(flow), *_steps(flow), *_conditions(flow)})
    if problems:
        raise BadInput("\n".join(f"{origin}:{line}: {message}" for line, message in problems))
    return flow


def _unknown_targets(flow: Flow) -> Iterator[Problem]:
    names = [*(step.name for step in flow.steps), *ENDS]
    for edge in flow.edges:
        if edge.target not in names:
            yield edge.line, f"There is no step '{edge.target}'. {suggestion(edge.target, names)}"


def _shape(flow: Flow) -> Iterator[Problem]:
    reached = {*flow.starts, *reachable(flow.edges, flow.starts)}
    for step in flow.steps:
        if step.name not in reached:
            yield step.line, f"Nothing leads to '{step.name}'. Add a way to it, or remove it."
    unbounded = [edge for edge in flow.edges if edge.limit is None]
    for edge in flow.edges:
        if edge.backward and _is_on_endless_cycle(edge, unbounded):
            yield edge.line, f"The loop from '{edge.source}' to '{edge.target}' has no end. Give it a max."
        if edge.limit is not None and any(_always_fires_beside(other, edge) for other in flow.edges):
            yield (
                edge.line,
                f"'{edge.source}' has both a bounded loop and a way on with no condition, so a spent loop "
                "would pass unnoticed. Give the other way a condition.",
            )


def _is_on_endless_cycle(edge: Edge, unbounded: list[Edge]) -> bool:
    return edge.limit is None and edge.source in {edge.target, *reachable(unbounded, [edge.target])}


def _always_fires_beside(other: Edge, loop: Edge) -> bool:
    same_outcome = (other.source, other.on_failure) == (loop.source, loop.on_failure)
    return same_outcome and loop.backward and not other.when and other.limit is None


def _steps(flow: Flow) -> Iterator[Problem]:
    written = [*(step.writes for step in flow.steps if step.writes), *_brought(flow)]
    if not set(flow.deliverable.names) & set(written):
        name = flow.deliverable.names[0]
        yield 1, f"No step writes the deliverable '{name}'. {suggestion(name, written)}"
    for step in flow.steps:
        kind = KINDS[step.kind]
        if step.name in (*ENDS, "retry"):
            yield step.line, f"'{step.name}' has a meaning of its own. Give the step another name."
        if kind.needs_output and not step.writes:
            yield step.line, f"Step '{step.name}' must name the artifact that it writes."
        if (kind.needs_input or step.reviews) and (not step.reads or step.reads[0].optional):
            yield step.line, f"Step '{step.name}' must name the artifact that it reads."
        for tool in set(step.tools) - set(TOOLS):
            yield step.line, f"There is no tool '{tool}'. {suggestion(tool, TOOLS)}"
        yield from _inputs(flow, step, written)


def _brought(flow: Flow) -> list[str]:
    return [flow.own_draft.name] if flow.own_draft else []


def _inputs(flow: Flow, step: Step, written: list[str]) -> Iterator[Problem]:
    earlier = {other.writes for other in flow.steps if step.name in reachable(flow.edges, [other.name])}
    earlier.update(_brought(flow))
    for wanted in step.reads:
        if not wanted.optional and not set(wanted.names) & earlier:
            name = wanted.names[0]
            hint = "Move that step earlier." if name in written else suggestion(name, written)
            yield step.line, f"Step '{step.name}' reads '{name}', which no earlier step writes. {hint}"


def _conditions(flow: Flow) -> Iterator[Problem]:
    shared = {f"{step.name}.{fact}": shape for step in flow.steps for fact, shape in _facts(flow, step).items()}
    shared |= {f"${name}": {"enum": each.choices} if each.choices else {} for name, each in flow.parameters.items()}
    for step in flow.steps:
        known = _facts(flow, step) | shared
        placed = [(step.line, condition) for condition in (*step.gate, step.skip_when) if condition]
        placed += [(edge.line, condition) for edge in flow.edges_from(step.name) for condition in edge.when]
        yield from ((line, problem) for line, each in placed if (problem := _condition_problem(each, known)))


def _facts(flow: Flow, step: Step) -> dict[str, Any]:
    """What a step measures, each with the schema of its values."""
    fields = (flow.output_schema(step) or {}).get("properties", {})
    return {fact: {} for fact in KINDS[step.kind].facts} | {
        name: shape for name, shape in fields.items() if isinstance(shape, dict)
    }


def _condition_problem(condition: Condition, known: dict[str, Any]) -> str:
    for name in (condition.fact, *(f"${parameter}" for parameter in condition.parameters)):
        if name not in known:
            return f"Nothing is called '{name}' here. {suggestion(name, known)}"
    choices, value = known[condition.fact].get("enum"), str(condition.value)
    if choices and condition.operator in ("==", "!=") and value[:1] != "$" and condition.value not in choices:
        return f"'{condition.fact}' is never '{value}'. {suggestion(value, map(str, choices))}"
    return ""
