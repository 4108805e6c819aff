"""Seeded, so that a failure can be repeated."""

import random
import re
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

from pipeline.errors import BadInput
from pipeline.flows.catalog import compile_files
from pipeline.flows.flow import ENDS, Flow
from pipeline.flows.layout import lay_out
from pipeline.flows.picture import svg
from pipeline.flows.routing import Halt, edges_onward, edges_to_follow, is_ready
from tests.support.topologies import EXAMPLES, topology

PIECES = [*'{}[]":|,#\n$.<>\\²é字', "->", "-x->", "when", "max", "prompt {", "agent", "done", "intake", "9" * 30, ""]


def flow_or_none(text):
    """Any refusal must give a line of the file."""
    try:
        return compile_files({"flow.at": text})
    except BadInput as error:
        for problem in str(error).split("\n"):
            assert 1 <= int(re.match(r"flow\.at:(\d+): \S", problem)[1]) <= text.count("\n") + 1, text
        return None


def damaged(text, draw):
    pieces = re.findall(r"[\w-]+|\s+|.", re.sub(r"prompt \{\n.*?\n    \}", "prompt { Work. }", text, flags=re.S))
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(pieces))
        pieces[at : at + draw.choice([0, 1, 1, 8])] = [draw.choice(draw.choice([PIECES, pieces]))]
    return "".join(pieces)


def test_the_parser_never_crashes(seeds=range(600)):
    texts = [path.read_text() for path in sorted(EXAMPLES.glob("*.at"))]

    flows = [flow_or_none(damaged(texts[seed % len(texts)], random.Random(seed))) for seed in seeds]

    assert 50 < flows.count(None) < len(flows) - 50


def random_topology(draw):
    agents = "abcde"[: draw.randint(2, 5)]
    nodes = [*agents, *draw.sample(["person", "route"], draw.randint(0, 2))]
    draw.shuffle(nodes)
    ways = [*pairwise(["intake", *nodes]), *((draw.choice(nodes), draw.choice([*nodes, "done"])) for _ in range(3))]

    def edge(source, target):
        when = f"when {source if source in agents else 'a'}.v == {draw.choice('xy')}"
        attributes = [when] * (source != "intake" and draw.random() < 0.8) + ["max 2"] * (draw.random() < 0.6)
        return f"{source} -> {target} [{', '.join(attributes)}]"

    checks = draw.choice(["checks: [citations] on-fail: bounce-back", 'run: "x.sh"'])
    rest = "human person {}" * ("person" in nodes) + " action route {}" * ("route" in nodes)
    rest += f" gates {{ gate g {{ after: {draw.choice(agents)} {checks} }} }}" * (draw.random() < 0.3)
    extras = ["", "", "skip: true", "on-fail: continue", "skip: a.v == x"]
    fields = {name: f"outputs: {{ v: x | y }} {draw.choice(extras)}" for name in agents}
    return topology("; ".join(edge(*way) for way in ways), rest, **fields)


def run_to_its_end(flow, draw):
    """As the engine does, with any result from each step. Where a run would wait for an editor, that branch ends."""
    taken, due, facts = Counter(), list(flow.starts), {}
    habit = draw.choice(["x", "y", "xy"])
    for _ in range(2000):
        if not due:
            return True
        step = flow.step(draw.choice([name for name in due if is_ready(flow, name, due)]))
        due.remove(step.name)
        edges = flow.edges_from(step.name)
        if step.is_skipped(facts) or (step.advisory and habit != "xy"):
            route = edges_onward(edges, facts)
        else:
            facts[f"{step.name}.v"] = draw.choice(habit)
            route = edges_to_follow(edges, facts, taken, passed=not step.gate or draw.random() < 0.5)
        if not isinstance(route, Halt):
            taken.update(edge.key for edge in route)
            due = list(dict.fromkeys([*due, *(edge.target for edge in route if edge.target not in ENDS)]))
    return False


def test_every_flow_that_validates_ends_and_can_be_drawn(seeds=range(600)):
    looping = 0
    for seed in seeds:
        draw = random.Random(seed)
        if flow := flow_or_none(text := random_topology(draw)):
            looping += any(edge.backward for edge in flow.edges)
            assert all(run_to_its_end(flow, draw) for _ in range(8)), text
            assert Flow.model_validate_json(flow.model_dump_json()) == flow
            boxes = list(lay_out(flow).boxes.values())
            assert len(boxes) == len(flow.steps) + 1 and all(a.bottom < b.top for a, b in pairwise(boxes)), text
            ElementTree.fromstring(svg(flow))

    assert looping > 50
