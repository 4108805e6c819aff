"""Questions about the shape of a flow."""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter

from pipeline.flows.flow import ENDS, Edge


def reachable(edges: Iterable[Edge], origins: Iterable[str], *, upstream: bool = False) -> set[str]:
    """Every step that is one or more edges away."""
    targets: dict[str, list[str]] = {}
    for edge in edges:
        here, there = (edge.target, edge.source) if upstream else (edge.source, edge.target)
        targets.setdefault(here, []).append(there)
    found: set[str] = set()
    frontier = list(origins)
    while frontier:
        new = set(targets.get(frontier.pop(), ())) - found
        found |= new
        frontier += new
    return found


def mark_backward(edges: Sequence[Edge], starts: Sequence[str]) -> tuple[Edge, ...]:
    """Marks one edge of each cycle as its way back: the one that reads most like it. The others form no cycle."""
    sources = {edge.source for edge in edges if not edge.on_failure}
    ends = {*ENDS, *(edge.target for edge in edges if edge.target not in sources)}

    def leads(origins: Iterable[str], goals: set[str], *, avoiding: str) -> bool:
        around = (edge for edge in edges if edge.source != avoiding)
        return bool(goals & {*origins, *reachable(around, origins)})

    def likeness(edge: Edge) -> tuple[bool, bool, bool]:
        is_bounded = edge.limit is not None
        # As from a reviewer to a fixer, whose only way on is through the reviewer again.
        is_detour = is_bounded and not leads([edge.target], ends, avoiding=edge.source)
        is_return = not leads(starts, {edge.source}, avoiding=edge.target)
        return is_detour, is_return, is_bounded

    forward: dict[Edge, None] = {}
    for edge in sorted(edges, key=likeness):
        if edge.source not in {edge.target, *reachable(forward, [edge.target])}:
            forward[edge] = None
    return tuple(edge.model_copy(update={"backward": edge not in forward}) for edge in edges)


def in_order(names: Iterable[str], edges: Iterable[Edge]) -> list[str]:
    """Each step after all that lead forwards to it, and as late as it can be. Equals keep their order."""
    after: dict[str, list[str]] = {name: [] for name in names}
    wanted = list(after)
    for edge in edges:
        if not edge.backward:
            after.setdefault(edge.source, []).append(edge.target)
    to_go: dict[str, int] = {}
    for name in TopologicalSorter(after).static_order():
        to_go[name] = max((to_go[target] + 1 for target in after.get(name, ())), default=0 if name in ENDS else 1)
    return sorted(wanted, key=lambda name: -to_go[name])
