"""A flow as inline SVG. It has no style or script of its own: `desk/flow.css` colours it by class."""

from collections.abc import Iterator, Mapping
from html import escape
from unicodedata import east_asian_width

from pipeline.flows.describing import edge_label, edge_sentence, gate_words, title_of, who
from pipeline.flows.flow import DONE, REJECTED, Edge, Flow, Step
from pipeline.flows.layout import FRAME, LABEL, Box, Layout, lay_out

LEFT, RIGHT = 2, 190
MIDDLE = (LEFT + RIGHT) // 2
FIRST_LANE, LANE = 300, 8
WIDTH = 320
# A shape for each state, around the origin, so that colour is not the only sign.
MARKS = {
    "done": "M-3.5 0l2.5 2.8l4.5-5.6",
    "running": "M0-4a4 4 0 1 1-4 4",
    "waiting": "M-2-3v6M2-3v6",
    "failed": "M0-4v4.5M0 3.5v.1",
    "cancelled": "M-3-3l6 6M3-3l-6 6",
    "skipped": "M-3.5 0h7",
    "queued": "M0 0v.1",
}
PERSON = "M0-5.5a2.5 2.5 0 1 0 .01 0M-4.5 5.5a4.5 4 0 0 1 9 0z"
DIAMOND = "M0-5l5 5l-5 5l-5-5z"


def svg(
    flow: Flow, states: Mapping[str, str] = {}, taken: Mapping[str, int] = {}, *, links: Mapping[str, str] = {}
) -> str:
    """`states` gives steps, and `done`, a stage's status; `taken` counts by `Edge.key`; `links` are by step."""
    layout = lay_out(flow)
    width = max(WIDTH, FIRST_LANE + LANE * (max(layout.lanes.values(), default=0) + 1))
    if not layout.exits:
        width = RIGHT + (70 if any(edge.when for edge in flow.edges) else LEFT)
    parts = [
        *map(_frame, layout.frames),
        *(_arrow(top, bottom, edges, taken) for top, bottom, edges in layout.arrows),
        *(_side_edge(edge, layout, taken) for edge in sorted(layout.exits, key=lambda edge: edge.key in taken)),
        *(
            _step(flow, flow.step(name), box, states.get(name, ""), links.get(name, ""))
            for name, box in layout.boxes.items()
            if name != DONE
        ),
        _end(layout.boxes[DONE], states.get(DONE, "")),
    ]
    height = layout.height + 2
    size = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
    return _tag("svg", "flow-picture", *parts, role="group", aria_label=f"The {flow.name} flow", **size)


def _tag(name: str, classes: str, *children: str, **attributes: object) -> str:
    given = {"class": classes.strip(), **attributes}
    written = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in given.items() if value != "")
    return f"<{name}{written}>{''.join(children)}</{name}>"


def _part(classes: str, meaning: str, *children: str) -> str:
    return _tag("g", classes, _tag("title", "", escape(meaning)), *children, role="img", aria_label=meaning)


def _text(classes: str, words: str, x: int, y: int) -> str:
    return _tag("text", classes, escape(words), x=x, y=y)


def _cut(words: str, room: int) -> str:
    """To about `room` narrow letters."""
    for index, letter in enumerate(words):
        room -= 2 if east_asian_width(letter) in "WF" else 1
        if room < 0:
            return f"{words[: max(index - 1, 0)]}…"
    return words


def _glyph(classes: str, shape: str, x: int, y: int) -> str:
    return _tag("g", "", _tag("path", classes, d=shape), transform=f"translate({x} {y})")


def _frame(box: Box) -> str:
    outline = _tag("rect", "", x=LEFT, y=box.top, width=RIGHT - LEFT, height=box.height, rx=12)
    return _part("flow-frame", "Side by side", outline, _text("", "side by side", LEFT + 12, box.top + 15))


def _end(box: Box, state: str) -> str:
    pill = _tag("rect", "flow-box", x=MIDDLE - 34, y=box.top, width=68, height=box.height, rx=13)
    return _part(f"flow-end {_state_class(state)}", "The end", pill, _text("", "Done", MIDDLE, box.top + 17))


def _state_class(state: str) -> str:
    return f"is-{state}" if state in MARKS else ""


def _step(flow: Flow, step: Step, box: Box, state: str, link: str) -> str:
    left, right, middle = LEFT + FRAME * box.framed, RIGHT - FRAME * box.framed, box.top + box.height // 2
    badges = [shape for shape, shown in ((DIAMOND, step.gate), (PERSON, step.approval)) if shown]
    drawn = _part(
        f"flow-step {_state_class(state)}{' is-human' * (step.kind == 'human')}{' is-off' * (not step.enabled)}",
        ". ".join(_facts(flow, step, state)),
        _tag("rect", "flow-box", x=left, y=box.top, width=right - left, height=box.height, rx=9),
        _tag("circle", "flow-dot", cx=left + 18, cy=middle, r=8),
        _glyph("flow-mark", MARKS[state], left + 18, middle) if state in MARKS else "",
        _text("flow-name", _cut(title_of(step.name), (right - left - 40) // 7), left + 34, middle - 3),
        _text("flow-note", _cut(who(step), (right - left - 44 - 15 * len(badges)) * 2 // 11), left + 34, middle + 12),
        *(_glyph("flow-badge", shape, right - 14 - 15 * index, middle + 8) for index, shape in enumerate(badges)),
    )
    return _tag("a", "", drawn, href=link) if link else drawn


def _facts(flow: Flow, step: Step, state: str) -> Iterator[str]:
    yield f"{title_of(step.name)}: {who(step)}"
    if state:
        yield state.capitalize()
    if step.approval and step.kind != "human":
        yield "An editor must approve first"
    if step.gate:
        yield f"Gate: {gate_words(flow, step)}"


def _label(edge: Edge, taken: Mapping[str, int], room: int) -> str:
    count = "" if edge.limit is None else f" {taken.get(edge.key, 0)}/{edge.limit}"
    return f"{_cut(edge_label(edge), room - len(count))}{count}".strip()


def _edge_class(edge: Edge, taken: Mapping[str, int]) -> str:
    used = taken.get(edge.key, 0)
    is_spent = edge.limit is not None and used >= max(edge.limit, 1)
    return f"flow-edge{' is-loop' * edge.backward}{' is-taken' * bool(used)}{' is-spent' * is_spent}"


def _arrow(top: int, bottom: int, edges: list[Edge], taken: Mapping[str, int]) -> str:
    labels = filter(None, (_label(edge, taken, 26) for edge in edges))
    return _part(
        "flow-edge",
        " ".join(edge_sentence(edge, taken) for edge in edges),
        _tag("path", "flow-line", d=f"M{MIDDLE} {top}V{bottom - 5}"),
        _glyph("flow-head", "M0 0l-3.5-6h7z", MIDDLE, bottom - 1),
        *(_text("", label, MIDDLE + 9, top + 15 + LABEL * index) for index, label in enumerate(labels)),
    )


def _side_edge(edge: Edge, layout: Layout, taken: Mapping[str, int]) -> str:
    start, y = _side_of(layout, edge.source), layout.exits[edge]
    if edge.target == REJECTED:
        shapes = [_tag("path", "flow-line", d=f"M{start} {y}H{RIGHT + 11}m3-3l6 6m0-6l-6 6")]
    elif edge.target == edge.source:
        shapes = [_tag("path", "flow-line", d=f"M{start} {y + 5}H{RIGHT + 14}a5 5 0 0 0 0-10H{start + 5}")]
        shapes.append(_head(start, y - 5))
    else:
        lane, end, to = (
            FIRST_LANE + LANE * layout.lanes[edge],
            _side_of(layout, edge.target),
            layout.entries[edge.target],
        )
        turn = 7 if to > y else -7
        line = f"M{start} {y}H{lane - 7}q7 0 7 {turn}V{to - turn}q0 {turn}-7 {turn}H{end + 5}"
        shapes = [_tag("path", "flow-line", d=line), _head(end, to)]
    x, y, room = (RIGHT + 8, y - 4, 18) if edge in layout.lanes else (RIGHT + 24, y + 4, 15)
    label = _text("", _label(edge, taken, room), x, y)
    return _part(_edge_class(edge, taken), edge_sentence(edge, taken), *shapes, label)


def _side_of(layout: Layout, name: str) -> int:
    return MIDDLE + 34 if name == DONE else RIGHT - FRAME * layout.boxes[name].framed


def _head(x: int, y: int) -> str:
    return _glyph("flow-head", "M0 0l6-3.5v7z", x + 1, y)
