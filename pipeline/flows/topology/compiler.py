"""Compiles a `.at` file into a `Flow`. Each part of it is run, ignored with a notice, or refused with its line."""

from pipeline.flows.files import FlowFiles
from pipeline.flows.flow import ENDS, Edge, Flow, Input, Step
from pipeline.flows.graph import in_order, mark_backward
from pipeline.flows.names import NAME
from pipeline.flows.topology import unsupported
from pipeline.flows.topology.agents import Agents
from pipeline.flows.topology.gates import Gate, aimed_at, gate_of, human_step, through_gates
from pipeline.flows.topology.handovers import Handovers
from pipeline.flows.topology.parser import parse
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.settings import NODES, budget_of, parameters_of, sift_sections, triggers_of
from pipeline.flows.topology.tree import Entry
from pipeline.flows.topology.wiring import START, starts_among, without_actions, written_edges
from pipeline.flows.validation import MAX_STEPS, local_problems, problems_of, refusal


def compile_topology(text: str, origin: str, files: FlowFiles) -> Flow:
    report = Report()
    topology = _topology_in(parse(text, origin), report)
    flow = _flow(topology, files, report) if topology else None
    if not flow or report.refusals:
        problems = local_problems if report.is_shapeless else problems_of
        raise refusal(origin, report.refusals | (problems(flow) if flow else set()))
    _notice_missing_ways(flow, report)
    return flow.model_copy(update={"notices": report.notices(origin)})


def _topology_in(file: Entry, report: Report) -> Entry | None:
    report.sift(file, ["topology"], refused=unsupported.REFUSED_SECTIONS, strict=True)
    topology = file["topology"]
    if not NAME.fullmatch(topology.text):
        report.refuse(topology.line, "Start the file with a topology and its name, as in 'topology my-flow {'.")
        return None
    nodes = [*topology.every(*NODES, "group"), *topology["gates"].every("gate")]
    if len(nodes) > MAX_STEPS:
        report.refuse(nodes[MAX_STEPS].line, f"A flow may have {MAX_STEPS} steps. Split it.")
        return None
    _check_names(nodes, topology["orchestrator"]["handles"].values, report)
    return topology


def _check_names(nodes: list[Entry], handles: list[str], report: Report) -> None:
    seen = set()
    for node in nodes:
        if not NAME.fullmatch(node.text):
            problem = f"This {node.key} needs a name: one word of up to 60 letters, digits and hyphens."
        elif node.text in seen or (node.key != "action" and node.text in (*handles, *ENDS)):
            problem = f"The name '{node.text}' is taken. Give this {node.key} another."
        else:
            seen.add(node.text)
            continue
        report.refuse(node.line, problem, spoils_shape=True)


def _flow(topology: Entry, files: FlowFiles, report: Report) -> Flow:
    """As much of it as can be made, so that faults in its shape are reported with the rest."""
    sift_sections(topology, report)
    budget, triggers = budget_of(topology, report), triggers_of(topology, report)
    blocks, reader = _agents_in_use(topology, report), Agents(topology, files, report)
    agents = {name: reader.step(block) for name, block in blocks.items()}
    humans = [_human(block, report) for block in topology.every("human")]
    starts, edges, gates = _graph(topology, [*agents, *(human.name for human in humans)], report)
    if not agents:
        report.refuse(topology.line, "The topology has no agent. Add one.", spoils_shape=True)
    handovers = Handovers(blocks, agents, edges, starts, report)
    named = topology["extensions"]["pensieve"]["deliverable"]
    deliverable = Input(names=()) if report.is_shapeless else handovers.deliverable(named)
    checks, bounces = _checks(gates, handovers, deliverable, report)
    for name, block in blocks.items():
        audited = (wanted.names[0] for check in checks if check.gate for wanted in check.reads)
        reader.add_prompt(block, is_audited=agents[name].writes in audited)
    if not report.is_shapeless:
        handovers.notice_races()
        agents = {name: handovers.completed(agent) for name, agent in agents.items()}
    steps = [*agents.values(), *humans, *checks]
    return Flow(
        name=topology.text,
        description=topology["meta"]["description"].text,
        steps=_as_they_run(steps, edges),
        starts=starts,
        edges=mark_backward([*edges, *bounces], starts),
        deliverable=deliverable,
        parameters=parameters_of(topology, steps, edges, report),
        budget_usd=budget,
        triggers=triggers,
        files=files.texts,
    )


def _agents_in_use(topology: Entry, report: Report) -> dict[str, Entry]:
    in_flow = {name for arrow in topology["flow"].arrows for name in (arrow.source, arrow.target)}
    blocks = {}
    for agent in topology.every("agent"):
        if report.choice(agent["invocation"], ["auto", "manual"]) == "manual":
            fate = "runs in its place in the flow" if agent.text in in_flow else "is not in the flow, so it never runs"
            report.notice(agent["invocation"].line, f"An agent cannot be called by hand. '{agent.text}' {fate}.")
            if agent.text not in in_flow:
                continue
        blocks[agent.text] = agent
    return blocks


def _human(block: Entry, report: Report) -> Step:
    report.sift(block, ["description", "join"], unsupported.IGNORED_IN_HUMAN)
    report.choice(block["join"], ["all"])
    return human_step(block.text, block.line, block["description"].text)


def _graph(topology: Entry, steps: list[str], report: Report) -> tuple[tuple[str, ...], tuple[Edge, ...], list[Gate]]:
    declared = [block.text for block in topology.every("action", "group")]
    actions = [
        name for name in dict.fromkeys([*topology["orchestrator"]["handles"].values, *declared]) if name not in ENDS
    ]
    edges = list(mark_backward(written_edges(topology, steps, actions, report), [START]))
    for action in topology.every("action"):
        _check_action(action, edges, report)
    gates = [gate_of(block, [*steps, *actions, *ENDS], report) for block in topology["gates"].every("gate")]
    edges = without_actions(through_gates(edges, gates, report), actions, report)
    starts = starts_among(edges, report)
    return starts, mark_backward([edge for edge in edges if edge.source != START], starts), gates


def _check_action(action: Entry, edges: list[Edge], report: Report) -> None:
    no_commands = {"commands": "Pensieve runs no command. Remove it."}
    report.sift(action, ["kind", "description", "join"], unsupported.IGNORED_IN_ACTION, no_commands)
    report.choice(action["join"], ["all"])
    if action["kind"].text in ("external", "git"):
        mend = "Use 'kind: inline', and give the run its material as sources."
        report.refuse(action["kind"].line, f"Pensieve cannot run an action of kind {action['kind'].text}. {mend}")
    else:
        report.choice(action["kind"], ["inline", "decision", "report"])
    neighbours = {edge.source for edge in edges if edge.target == action.text}
    neighbours |= {edge.target for edge in edges if edge.source == action.text}
    if not neighbours & {START, *ENDS} and action.text not in ENDS:
        report.notice(action.line, f"Action '{action.text}' does no work. Make it an agent if it should.")


def _checks(
    gates: list[Gate], handovers: Handovers, deliverable: Input, report: Report
) -> tuple[list[Step], list[Edge]]:
    """An audit checks the text of the agent before it, or the deliverable if that agent only judges."""
    steps, bounces = [], []
    for gate, step in ((each, step) for each in gates for step in each.steps):
        if step.kind == "audit" and report.is_shapeless:
            step = step.model_copy(update={"reads": (Input(names=("",)),)})  # There is no telling which text.
        elif step.kind == "audit":
            is_writer = gate.after in handovers.agents and not handovers.is_judge(gate.after)
            texts = [handovers.agents[gate.after].writes] if is_writer else deliverable.names
            if not (
                writer := next(filter(None, (handovers.writer_of(text, before=step.name) for text in texts)), None)
            ):
                report.refuse(
                    gate.line, "No text is written before this gate. Put it after the writer.", spoils_shape=True
                )
                continue
            step, back = aimed_at(step, writer, gate)
            bounces += back
        steps.append(step)
    return steps, bounces


def _as_they_run(steps: list[Step], edges: tuple[Edge, ...]) -> tuple[Step, ...]:
    order = in_order([step.name for step in steps], edges)
    return tuple(sorted(steps, key=lambda step: order.index(step.name)))


def _notice_missing_ways(flow: Flow, report: Report) -> None:
    for step in flow.steps:
        ways = [edge for edge in flow.edges_from(step.name) if not edge.on_failure]
        for name, shape in (flow.output_schema(step) or {}).get("properties", {}).items():
            facts = (name, f"{step.name}.{name}")
            if ways and all(edge.when and all(each.fact in facts for each in edge.when) for edge in ways):
                for value in shape.get("enum", ()):
                    if not any(edge.applies_to(dict.fromkeys(facts, value)) for edge in ways):
                        report.notice(ways[0].line, f"No edge fits {facts[1]} == {value}, so an editor will be asked.")
