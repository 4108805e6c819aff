"""Where a run goes next. Values in, a value out."""

from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum

from pipeline.flows.conditions import Facts
from pipeline.flows.flow import REJECTED, Edge, Flow, Step
from pipeline.flows.graph import reachable
from pipeline.flows.needs import need


class Halt(StrEnum):
    """Why a run stopped short of its end."""

    RETRY_LIMIT = "retry_limit"
    LOOP_LIMIT = "loop_limit"
    GATE_FAILED = "gate_failed"
    NO_ROUTE = "no_route"
    NO_SOURCES = "no_sources"
    APPROVAL = "approval"
    SCHEDULED = "scheduled"
    BUDGET = "budget"
    MODEL_ERROR = "model_error"
    ERROR = "error"
    CRASHES = "crashes"


def gate_shortfalls(step: Step, facts: Facts) -> list[str]:
    return [need(condition, facts) for condition in step.gate if not condition.holds(facts)]


def edges_to_follow(edges: Sequence[Edge], facts: Facts, taken: Counter[str], *, passed: bool) -> list[Edge] | Halt:
    """Every edge that applies and has turns left, or why there is none."""
    candidates = [edge for edge in edges if edge.on_failure != passed]
    applicable = [edge for edge in candidates if edge.applies_to(facts)]
    open_edges = [edge for edge in applicable if edge.limit is None or taken[edge.key] < edge.limit]
    if open_edges or (passed and not candidates):
        return open_edges
    if not applicable:
        return Halt.NO_ROUTE if passed else Halt.GATE_FAILED
    return Halt.RETRY_LIMIT if all(edge.target == edge.source for edge in applicable) else Halt.LOOP_LIMIT


def edges_onward(edges: Sequence[Edge], facts: Facts) -> list[Edge]:
    """The way on from a step that a person approved or that was skipped: forwards, and never to a rejection."""
    onward = [edge for edge in edges if not (edge.on_failure or edge.backward or edge.target == REJECTED)]
    if applicable := [edge for edge in onward if edge.applies_to(facts)]:
        return applicable
    return [edge for edge in onward if edge.when == onward[0].when]


def edges_back(edges: Sequence[Edge], facts: Facts) -> list[Edge]:
    """The loop that a send-back goes round once more, spent or not."""
    backward = [edge for edge in edges if edge.backward]
    return [edge for edge in backward if edge.applies_to(facts)] or backward[:1]


def is_ready(flow: Flow, step: str, unfinished: Collection[str]) -> bool:
    """A join waits for every branch that can still reach it."""
    return step not in reachable(flow.forward_edges, unfinished)
