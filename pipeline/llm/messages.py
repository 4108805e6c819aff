"""What is asked of a model and what comes back, the same for every provider.

All of it survives a trip through JSON, since finished calls are stored and replayed.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]
Effort = Literal["low", "medium", "high"]
OnText = Callable[[str], None]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Tool(Value):
    name: str
    description: str
    input_schema: Json


class ToolCall(Value):
    id: str
    name: str
    arguments: Json


class ToolResult(Value):
    call_id: str
    text: str
    is_error: bool = False


class Usage(Value):
    input_tokens: int = 0  # Uncached only.
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    web_searches: int = 0
    estimated: bool = False  # The service reported nothing, so these come from the text's length.


class Stop(StrEnum):
    END = "end"
    TOOL_USE = "tool_use"
    PAUSED = "paused"
    CUT_OFF = "cut_off"
    CONTEXT_FULL = "context_full"
    REFUSED = "refused"
    SCHEMA_FAILED = "schema_failed"
    UNKNOWN = "unknown"


class Reply(Value):
    text: str  # The answer alone, without reasoning.
    stop: Stop
    stop_detail: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
    cost_usd: float | None = None  # None where the price is unknown, which is not the same as free.
    native: Json = {}  # The turn as the provider sent it, to be sent back unchanged.


class UserTurn(Value):
    text: str = ""
    shared: str = ""  # Goes before `text`. Sibling calls repeat it word for word, so it is worth caching.
    tool_results: tuple[ToolResult, ...] = ()


class Request(Value):
    model: str  # provider:model
    system: str
    turns: tuple[UserTurn | Reply, ...]
    output_schema: Json | None = None
    tools: tuple[Tool, ...] = ()
    max_tokens: int = 8000
    effort: Effort | None = None


class Provider(Protocol):
    def complete(self, request: Request, on_text: OnText | None = None) -> Reply: ...
