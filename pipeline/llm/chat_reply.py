"""Replies as OpenAI-compatible servers write them."""

import json
from contextlib import suppress

from pydantic import BaseModel

from pipeline.llm.costs import filled_in
from pipeline.llm.messages import Json, Reply, Stop, ToolCall, Usage
from pipeline.llm.reasoning import without_reasoning

STOPS = {"stop": Stop.END, "tool_calls": Stop.TOOL_USE, "length": Stop.CUT_OFF, "content_filter": Stop.REFUSED}


class Function(BaseModel):
    name: str | None = None
    arguments: str | Json | None = None


class FunctionCall(BaseModel):
    index: int | None = None
    id: str | None = None
    function: Function = Function()


class Part(BaseModel):
    content: str | list[Json] | None = None
    refusal: str | None = None
    tool_calls: list[FunctionCall] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(piece.get("text", "") for piece in self.content if piece.get("type") == "text")
        return self.content or ""


class Choice(BaseModel):
    message: Part | None = None
    delta: Part | None = None
    finish_reason: str | None = None


class PromptDetails(BaseModel):
    cached_tokens: int | None = None


class ChatUsage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: PromptDetails | None = None


class Chunk(BaseModel):
    """A piece of a stream, or a whole reply."""

    choices: list[Choice] = []
    usage: ChatUsage | None = None
    error: Json | str | None = None


class Completion:
    """A reply, built from its chunks."""

    def __init__(self) -> None:
        self.begun = False
        self.text = ""
        self.finish_reason = ""
        self._refusal = ""
        self._calls: dict[int, dict[str, str]] = {}
        self._usage = ChatUsage()

    def add(self, chunk: Chunk) -> None:
        self._usage = chunk.usage or self._usage
        for choice in chunk.choices[:1]:
            part = choice.message or choice.delta or Part()
            self.begun = True
            self.text += part.text
            self._refusal += part.refusal or ""
            self.finish_reason = choice.finish_reason or self.finish_reason
            for call in part.tool_calls or ():
                self._add_call(call)

    def billed(self, body: Json) -> Usage:
        cached = (self._usage.prompt_tokens_details or PromptDetails()).cached_tokens or 0
        reported = Usage(
            input_tokens=max((self._usage.prompt_tokens or 0) - cached, 0),
            cache_read_tokens=cached,
            output_tokens=self._usage.completion_tokens or 0,
        )
        return filled_in(reported, body, [self.text, self._calls])

    def reply(self, body: Json) -> Reply:
        stop = Stop.REFUSED if self._refusal else STOPS.get(self.finish_reason, Stop.UNKNOWN)
        if stop is Stop.END and self._calls:
            stop = Stop.TOOL_USE  # Some servers say "stop" either way.
        return Reply(
            text=without_reasoning(self.text),
            stop=stop,
            stop_detail=self.finish_reason if stop is Stop.UNKNOWN else self._refusal,
            tool_calls=tuple(map(_tool_call, self._calls.values())) if stop is Stop.TOOL_USE else (),
            usage=self.billed(body),
        )

    def _add_call(self, piece: FunctionCall) -> None:
        index = len(self._calls) if piece.index is None else piece.index
        call = self._calls.setdefault(index, {"id": f"call_{index}", "name": "", "arguments": ""})
        arguments = piece.function.arguments or ""
        call["id"] = piece.id or call["id"]
        call["name"] = piece.function.name or call["name"]
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _tool_call(call: dict[str, str]) -> ToolCall:
    with suppress(ValueError):
        return ToolCall(id=call["id"], name=call["name"], arguments=json.loads(call["arguments"] or "{}"))
    return ToolCall(id=call["id"], name=call["name"], arguments={}, malformed=True)
