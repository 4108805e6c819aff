"""What must hold of any flow, however it was written. One that passes always comes to an end."""

from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.errors import BadInput
from pipeline.flows.conditions import Condition
from pipeline.flows.flow import ENDS, EPILOGUE, Edge, Flow, Step
from pipeline.flows.graph import reachable
from pipeline.flows.kinds import KINDS
from pipeline.flows.names import NAME, artifact_problem
from pipeline.flows.triggers import trigger_problem
from pipeline.wording import suggestion

MAX_STEPS = 100
MAX_EDGES = 400
TOOLS = (
    *("web_search", "fetch_url", "search_sources", "search_topics"),
    *("list_files", "read_file", "search_files", "text_statistics"),
)
Problem = tuple[int, str]


def validate(flow: Flow, origin: str) -> Flow:
    if problems := problems_of(flow):
        raise refusal(origin, problems)
    return flow


def problems_of(flow: Flow) -> set[Problem]:
    astray = set(_unknown_targets(flow))
    return {*(astray or (*_unreached(flow), *_inputs(flow))), *_names(flow), *_deliverable(flow), *local_problems(flow)}


def local_problems(flow: Flow) -> set[Problem]:
    """Those that are faults whatever else is missing from the graph."""
    return {*_loops(flow), *_steps(flow), *_conditions(flow)}


def refusal(origin: str, problems: Iterable[Problem]) -> BadInput:
    return BadInput("\n".join(f"{origin}:{line}: {' '.join(message.split())}" for line, message in sorted(problems)))


def is_passable(step: Step) -> bool:
    """Whether a run may go past it with no result."""
    return bool(step.skip_when) or step.advisory or not step.enabled


def _unknown_targets(flow: Flow) -> Iterator[Problem]:
    names = [*(step.name for step in flow.steps), *ENDS]
    for edge in flow.edges:
        if edge.target not in names:
            yield edge.line, f"There is no step '{edge.target}'. {suggestion(edge.target, names)}"


def _unreached(flow: Flow) -> Iterator[Problem]:
    reached = {*flow.starts, *reachable(flow.edges, flow.starts)}
    for step in flow.steps:
        if step.name not in reached:
            yield step.line, f"Nothing leads to '{step.name}'. Add a way to it, or remove it."


def _loops(flow: Flow) -> Iterator[Problem]:
    # A step that is passed over goes on whatever the limits of its forward edges.
    passable = {step.name for step in flow.steps if is_passable(step)}
    unbounded = [edge for edge in flow.edges if edge.limit is None or (edge.source in passable and not edge.backward)]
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


def _deliverable(flow: Flow) -> Iterator[Problem]:
    written = _written(flow)
    if not set(flow.deliverable.names) & set(written):
        name = flow.deliverable.names[0]
        yield 1, f"No step writes the deliverable '{name}'. {suggestion(name, written)}"


def _steps(flow: Flow) -> Iterator[Problem]:
    for step in flow.steps:
        kind = KINDS[step.kind]
        if kind.needs_output and not step.writes:
            yield step.line, f"Step '{step.name}' must name the artifact that it writes."
        if (kind.needs_input or step.reviews) and (not step.reads or step.reads[0].optional):
            yield step.line, f"Step '{step.name}' must name the artifact that it reads."
        for tool in set(step.tools) - set(TOOLS):
            yield step.line, f"There is no tool '{tool}'. {suggestion(tool, TOOLS)}"
        if step.writes and NAME.fullmatch(step.name) and (problem := artifact_problem(step.writes)):
            yield step.line, problem


def _names(flow: Flow) -> Iterator[Problem]:
    names = [step.name for step in flow.steps]
    for step in flow.steps:
        if step.name in (*ENDS, EPILOGUE, "retry") or names.count(step.name) > 1:
            yield step.line, f"'{step.name}' has a meaning already. Give the step another name."
        if not NAME.fullmatch(step.name):
            yield step.line, f"'{step.name}' cannot name a step. Use up to 60 letters, digits and hyphens."
        if any(other.writes.startswith(f"{step.writes}/") for other in flow.steps if step.writes):
            yield step.line, f"'{step.writes}' is both a file and a folder. Choose another name."
    problems = (*map(artifact_problem, _brought(flow)), *map(trigger_problem, flow.triggers))
    yield from ((1, problem) for problem in problems if problem)


def _brought(flow: Flow) -> list[str]:
    return [flow.own_draft.name] if flow.own_draft else []


def _written(flow: Flow) -> list[str]:
    return [*(step.writes for step in flow.steps if step.writes), *_brought(flow)]


def _inputs(flow: Flow) -> Iterator[Problem]:
    written = _written(flow)
    return (problem for step in flow.steps for problem in _inputs_of(flow, step, written))


def _inputs_of(flow: Flow, step: Step, written: list[str]) -> Iterator[Problem]:
    before = reachable(flow.edges, [step.name], upstream=True)
    earlier = {other.writes for other in flow.steps if other.name in before}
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
    names = {step.name for step in flow.steps}
    for edge in flow.edges:  # One from a misspelt step can still test what another step measures.
        tested = [each for each in edge.when if edge.source not in names and each.fact in shared]
        yield from ((edge.line, problem) for each in tested if (problem := _condition_problem(each, shared)))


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
    if isinstance(condition.value, str) and value[:1] != "$" and condition.operator not in ("==", "!="):
        return f"'{condition.operator}' compares numbers, and '{value}' is a word. Use == or !=."
    if choices and condition.operator in ("==", "!=") and value[:1] != "$" and condition.value not in choices:
        return f"'{condition.fact}' is never '{value}'. {suggestion(value, map(str, choices))}"
    return ""
