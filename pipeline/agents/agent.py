"""Puts a task to a model, or to the offline stand-in, and journals every call that it takes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipeline.agents import offline
from pipeline.agents.briefing import Briefing
from pipeline.agents.conversation import Answer, Check, converse
from pipeline.agents.journal import Journal, finished_call
from pipeline.llm.client import ModelClient
from pipeline.llm.errors import TooLarge, UnusableReply
from pipeline.llm.messages import Effort, Json, OnText, Reply, Request, Stop, Tool
from pipeline.models import Call

OFFLINE = "offline"


@dataclass(frozen=True)
class AgentTool:
    definition: Tool
    run: Callable[[Json], str]


@dataclass(frozen=True)
class Task:
    name: str
    briefing: Briefing
    schema: Json | None = None
    check: Check | None = None
    tools: Sequence[AgentTool] = ()
    max_tokens: int = 8000
    max_turns: int = 12
    on_text: OnText | None = None
    hints: Json = field(default_factory=dict)  # What the instruction says in words, for the offline stand-in.


@dataclass(frozen=True)
class Agent:
    client: ModelClient
    journal: Journal
    model: str
    effort: Effort

    def ask(self, task: Task, system: str) -> Answer:
        request = Request(
            model=self.model,
            system=system,
            turns=(task.briefing.as_turn(),),
            output_schema=task.schema,
            tools=tuple(tool.definition for tool in task.tools),
            max_tokens=task.max_tokens,
            effort=self.effort,
        )
        calls: list[Call] = []

        def send(request: Request) -> Reply:
            calls.append(self._call(task, request))
            return Reply.model_validate_json(calls[-1].reply)

        try:
            tools = {tool.definition.name: tool.run for tool in task.tools}
            return converse(request, send, tools=tools, check=task.check, max_turns=task.max_turns)
        except UnusableReply, TooLarge:
            self.journal.discard(calls)
            raise

    def _call(self, task: Task, request: Request) -> Call:
        def work() -> Call:
            reply = _offline_reply(task) if self.model == OFFLINE else self.client.send(request, task.on_text)
            return finished_call(reply.model_dump(mode="json"), reply.usage, reply.cost_usd)

        asked = request.model_dump(mode="json")
        return self.journal.once(Call.Kind.MODEL, task.name, asked, work, model=self.model, free=self.model == OFFLINE)


def _offline_reply(task: Task) -> Reply:
    answer = offline.answer(task.name, task.briefing, task.schema, task.hints)
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    return Reply(text=text, stop=Stop.END, cost_usd=0)
