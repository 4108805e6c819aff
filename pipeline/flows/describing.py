"""A flow's parts in an editor's words, for its picture, its page and the command line."""

from collections.abc import Iterator, Mapping

from pipeline.flows.conditions import Condition
from pipeline.flows.flow import DONE, REJECTED, Edge, Flow, Step

SIGNS = {"==": "is", "!=": "is not", ">=": "≥", "<=": "≤", ">": ">", "<": "<"}


def title_of(name: str) -> str:
    words = _spaced(name).strip()
    return words[:1].upper() + words[1:]


def who(step: Step) -> str:
    if not step.enabled:
        return "switched off"
    if step.kind == "human":
        return "an editor approves"
    if step.agent in ("", step.name):
        return "citation audit" if step.kind == "audit" else f"{step.model} model"
    return step.agent


def outline(flow: Flow) -> Iterator[str]:
    yield f"{flow.name}: {flow.description}".removesuffix(": ")
    yield from (f"{label}: {value}" for label, value in flow_facts(flow).items())
    for step in flow.steps:
        yield f"\n{step.name} ({who(step)})"
        for label, value in step_facts(flow, step).items():
            yield from (f"  {label}: {line}" for line in value.splitlines())
    if flow.notices:
        yield from ("", *flow.notices)


def flow_facts(flow: Flow) -> dict[str, str]:
    facts = {
        "Delivers": ", else ".join(flow.deliverable.names),
        "Trigger": ", ".join(flow.triggers),
        "Budget": "" if flow.budget_usd is None else f"${flow.budget_usd:,.2f} a run",
        "Presets": ", ".join(flow.presets),
        "Settings": ", ".join(f"{name}={value}" for name, value in flow.values.items()),
    }
    return {label: value for label, value in facts.items() if value}


def step_facts(flow: Flow, step: Step) -> dict[str, str]:
    facts = {
        "Reads": ", ".join(" or ".join(wanted.names) for wanted in step.reads),
        "Writes": step.writes,
        "Tools": ", ".join(step.tools),
        "Skipped when": condition_words(step.skip_when) if step.skip_when else "",
        "Gate": gate_words(flow, step),
        "Then": "\n".join(f"It {_movement(edge)}." for edge in flow.edges_from(step.name)),
    }
    return {label: value for label, value in facts.items() if value}


def gate_words(flow: Flow, step: Step) -> str:
    values = flow.parameter_facts
    filled = (each.model_copy(update={"value": values.get(str(each.value), each.value)}) for each in step.gate)
    return ", ".join(map(condition_words, filled))


def condition_words(condition: Condition) -> str:
    value = str(condition.value).lower() if isinstance(condition.value, bool) else condition.value
    return f"{condition.fact} {SIGNS[condition.operator]} {value}"


def edge_label(edge: Edge) -> str:
    """A word or two."""
    if edge.target == edge.source and edge.on_failure:
        return "retry"
    return ", ".join(map(_briefly, edge.when)) or ("fails" if edge.on_failure else "again" if edge.backward else "")


def edge_sentence(edge: Edge, taken: Mapping[str, int] = {}) -> str:
    used = f" ({taken[edge.key]} used)" if taken.get(edge.key) else ""
    return f"{edge.source} {_movement(edge)}{used}."


def _movement(edge: Edge) -> str:
    causes = ["its gate fails"] * edge.on_failure + [condition_words(condition) for condition in edge.when]
    moves = {DONE: "ends the flow", REJECTED: "rejects the run", edge.source: "runs again"}
    move = moves.get(edge.target, f"{'sends the work back' if edge.backward else 'leads'} to {edge.target}")
    when = f" when {' and '.join(causes)}" if causes else ""
    limit = "" if edge.limit is None else f", at most {'once' if edge.limit == 1 else f'{edge.limit} times'}"
    return f"{move}{when}{limit}"


def _briefly(condition: Condition) -> str:
    fact = _spaced(condition.fact.rpartition(".")[2])
    if condition.operator not in ("==", "!=") or type(condition.value) in (int, float):
        return f"{fact} {SIGNS[condition.operator].replace('is not', '≠').replace('is', '=')} {condition.value}"
    is_denied = (condition.operator == "!=") != (condition.value is False)
    if fact.startswith("has ") and isinstance(condition.value, bool):
        return fact.replace("has", "no", is_denied)
    return "not " * is_denied + (fact if isinstance(condition.value, bool) else str(condition.value))


def _spaced(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")
