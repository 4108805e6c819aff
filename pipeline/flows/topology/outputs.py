"""An agent's `outputs` as a JSON Schema, and the conditions that test them."""

import json
from typing import Any

from pipeline.flows.conditions import Condition, Scalar, literal
from pipeline.flows.kinds import KINDS
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Entry

ORCHESTRATOR = "orchestrator."
TYPES = ("string", "number", "integer", "boolean")
TAKEN = ("text", "edits", "summary", *KINDS["agent"].facts)


def schema_of(agent: Entry, report: Report) -> str:
    """The text comes first, so that a verdict is given after its reasons."""
    outputs = agent["outputs"]
    if outputs.values:
        report.refuse(outputs.line, "Outputs go in braces, as in 'outputs: { verdict: approve | revise }'.")
    if not outputs.entries:
        return ""
    report.sift(outputs, {output.key for output in outputs.entries})
    for output in outputs.entries:
        if output.key in TAKEN or not output.values:
            mend = "Give it another name." if output.values else "List its values, as in 'yes | no'."
            report.refuse(output.line, f"'{output.key}' cannot be an output. {mend}", spoils_shape=True)
    fields = {"text": {"type": "string", "description": "Your whole answer, in Markdown."}}
    fields |= {output.key: _shape(output.values or ["string"]) for output in outputs.entries}
    schema = {"title": agent.text, "type": "object", "properties": fields, "required": list(fields)}
    return json.dumps(schema | {"additionalProperties": False}, indent=2, ensure_ascii=False)


def _shape(words: list[str]) -> dict[str, Any]:
    if len(words) == 1 and words[0] in TYPES:
        return {"type": words[0]}
    values = list(map(literal, dict.fromkeys(words)))
    for kind, types in (("boolean", {bool}), ("integer", {int}), ("number", {int, float})):
        if set(map(type, values)) <= types:
            return {"type": kind, "enum": values}
    return {"type": "string", "enum": list(dict.fromkeys(words))}


def condition_of(text: str, line: int, topology: Entry, report: Report) -> Condition | None:
    """What the orchestrator would decide is a parameter of the run."""
    try:
        written = Condition.parse(text)
    except ValueError:
        mend = "Write one comparison, such as 'reviewer.verdict == approve', and put a comma before any 'max'."
        report.refuse(line, f"'{text}' is not a condition. {mend}", spoils_shape=True)
        return None
    node, dot, output = written.fact.rpartition(".")
    output = output.lower()
    if written.fact.startswith(ORCHESTRATOR):
        return Condition(fact=f"${output}", operator=written.operator, value=_as_word(written.value))
    declared = next((agent["outputs"][output].values for agent in topology.every("agent") if agent.text == node), [])
    is_word = bool(declared) and _shape(declared)["type"] == "string"
    value = _as_word(written.value) if is_word else written.value
    return Condition(fact=f"{node}{dot}{output}", operator=written.operator, value=value)


def _as_word(value: Scalar) -> str:
    return value if isinstance(value, str) else json.dumps(value)
