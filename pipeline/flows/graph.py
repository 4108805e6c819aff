"""Questions about the shape of a flow."""

from collections.abc import Iterable, Sequence

from pipeline.flows.flow import Edge


def reachable(edges: Iterable[Edge], origins: Iterable[str]) -> set[str]:
    """Every step that is one or more edges away."""
    targets: dict[str, list[str]] = {}
    for edge in edges:
        targets.setdefault(edge.source, []).append(edge.target)
    found: set[str] = set()
    frontier = list(origins)
    while frontier:
        new = set(targets.get(frontier.pop(), ())) - found
        found |= new
        frontier += new
    return found


def mark_backward(edges: Sequence[Edge], starts: Sequence[str]) -> tuple[Edge, ...]:
    """An edge is backward when it returns to a step on the way to it. The others then form no cycle."""
    backward: set[Edge] = set()
    visited: set[str] = set()

    def walk(path: tuple[str, ...]) -> None:
        visited.add(path[-1])
        for edge in (edge for edge in edges if edge.source == path[-1]):
            if edge.target in path:
                backward.add(edge)
            elif edge.target not in visited:
                walk((*path, edge.target))

    for start in starts:
        walk((start,))
    return tuple(edge.model_copy(update={"backward": edge in backward}) for edge in edges)
