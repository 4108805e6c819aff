"""Requests and replies as Anthropic's Messages API writes them."""

import re

from pydantic import BaseModel

from pipeline.llm.costs import filled_in
from pipeline.llm.messages import Effort, Json, Reply, Request, Stop, ToolCall, ToolResult, Usage, UserTurn
from pipeline.llm.reasoning import without_reasoning
from pipeline.llm.schemas import enforceable

CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
MOST_SHARED_MARKS = 2  # The API allows four. The system prompt takes one, and a tool loop another.
REJECTS_EFFORT = re.compile(r"claude-(3|haiku-4|sonnet-4-5)")
STOPS = {
    "end_turn": Stop.END,
    "stop_sequence": Stop.END,
    "tool_use": Stop.TOOL_USE,
    "pause_turn": Stop.PAUSED,
    "max_tokens": Stop.CUT_OFF,
    "model_context_window_exceeded": Stop.CONTEXT_FULL,
    "refusal": Stop.REFUSED,
    "schema_enforcement_failed": Stop.SCHEMA_FAILED,
}


class ServerToolUsage(BaseModel):
    web_search_requests: int | None = None


class ClaudeUsage(BaseModel):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None
    server_tool_use: ServerToolUsage | None = None


class Message(BaseModel):
    content: list[Json]  # Left as it came: thinking blocks are signed, and must go back unchanged.
    stop_reason: str | None = None
    stop_details: Json | None = None
    usage: ClaudeUsage | None = None

    def blocks(self, kind: str) -> list[Json]:
        return [block for block in self.content if block.get("type") == kind]

    def billed(self, body: Json) -> Usage:
        counts = self.usage or ClaudeUsage()
        reported = Usage(
            input_tokens=counts.input_tokens or 0,
            cache_write_tokens=counts.cache_creation_input_tokens or 0,
            cache_read_tokens=counts.cache_read_input_tokens or 0,
            output_tokens=counts.output_tokens or 0,
            web_searches=(counts.server_tool_use or ServerToolUsage()).web_search_requests or 0,
        )
        return filled_in(reported, body, self.content)


def request_body(request: Request) -> Json:
    body: Json = {"model": request.model_name, "max_tokens": request.max_tokens, "messages": _messages(request)}
    if request.system.strip():
        body["system"] = _system(request)
    if request.tools:
        body |= {"tools": [tool.model_dump() for tool in request.tools], **CACHE_MARK}
    return body | output_config(request.model_name, request.effort, request.output_schema)


def output_config(model: str, effort: Effort | None, schema: Json | None = None) -> Json:
    config: Json = {}
    if effort and not REJECTS_EFFORT.search(model):
        config["effort"] = effort
    if schema is not None:
        config["format"] = {"type": "json_schema", "schema": enforceable(schema)}
    return {"output_config": config} if config else {}


def assistant_turn(content: list[Json]) -> Json:
    """The reply as it came, less what the API may send but refuses to be sent: empty text and broken tool input."""
    kept = [block for block in content if block.get("type") != "text" or (block.get("text") or "").strip()]
    mended = [block if isinstance(block.get("input", {}), dict) else block | {"input": {}} for block in kept]
    return {"role": "assistant", "content": mended}


def read_reply(message: Message, request: Request, body: Json) -> Reply:
    texts = [block.get("text") or "" for block in message.blocks("text")]
    if request.output_schema is not None:
        texts = [text for text in texts if text.strip()][-1:]  # Only the last block is held to the schema.
    stop = STOPS.get(message.stop_reason or "", Stop.UNKNOWN)
    return Reply(
        text=without_reasoning("".join(texts)),
        stop=stop,
        stop_detail=_stop_detail(message, stop),
        # After any other stop, a call that looks whole may have lost some of its input.
        tool_calls=tuple(map(_tool_call, message.blocks("tool_use"))) if stop is Stop.TOOL_USE else (),
        usage=message.billed(body),
        native=assistant_turn(message.content),
    )


def _system(request: Request) -> str | list[Json]:
    """Within what is cached anyway, a mark costs nothing. A later revision, or another run, can read up to it."""
    is_cached = request.tools or any(isinstance(turn, UserTurn) and turn.shared.strip() for turn in request.turns)
    return [{"type": "text", "text": request.system, **CACHE_MARK}] if is_cached else request.system


def _messages(request: Request) -> list[Json]:
    messages = [_user_turn(turn) if isinstance(turn, UserTurn) else turn.native for turn in request.turns]
    marked = [block for message in messages for block in message["content"] if "cache_control" in block]
    for block in marked[MOST_SHARED_MARKS:]:
        del block["cache_control"]
    return messages


def _user_turn(turn: UserTurn) -> Json:
    content = [_tool_result(result) for result in turn.tool_results]
    if turn.shared.strip():
        content.append({"type": "text", "text": turn.shared, **CACHE_MARK})
    if turn.text.strip():
        content.append({"type": "text", "text": turn.text})
    return {"role": "user", "content": content}


def _tool_result(result: ToolResult) -> Json:
    text = result.text if result.text.strip() else "(no output)"
    return {"type": "tool_result", "tool_use_id": result.call_id, "content": text, "is_error": result.is_error}


def _tool_call(block: Json) -> ToolCall:
    arguments = block.get("input")
    if isinstance(arguments, dict):
        return ToolCall(id=block["id"], name=block["name"], arguments=arguments)
    return ToolCall(id=block["id"], name=block["name"], arguments={}, malformed=True)


def _stop_detail(message: Message, stop: Stop) -> str:
    if stop is Stop.UNKNOWN:
        return message.stop_reason or ""
    details = message.stop_details or {}
    return ": ".join(str(details[key]) for key in ("category", "explanation") if details.get(key))
