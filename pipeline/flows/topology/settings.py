"""What a topology says about the flow as a whole."""

import re
from collections.abc import Iterable

from pipeline.flows.flow import Edge, Parameter, Step
from pipeline.flows.kinds import KINDS
from pipeline.flows.topology import unsupported
from pipeline.flows.topology.agents import SHARED, own_extension
from pipeline.flows.topology.gates import PASS_RATE
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Entry
from pipeline.flows.triggers import trigger_problem

NODES = ("agent", "human", "action")
SECTIONS = ("meta", "orchestrator", "roles", "defaults", "flow", "gates", "triggers", "metering", "settings")


def sift_sections(topology: Entry, report: Report) -> None:
    sections = (*NODES, *SECTIONS, "extensions")
    report.sift(topology, sections, unsupported.IGNORED_SECTIONS, unsupported.REFUSED_SECTIONS, repeatable=NODES)
    report.sift(topology["meta"], ["version", "description", "domain", "durable"], unsupported.IGNORED_IN_META)
    report.sift(topology["orchestrator"], ["model", "handles", "outputs"], unsupported.IGNORED_IN_ORCHESTRATOR)
    report.sift(topology["defaults"], SHARED, unsupported.IGNORED_IN_AGENT)
    report.sift(topology["settings"], ["allow", "deny", "ask"], unsupported.IGNORED_IN_SETTINGS)
    report.sift(topology["metering"], ["track", "per", "budget"], unsupported.IGNORED_IN_METERING)
    report.sift(topology["gates"], ["gate"], repeatable=["gate"], strict=True)
    report.sift(topology["triggers"], ["command"], repeatable=["command"])
    own_extension(topology, ("budget", "deliverable"), report)
    for stray in topology.every("gate"):
        report.refuse(stray.line, "A gate belongs inside 'gates { }'. Move it there.")


def budget_of(topology: Entry, report: Report) -> float | None:
    amounts = []
    for budget in (*topology["extensions"]["pensieve"].every("budget"), *topology["metering"].every("budget")):
        if amount := re.fullmatch(r"\$?([0-9]{1,6}(?:\.[0-9]+)?)", budget.text):
            amounts.append(float(amount[1]))
        else:
            report.refuse(budget.line, f"'{budget.text}' is not a budget. Give an amount in dollars, such as 2.50.")
    return min(amounts, default=None)


def triggers_of(topology: Entry, report: Report) -> tuple[str, ...]:
    triggers = []
    for command in topology["triggers"].every("command"):
        report.sift(command, ["pattern", "argument", "description"])
        pattern = command["pattern"].text or f"/{command.text}"
        if problem := trigger_problem(pattern):
            report.refuse(command["pattern"].line, problem)
        else:
            triggers.append(pattern)
    return tuple(triggers)


def parameters_of(topology: Entry, steps: list[Step], edges: Iterable[Edge], report: Report) -> dict[str, Parameter]:
    """The orchestrator makes no model call, so whoever starts the run chooses its outputs."""
    parameters = {name: Parameter(value=value) for step in steps for name, value in KINDS[step.kind].parameters.items()}
    if any(step.gate for step in steps):
        parameters["min_pass_rate"] = PASS_RATE
    conditions = [*(each for edge in edges for each in edge.when), *filter(None, (step.skip_when for step in steps))]
    for output in topology["orchestrator"]["outputs"].entries:
        choices = tuple(value.lower() for value in output.values)
        if choices and any(output.key in condition.parameters for condition in conditions):
            parameters[output.key] = Parameter(value=choices[0], choices=choices)
            report.notice(output.line, f"'{output.key}' is chosen when a run starts, and is '{choices[0]}' by default.")
        else:
            report.notice(output.line, f"'{output.key}' is ignored: no condition tests it.")
    return parameters
