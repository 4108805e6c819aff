"""The `flow` block as edges between steps. Actions do no work, so the edges are joined up around them."""

import re
from collections.abc import Collection, Iterator
from itertools import product
from math import inf

from pipeline.flows.flow import DONE, ENDS, Edge
from pipeline.flows.topology.outputs import condition_of
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Arrow, Entry
from pipeline.flows.topology.unsupported import REFUSED_ON_EDGE
from pipeline.flows.validation import MAX_EDGES
from pipeline.wording import suggestion

START = ""  # Its edges lead to the first steps.


def written_edges(topology: Entry, steps: Collection[str], actions: Collection[str], report: Report) -> list[Edge]:
    """With edges from `START`, and to `DONE` from whatever leads nowhere."""
    edges = [edge for arrow in topology["flow"].arrows for edge in _edge(arrow, topology, [*steps, *actions], report)]
    if not topology["flow"].arrows:
        report.refuse(topology["flow"].line, "The flow is empty. Add 'flow { intake -> writer -> done }'.")
    if not edges:
        report.is_shapeless = True
        return []
    sources = {edge.source for edge in edges}
    last = {edge.target: edge.line for edge in edges if edge.target not in {*sources, *ENDS}}
    return [
        *(Edge(source=START, target=name, line=edges[0].line) for name in _first(edges, actions, report)),
        *edges,
        *(Edge(source=name, target=DONE, line=line) for name, line in last.items()),
    ]


def _edge(arrow: Arrow, topology: Entry, names: list[str], report: Report) -> Iterator[Edge]:
    if arrow.on_error:
        report.refuse(arrow.line, "Pensieve cannot run an error edge. Give the agent 'retry' or 'on-fail: continue'.")
        return
    for name in {arrow.source, arrow.target} - {*names, *ENDS}:
        mend = f"{suggestion(name, names)} A start or an end goes in the orchestrator's 'handles'."
        report.refuse(arrow.line, f"Nothing is called '{name}'. {mend}", spoils_shape=True)
    if arrow.source in ENDS:
        report.refuse(arrow.line, f"'{arrow.source}' is an end, so nothing follows it. Remove this.", spoils_shape=True)
    given = _attributes(arrow, report)
    when = [condition_of(each.text, arrow.line, topology, report) for each in given.every("when")]
    limit = report.count(given["max"], default=1, most=100) if "max" in given else None
    if all(when):  # Without its condition, it would seem to fire always.
        conditions = tuple(filter(None, when))
        yield Edge(source=arrow.source, target=arrow.target, when=conditions, limit=limit, line=arrow.line)


def _attributes(arrow: Arrow, report: Report) -> Entry:
    given = Entry("edge", arrow.line)
    for attribute in arrow.attributes:
        key, *rest = re.split(r"[\s:]+", attribute, maxsplit=1)
        given.entries.append(Entry(key.lower(), arrow.line, rest or ["blank"]))
    report.sift(given, ["when", "max"], refused=REFUSED_ON_EDGE, repeatable=["when"], strict=True)
    return given


def _first(edges: list[Edge], actions: Collection[str], report: Report) -> list[str]:
    """What nothing leads to, or nothing but a loop. Where an action is among them, a stray agent is not a start."""
    targets = {edge.target for edge in edges}
    opening = edges[0].source
    is_only_looped_to = all(edge.limit is not None for edge in edges if edge.target == opening)
    roots = [opening] * is_only_looped_to + [edge.source for edge in edges if edge.source not in targets]
    entries = list(dict.fromkeys(name for name in roots if name in actions))
    if len(entries) > 1:
        report.notice(edges[0].line, f"Every run starts at all of {', '.join(entries)}, side by side.")
    return entries or list(dict.fromkeys(roots)) or [opening]


def without_actions(edges: list[Edge], actions: Collection[str], report: Report) -> list[Edge]:
    for action in actions:
        ways_in = [edge for edge in edges if edge.target == action]
        ways_out = [edge for edge in edges if edge.source == action]
        if problem := _action_problem(action, ways_in, ways_out, len(edges)):
            report.refuse(ways_out[0].line, problem, spoils_shape=True)
            return []
        edges = [edge for edge in edges if action not in (edge.source, edge.target)]
        edges += [_joined(first, second) for first, second in product(ways_in, ways_out)]
    return sorted(_distinct(edges), key=lambda edge: edge.line)


def _action_problem(action: str, ways_in: list[Edge], ways_out: list[Edge], count: int) -> str:
    if any(edge.target == action for edge in ways_out):
        return f"The loop through '{action}' holds no agent, so it would do nothing. Remove it."
    if len(ways_in) > 1 and any(edge.limit is not None for edge in ways_out):
        return f"Several edges lead to '{action}', which cannot count them as one. Put the max on those edges."
    if count + len(ways_in) * len(ways_out) > 2 * MAX_EDGES:
        return f"Too many ways lead through '{action}'. Simplify the flow."
    return ""


def _joined(first: Edge, second: Edge) -> Edge:
    limit = min((edge.limit for edge in (first, second) if edge.limit is not None), default=None)
    line = second.line if second.when or first.source == START else first.line
    return first.model_copy(
        update={"target": second.target, "when": first.when + second.when, "limit": limit, "line": line}
    )


def _distinct(edges: list[Edge]) -> list[Edge]:
    """Edges that are alike fire together, so the one with the most turns speaks for them."""
    alike: dict[str, list[Edge]] = {}
    for edge in edges:
        alike.setdefault(edge.key, []).append(edge)
    return [max(each, key=lambda edge: inf if edge.limit is None else edge.limit) for each in alike.values()]


def starts_among(edges: list[Edge], report: Report) -> tuple[str, ...]:
    opening = [edge for edge in edges if edge.source == START]
    for edge in opening:
        if edge.when:
            mend = "Let a first agent give an output, and branch on that."
            report.refuse(edge.line, f"The orchestrator makes no model call, so it cannot choose a start. {mend}")
    return tuple(dict.fromkeys(edge.target for edge in opening if edge.target not in ENDS))
