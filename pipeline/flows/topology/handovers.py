"""Which text goes where: what each agent reads, and what the flow delivers."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import combinations

from pipeline.flows.flow import DONE, Edge, Input, Step
from pipeline.flows.graph import in_order, reachable
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Entry
from pipeline.flows.validation import is_passable
from pipeline.wording import suggestion


@dataclass(frozen=True)
class Handovers:
    blocks: dict[str, Entry]
    agents: dict[str, Step]
    edges: tuple[Edge, ...]
    starts: tuple[str, ...]
    report: Report

    def completed(self, agent: Step) -> Step:
        declared = self._declared[agent.name]
        handed = [self.agents[name].writes for name in self._handing_to(agent.name)]
        implied = [name for name in handed if not declared or name not in self._promised]
        reads = [Input(names=(name,), optional=name not in declared) for name in dict.fromkeys([*declared, *implied])]
        writer = self.writer_of(reads[0].names[0], before=agent.name) if reads else None
        if reviews := bool(writer and not is_passable(writer) and self.is_judge(agent.name)):
            reads[0] = Input(names=reads[0].names)
        return agent.model_copy(update={"reads": tuple(reads), "reviews": reviews})

    def is_judge(self, name: str) -> bool:
        """It decides the way, and its text is no later agent's material."""
        readers = (other for other, reads in self._declared.items() if self.agents[name].writes in reads)
        return name in self._deciders and not any(self._leads(name, reader) for reader in readers)

    def deliverable(self, named: Entry) -> Input:
        """The last text that decides no edge; and the one before, if that step may never run."""
        written = [agent.writes for agent in self.agents.values()]
        if named.values:
            for name in set(named.values) - set(written):
                self.report.refuse(
                    named.line, f"No agent writes '{name}'. {suggestion(name, written)}", spoils_shape=True
                )
            return Input(names=tuple(named.values))
        latest_first = self._latest_first
        writers = [agent for agent in latest_first if agent.name not in self._deciders] or latest_first
        last = next((index for index, agent in enumerate(writers) if self._always_runs(agent)), len(writers))
        for agent in latest_first[: latest_first.index(writers[0])]:
            if not self.is_judge(agent.name):
                mend = f'To deliver its text, add extensions {{ pensieve {{ deliverable: "{agent.writes}" }} }}.'
                self.report.notice(
                    agent.line, f"'{agent.name}' decides an edge, so {writers[0].writes} is delivered. {mend}"
                )
        return Input(names=tuple(dict.fromkeys(agent.writes for agent in writers[: last + 1])))

    def writer_of(self, artifact: str, *, before: str) -> Step | None:
        writers = (agent for agent in self._latest_first if agent.writes == artifact)
        return next((agent for agent in writers if self._leads(agent.name, before)), None)

    def notice_races(self) -> None:
        for one, other in combinations(self.agents.values(), 2):
            if one.writes == other.writes and not (
                self._leads(one.name, other.name) or self._leads(other.name, one.name)
            ):
                message = f"'{one.name}' writes {one.writes} too. If both run, the one that ends last is read."
                self.report.notice(other.line, message)

    @cached_property
    def _latest_first(self) -> list[Step]:
        return [self.agents[name] for name in reversed(in_order(self.agents, self.edges))]

    @cached_property
    def _deciders(self) -> set[str]:
        tested = ((edge.source, each.fact) for edge in self.edges for each in edge.when)
        return {fact.rpartition(".")[0] or source for source, fact in tested if not fact.startswith("$")}

    @cached_property
    def _promised(self) -> set[str]:
        return {self.agents[name].writes for name, block in self.blocks.items() if block["writes"].values}

    @cached_property
    def _declared(self) -> dict[str, list[str]]:
        return {
            name: [found for path in block["reads"].values for found in self._matching(path, block["reads"].line)]
            for name, block in self.blocks.items()
        }

    def _matching(self, path: str, line: int) -> list[str]:
        """A folder or a pattern stands for all that agents write there."""
        pattern = path.removeprefix("./") + "*" * path.endswith("/")
        written = [agent.writes for agent in self.agents.values()]
        if not (found := [name for name in written if fnmatchcase(name, pattern)]):
            mend = f"{suggestion(path, written)} A file of your own goes to the run as a source."
            self.report.notice(line, f"No agent writes '{path}', so it is not read. {mend}")
        return found

    def _handing_to(self, name: str) -> list[str]:
        """The agents just before it, past gates and steps that may be skipped. A direct loop carries feedback."""
        solid = {other for other, agent in self.agents.items() if other != name and not is_passable(agent)}
        relays = [edge for edge in self.edges if edge.target not in solid]
        relays = [edge for edge in relays if not (edge.backward and edge.source in self.agents)]
        before = reachable(relays, [name], upstream=True)
        return [other for other in self.agents if other != name and other in before]

    def _leads(self, source: str, target: str) -> bool:
        return target in reachable((edge for edge in self.edges if not edge.backward), [source])

    def _always_runs(self, agent: Step) -> bool:
        around = [edge for edge in self.edges if edge.source != agent.name]
        return not is_passable(agent) and DONE not in reachable(around, self.starts)
