"""From a request to an answer that may be used: stop reasons, tool calls, validation and one repair.

Calls are stored and replayed, so each request made here depends only on the replies and tool results before it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from pipeline.agents.output import InvalidOutput, read_output, validated
from pipeline.llm.errors import TooLarge, UnusableReply
from pipeline.llm.messages import Json, Reply, Request, Stop, ToolCall, ToolResult, UserTurn
from pipeline.threads import side_by_side

Send = Callable[[Request], Reply]
Tools = Mapping[str, Callable[[Json], str]]
Check = Callable[[Any], None]

MOST_DOUBLINGS = 2
MOST_ROOM = 64_000
NUDGE = "Your reply was empty. Please give your answer now."
REPAIR = "Your answer cannot be used: {problem}\n\nSend the whole answer again, corrected, with no remark about it."
TRY_AGAIN = "Try again, or give this step a stronger model."


class ToolError(Exception):
    """Raised by a tool for a failure that the model should hear of and can work around."""


@dataclass(frozen=True)
class Answer:
    text: str
    data: Any = None


def converse(
    request: Request,
    send: Send,
    *,
    tools: Tools = MappingProxyType({}),
    check: Check | None = None,
    max_turns: int = 12,
) -> Answer:
    """`max_turns` bounds the rounds of tool calls and pauses. Resends and the repair have bounds of their own."""
    conversation = _Conversation(request, send, tools, max_turns)
    text = conversation.answer()
    try:
        return _accepted(text, request.output_schema, check)
    except InvalidOutput as problem:
        conversation.send_back(REPAIR.format(problem=problem))
    text = conversation.answer()
    try:
        return _accepted(text, request.output_schema, check)
    except InvalidOutput as problem:
        said = f"The answer of {request.model} was still unusable after a repair: {str(problem).rstrip('.')}."
        raise UnusableReply(f"{said} {TRY_AGAIN}", text) from None


def _accepted(text: str, schema: Json | None, check: Check | None) -> Answer:
    data = None if schema is None else read_output(text, schema)
    if check:
        check(text if schema is None else data)
    return Answer(text, data)


class _Conversation:
    """Its history only grows, since a model's thinking is signed together with all that came before it."""

    _last: Reply

    def __init__(self, request: Request, send: Send, tools: Tools, max_turns: int) -> None:
        self._request = request
        self._send = send
        self._tools = tools
        self._max_turns = max_turns
        self._most_room = min(request.max_tokens * 2**MOST_DOUBLINGS, MOST_ROOM)
        self._turns = 0
        self._nudged = False

    def answer(self) -> str:
        before_pause = ""
        while True:
            self._last = reply = self._whole_reply()
            text = before_pause + reply.text
            before_pause = text if reply.stop is Stop.PAUSED and self._request.output_schema is None else ""
            if reply.stop is not Stop.END:
                self._take_turn(reply)
            elif text.strip():
                return text
            else:
                self._nudge()

    def send_back(self, objection: str) -> None:
        self._append(self._last, UserTurn(text=objection))

    def _whole_reply(self) -> Reply:
        """A reply that ended as the model meant it to. No other enters the history or has its tools run."""
        while True:
            reply = self._send(self._request)
            if reply.stop in (Stop.END, Stop.PAUSED) or (reply.stop is Stop.TOOL_USE and reply.tool_calls):
                return reply
            if reply.stop is Stop.CUT_OFF and self._request.max_tokens < self._most_room:
                self._change(max_tokens=min(self._request.max_tokens * 2, self._most_room))
            elif reply.stop is Stop.SCHEMA_FAILED and not self._request.resend:
                self._change(resend=1)
            else:
                raise _failure(self._request, reply)

    def _take_turn(self, reply: Reply) -> None:
        self._turns += 1
        if self._turns >= self._max_turns:
            said = f"{self._request.model} had not answered after {self._max_turns} turns."
            raise UnusableReply(f"{said} Narrow the task, or give this step a stronger model.", reply.text)
        self._append(reply)
        if reply.tool_calls:
            self._append(UserTurn(tool_results=tuple(side_by_side(self._result, reply.tool_calls))))

    def _nudge(self) -> None:
        if self._nudged:
            raise UnusableReply(f"{self._request.model} sent an empty reply twice. {TRY_AGAIN}")
        self._nudged = True
        self._append(UserTurn(text=NUDGE))  # Without the empty turn, which the API would refuse.

    def _result(self, call: ToolCall) -> ToolResult:
        try:
            arguments = self._arguments(call)
            return ToolResult(call_id=call.id, text=self._tools[call.name](arguments))
        except ToolError as error:
            return ToolResult(call_id=call.id, text=str(error), is_error=True)

    def _arguments(self, call: ToolCall) -> Any:
        offered = {tool.name: tool.input_schema for tool in self._request.tools if tool.name in self._tools}
        if call.name not in offered:
            raise ToolError(f"There is no tool named {call.name!r}. The tools are: {', '.join(offered) or 'none'}.")
        if call.malformed:
            raise ToolError("The arguments were not a JSON object.")
        try:
            return validated(call.arguments, offered[call.name])
        except InvalidOutput as problem:
            raise ToolError(f"The arguments do not match the tool's schema: {problem}") from None

    def _append(self, *turns: UserTurn | Reply) -> None:
        self._change(turns=(*self._request.turns, *turns), resend=0)

    def _change(self, **changes: Any) -> None:
        self._request = self._request.model_copy(update=changes)


def _failure(request: Request, reply: Reply) -> Exception:
    detail = f" ({reply.stop_detail})" if reply.stop_detail else ""
    match reply.stop:
        case Stop.CONTEXT_FULL:
            return TooLarge(f"The context of {request.model} filled up. Use fewer sources, or a larger context.")
        case Stop.CUT_OFF:
            said = f"was cut off even with room for {request.max_tokens:,} tokens. Ask for less, or try again."
        case Stop.REFUSED:
            said = f"refused to answer{detail}. Reword the brief, or give this step another model."
        case Stop.SCHEMA_FAILED:
            said = f"twice failed to keep to the output schema. {TRY_AGAIN}"
        case _:
            said = f"stopped for no reason that Pensieve knows{detail}, so its reply may be unfinished. {TRY_AGAIN}"
    return UnusableReply(f"{request.model} {said}", reply.text)
