"""Where the parts of a flow's picture go.

Steps stand in one column, so that every name has room in a narrow space. Those that start and end together share a
frame. An edge to the next frame goes straight down, and any other runs along a lane on the right.
"""

from dataclasses import dataclass, field

from pipeline.flows.flow import DONE, REJECTED, Edge, Flow
from pipeline.flows.graph import in_order

STEP_HEIGHT = 44
END_HEIGHT = 26
PORT = 17  # Between the lines that meet one step's side.
GAP = 24
LABEL = 13  # A line of text beside a straight arrow.
FRAME = 7
CAPTION = 15


@dataclass
class Box:
    top: int
    height: int
    framed: bool = False

    @property
    def bottom(self) -> int:
        return self.top + self.height


@dataclass
class Layout:
    boxes: dict[str, Box] = field(default_factory=dict)
    frames: list[Box] = field(default_factory=list)
    arrows: list[tuple[int, int, list[Edge]]] = field(default_factory=list)  # From, to, and what it stands for.
    exits: dict[Edge, int] = field(default_factory=dict)  # The height at which a side edge leaves its step.
    entries: dict[str, int] = field(default_factory=dict)  # And at which side edges reach a step.
    lanes: dict[Edge, int] = field(default_factory=dict)
    height: int = 0


def lay_out(flow: Flow) -> Layout:
    edges = [*flow.edges, *(Edge(source=step.name, target=DONE) for step in flow.steps if _ends(flow, step.name))]
    groups = _groups(flow, edges)
    row = {name: index for index, group in enumerate(groups) for name in group}
    side = [edge for edge in edges if edge.on_failure or row.get(edge.target) != row[edge.source] + 1]
    layout, top = Layout(), 2
    for index, group in enumerate(groups):
        straight = [edge for edge in edges if edge.target == group[0] and edge not in side]
        if index:
            straight = [edge for edge in straight if edge.source == groups[index - 1][0]]
            top += GAP + LABEL * max(0, sum(bool(edge.when or edge.limit) for edge in straight) - 1)
        if straight:
            layout.arrows.append((layout.height, top, straight))
        layout.height = top = _place(layout, group, top, side)
    _assign_lanes(layout, [edge for edge in side if needs_lane(edge)])
    return layout


def needs_lane(edge: Edge) -> bool:
    return edge.target not in (edge.source, REJECTED)


def _ends(flow: Flow, name: str) -> bool:
    return all(edge.on_failure for edge in flow.edges_from(name))


def _groups(flow: Flow, edges: list[Edge]) -> list[list[str]]:
    """Steps in order. Those with the same ways in and out are one group."""
    forward = [edge for edge in edges if not edge.backward and edge.target != REJECTED]
    groups: dict[object, list[str]] = {}
    for name in in_order((step.name for step in flow.steps), edges):
        ways_in = frozenset((edge.source, edge.when, edge.on_failure) for edge in forward if edge.target == name)
        ways_out = frozenset(
            (edge.target, edge.when) for edge in forward if edge.source == name and not edge.on_failure
        )
        groups.setdefault((name in flow.starts, ways_in, ways_out), []).append(name)
    return [*groups.values(), [DONE]]


def _place(layout: Layout, group: list[str], top: int, side: list[Edge]) -> int:
    """Stacks a group's steps from `top`, and gives its bottom."""
    framed = len(group) > 1
    at = top + (FRAME + CAPTION) * framed
    for name in group:
        leaving = sorted((edge for edge in side if edge.source == name), key=lambda edge: _port_order(edge, layout))
        is_entered = any(edge.target == name and needs_lane(edge) for edge in side)
        ports = len(leaving) + is_entered
        height = END_HEIGHT if name == DONE else max(STEP_HEIGHT, PORT * ports + 10)
        layout.boxes[name] = Box(at, height, framed)
        first = at + (height - PORT * (ports - 1)) // 2
        layout.entries[name] = first
        layout.exits |= {edge: first + PORT * place for place, edge in enumerate(leaving, start=is_entered)}
        at += height + FRAME * framed
    if framed:
        layout.frames.append(Box(top, at - top))
    return at


def _port_order(edge: Edge, layout: Layout) -> tuple[bool, int]:
    """Loops from the shortest, so that they nest; then edges onward. Those with no lane have their label lower."""
    target = layout.boxes.get(edge.target)
    return not needs_lane(edge), -target.top if target else 0


def _assign_lanes(layout: Layout, edges: list[Edge]) -> None:
    """Edges that run the same way to one step share a lane. Short ones lie innermost, which saves crossings."""
    bundles: dict[tuple[str, bool], list[Edge]] = {}
    for edge in edges:
        bundles.setdefault((edge.target, edge.backward), []).append(edge)
    spans = {}
    for key, bundle in bundles.items():
        heights = [layout.entries[key[0]], *(layout.exits[edge] for edge in bundle)]
        spans[key] = (min(heights), max(heights))
    used: list[tuple[int, int, int]] = []
    for key, (top, bottom) in sorted(spans.items(), key=lambda item: item[1][1] - item[1][0]):
        busy = {lane for lane, start, end in used if start <= bottom and top <= end}
        lane = min(set(range(len(busy) + 1)) - busy)
        used.append((lane, top, bottom))
        layout.lanes |= dict.fromkeys(bundles[key], lane)
