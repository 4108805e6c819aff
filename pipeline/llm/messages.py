"""What is asked of a model and what comes back, the same for every provider.

All of it survives a trip through JSON, since finished calls are stored and replayed.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, Literal, Protocol

from pipeline.values import Value

Json = dict[str, Any]
Effort = Literal["low", "medium", "high"]
OnText = Callable[[str], None]


class Tool(Value):
    name: str
    description: str
    input_schema: Json


class ToolCall(Value):
    id: str
    name: str
    arguments: Json
    malformed: bool = False  # What the model wrote was not a JSON object, so `arguments` is empty.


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

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            web_searches=self.web_searches + other.web_searches,
            estimated=self.estimated or other.estimated,
        )


def storable_json(value: Any) -> Any:
    """JSON less what no database can keep: a null character, or half of a character."""
    if isinstance(value, dict):
        return {key: storable_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [storable_json(each) for each in value]
    return value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else value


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
    resend: int = 0  # Never sent. Sets a second try apart from the first, whose stored reply must not answer it.

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def model_name(self) -> str:
        return self.model.partition(":")[2]


class WebHit(Value):
    url: str
    title: str = ""
    age: str = ""  # As the service words it, such as "3 days ago".


class WebSearch(Value):
    hits: tuple[WebHit, ...]
    usage: Usage = Usage()
    cost_usd: float | None = None


class Provider(Protocol):
    def complete(self, request: Request, on_text: OnText | None = None) -> Reply: ...
