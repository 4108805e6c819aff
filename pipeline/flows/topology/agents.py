"""An `agent` block as a step."""

from dataclasses import dataclass
from typing import Any, get_args

from pipeline.flows.files import FlowFiles
from pipeline.flows.flow import TIER_ALIASES, Remembered, Step, Tier
from pipeline.flows.topology import unsupported
from pipeline.flows.topology.outputs import condition_of, schema_of
from pipeline.flows.topology.prompts import prompt_of
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tools import tools_of, withheld
from pipeline.flows.topology.tree import Entry

SHARED = ("model", "retry", "on-fail", "max-turns")  # Which `defaults` may give.
FIELDS = (
    *SHARED,
    *("role", "description", "prompt", "phase", "tools", "disallowed-tools", "reads", "writes", "outputs"),
    *("skip", "behavior", "join", "invocation", "extensions"),
)


@dataclass(frozen=True)
class Agents:
    topology: Entry
    files: FlowFiles
    report: Report

    def step(self, agent: Entry) -> Step:
        """All but what it reads and is told, which depend on the other steps."""
        report, name = self.report, agent.text
        report.sift(agent, FIELDS, unsupported.IGNORED_IN_AGENT, unsupported.REFUSED_IN_AGENT)
        report.choice(agent["join"], ["all"])
        settings = self.topology["settings"]
        tools = tools_of(agent, withheld(settings["deny"], report) | withheld(settings["ask"], report), report)
        if schema := schema_of(agent, report):
            self.files.texts[f"{name}.outputs"] = schema
        return Step(
            name=name,
            agent=name,
            line=agent.line,
            model=self._tier(self._given(agent, "model")),
            prompts={"work": f"{name}.prompt"},
            output=f"{name}.outputs" if schema else "",
            writes=self._writes(agent),
            tools=tools,
            evidence=bool({"read_file", "search_files", "search_sources"} & set(tools)),
            max_turns=report.count(self._given(agent, "max-turns"), default=12, least=1, most=100),
            **self._on_failure(agent),
            **self._skipping(agent["skip"]),
            **self._extension(own_extension(agent, ("effort", "memory", "guides"), report)),
        )

    def add_prompt(self, agent: Entry, *, is_audited: bool) -> None:
        prompt = prompt_of(agent, self.topology, self.files, self.report, is_audited=is_audited)
        self.files.texts[f"{agent.text}.prompt"] = prompt

    def _given(self, agent: Entry, key: str) -> Entry:
        return agent[key] if key in agent else self.topology["defaults"][key]

    def _tier(self, model: Entry) -> Any:
        if model.text.lower() == "inherit":
            model = self.topology["orchestrator"]["model"]
        name = model.text.lower() or "default"
        if (tier := TIER_ALIASES.get(name, name)) in get_args(Tier):
            return tier
        tier = next((tier for alias, tier in TIER_ALIASES.items() if alias in name), "default")
        self.report.notice(model.line, f"'{model.text}' runs on the workspace's {tier} model: a flow chooses a tier.")
        return tier

    def _writes(self, agent: Entry) -> str:
        writes = agent["writes"]
        if len(writes.values) > 1:
            self.report.refuse(writes.line, "An agent writes one file. Give each of the others to an agent of its own.")
        name = writes.values[0].removeprefix("./") if writes.values else ""
        if name.endswith("/"):
            self.report.notice(writes.line, f"An agent writes one file, so this is saved as {name}{agent.text}.md.")
        return f"{name}{agent.text}.md" if not name or name.endswith("/") else name

    def _on_failure(self, agent: Entry) -> dict[str, Any]:
        on_fail = self.report.choice(self._given(agent, "on-fail"), ["halt", "retry", "skip", "continue"])
        return {
            "retries": retries_of(self._given(agent, "retry"), self.report, default=int(on_fail == "retry")),
            "advisory": is_advisory(agent, self.report) or on_fail in ("skip", "continue"),
        }

    def _skipping(self, skip: Entry) -> dict[str, Any]:
        if skip.text in ("", "true", "false"):
            return {"enabled": skip.text != "true"}
        return {"skip_when": condition_of(skip.text.removeprefix("when "), skip.line, self.topology, self.report)}

    def _extension(self, ours: Entry) -> dict[str, Any]:
        memory = ours["memory"]
        kinds = [Entry(memory.key, memory.line, [kind]) for kind in memory.values]
        return {"effort": self.report.choice(ours["effort"], ["medium", "low", "high"])} | (
            {"memory": [self.report.choice(kind, get_args(Remembered)) for kind in kinds]} if "memory" in ours else {}
        )


def is_advisory(block: Entry, report: Report) -> bool:
    return report.choice(block["behavior"], ["blocking", "advisory"]) == "advisory"


def retries_of(retry: Entry, report: Report, *, default: int) -> int:
    """`retry: 2`, or `retry { max: 2 }`."""
    report.sift(retry, ["max"], unsupported.IGNORED_IN_RETRY)
    return report.count(retry["max"] if retry.entries else retry, default=default, most=10)


def own_extension(block: Entry, keys: tuple[str, ...], report: Report) -> Entry:
    """A misspelt key of our own is refused: it might be the budget."""
    report.sift(block["extensions"], ["pensieve"])
    report.sift(block["extensions"]["pensieve"], keys, strict=True)
    return block["extensions"]["pensieve"]
