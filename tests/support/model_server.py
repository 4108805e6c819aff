"""A stand-in for Anthropic's Messages API and for an OpenAI-compatible server. It refuses what they refuse."""

import json
from dataclasses import dataclass
from itertools import pairwise

from tests.llm import api_rules as rules
from tests.llm.api_rules import Refused, blocks, of_type, require, tokens
from tests.support.loopback import Hangup, Loopback, Response

FINISH_REASONS = {"end_turn": "stop", "max_tokens": "length", "tool_use": "tool_calls", "refusal": "content_filter"}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@dataclass
class Say:
    text: str = ""
    stop: str = "end_turn"  # In Anthropic's words. With tool calls, "end_turn" becomes "tool_use".
    tool_calls: list | tuple = ()  # (name, arguments). Arguments in a string are sent as they are, if they can be.
    search_results: list | None = None  # Each with a url, and perhaps a title and a page_age.
    search_error: str = ""
    thinking: str = ""
    stop_details: dict | None = None
    usage: bool = True
    breaks: str = ""  # Halfway through a stream: "error" sends an error event, "hangup" cuts it, "silence" ends it.

    @property
    def stop_reason(self):
        return "tool_use" if self.tool_calls and self.stop == "end_turn" else self.stop


@dataclass
class Asked:
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        return _text(self.body.get("system")) or self._said_by("system")

    @property
    def prompt(self):
        return self._said_by("user")

    @property
    def schema(self):
        claude = self.body.get("output_config", {}).get("format")
        return (claude or self.body.get("response_format", {}).get("json_schema", {})).get("schema")

    @property
    def title(self):
        return (self.schema or {}).get("title")

    @property
    def tool_results(self):
        """The text of every result so far, oldest first."""
        results = []
        for message in self.body["messages"]:
            results += [message] if message["role"] == "tool" else of_type("tool_result", message["content"])
        return [_text(result["content"]) for result in results]

    @property
    def search_query(self):
        searches = any(tool.get("type", "").startswith("web_search") for tool in self.body.get("tools", []))
        return self.prompt if searches else None

    def _said_by(self, role):
        texts = (_text(message["content"]) for message in self.body["messages"] if message["role"] == role)
        return "\n\n".join(filter(None, texts))


def api_error(status, type, message="Something went wrong.", *, code=None, headers=None):
    error = {"type": type, "message": message} | ({"details": {"error_code": code}} if code else {})
    return Response({"type": "error", "error": error, "request_id": "req_1"}, status, headers or {})


def in_turn(*answers):
    """An `answer` that gives these one after another, and then keeps to the last."""
    left = list(answers)
    return lambda asked: left.pop(0) if len(left) > 1 else left[0]


class ModelServer(Loopback):
    """`answer(asked)` returns text, a dict to send as JSON text, a `Say`, or a `Response` to send as it is."""

    def __init__(self, answer, key="test-key", context=1_000_000):
        super().__init__()
        self.answer, self.key, self.context = answer, key, context
        self.asked, self.refused = [], []
        self._cached, self._thought, self._paused = set(), set(), set()

    def respond(self, request):
        routes = {"/v1/messages": self._messages, "/v1/chat/completions": self._chat}
        try:
            require(request.method == "POST" and request.path in routes, "Not found", 404, "not_found_error")
            keys = request.headers.get_all("authorization", [])
            require(not self.key or keys == [f"Bearer {self.key}"], "Invalid API key", 401, "authentication_error")
            return routes[request.path](request, request.json)
        except Refused as refusal:
            self.refused.append(str(refusal))
            return api_error(refusal.status, refusal.kind, str(refusal))

    def _ask(self, body):
        self.asked.append(asked := Asked(body))
        said = self.answer(asked)
        said = json.dumps(said, ensure_ascii=False) if isinstance(said, dict | list) else said
        return Say(said) if isinstance(said, str) else said

    def _messages(self, request, body):
        require(request.headers["anthropic-version"] == rules.VERSION, "anthropic-version: not a valid version")
        require(len(request.body) <= 32 * 2**20, "Request exceeds the maximum size", 413, "request_too_large")
        rules.check_request(body, thinking_replies=self._thought, paused_replies=self._paused)
        usage, entries = rules.cache_use(body, self._cached)
        require(sum(usage.values()) <= self.context, f"prompt is too long: over {self.context} tokens")
        if isinstance(say := self._ask(body), Response):
            return say
        self._cached |= entries  # Not before the reply begins.
        self._thought.add(rules.signature(body))
        if say.stop == "pause_turn":
            self._paused.add(rules.signature(body))
        message = _message(body, say, usage)
        return _stream(_message_events(message), say) if body.get("stream") else Response(message)

    def _chat(self, request, body):
        _check_chat(body)
        fits = tokens(body["messages"]) <= self.context
        require(fits, "The request does not fit; try increasing the size", 400, "exceed_context_size_error")
        if isinstance(say := self._ask(body), Response):
            return say
        completion = _completion(body, say)
        return _stream(_chat_events(body, completion), say) if body.get("stream") else Response(completion)


def _text(content):
    return "\n\n".join(block["text"] for block in of_type("text", content))


def _pieces(text):
    return [text[start : start + 40] for start in range(0, len(text), 40)]


def _stream(events, say):
    def chunks():
        for event in events[: len(events) // 2 + 1] if say.breaks else events:
            yield _event(event)
        if say.breaks == "error":
            yield _event(OVERLOADED)
        if say.breaks == "hangup":
            raise Hangup

    return Response(chunks(), headers={"content-type": "text/event-stream"})


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def _message(body, say, usage):
    signature = rules.digest(rules.signature(body), say.thinking)
    content = [{"type": "thinking", "thinking": say.thinking, "signature": signature}, *_search_blocks(body, say)]
    content += [{"type": "text", "text": say.text}] if say.text else []
    for n, (name, arguments) in enumerate(say.tool_calls):
        call_id = f"toolu_{len(body['messages'])}_{n}"
        content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
    usage = usage | {"output_tokens": tokens([say.thinking, say.text, say.tool_calls])}
    if say.search_results is not None:
        usage["server_tool_use"] = {"web_search_requests": 1, "web_fetch_requests": 0}
    ending = {"stop_reason": say.stop_reason, "stop_sequence": None, "stop_details": say.stop_details}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": content}
    return message | ending | ({"usage": usage} if say.usage else {})


def _search_blocks(body, say):
    use = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": Asked(body).prompt}}
    if say.search_error:
        outcome = {"type": "web_search_tool_result_error", "error_code": say.search_error}
    elif say.search_results is not None:
        blank = {"type": "web_search_result", "title": "", "page_age": None, "encrypted_content": "opaque"}
        outcome = [blank | result for result in say.search_results]
    else:
        return [use] if say.stop == "pause_turn" and Asked(body).search_query else []
    return [use, {"type": "web_search_tool_result", "tool_use_id": use["id"], "content": outcome}]


def _message_events(message):
    ending = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    start = message | {"content": []} | dict.fromkeys(ending)
    end = {"type": "message_delta", "delta": ending}
    if usage := message.get("usage"):
        start["usage"], end["usage"] = usage | {"output_tokens": 1}, {"output_tokens": usage["output_tokens"]}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(message["content"]):
        empty, deltas = _deltas(block)
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return [*events, end, {"type": "message_stop"}]


def _deltas(block):
    """The fields that start empty, and the deltas that fill them."""
    if "input" in block:
        pieces = _pieces(_arguments(block["input"]))
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in _pieces(block["thinking"])]
        signed = {"type": "signature_delta", "signature": block["signature"]}
        return {"thinking": "", "signature": ""}, [*deltas, signed]
    return {}, []


def _arguments(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _check_chat(body):
    messages = body.get("messages")
    require(body.get("model") and messages, "model and messages are required")
    require(body.get("stream") or "stream_options" not in body, "stream_options is only allowed with stream")
    require(not any(a["role"] == b["role"] != "tool" for a, b in pairwise(messages)), "roles must alternate")
    awaited = set()
    for message in messages:
        if message["role"] == "tool":
            require(message["tool_call_id"] in awaited, "a tool message must answer a tool call")
            awaited.remove(message["tool_call_id"])
        else:
            require(not awaited, "each tool call needs a tool message")
            require(blocks(message["content"] or None) or message.get("tool_calls"), "a message needs content")
            awaited = {call["id"] for call in message.get("tool_calls", [])}
    require(not awaited, "each tool call needs a tool message")


def _completion(body, say):
    message = {"role": "assistant", "content": say.text or None, "reasoning_content": say.thinking}
    for n, (name, arguments) in enumerate(say.tool_calls):
        call = {
            "id": f"call_{len(body['messages'])}_{n}",
            "function": {"name": name, "arguments": _arguments(arguments)},
        }
        message.setdefault("tool_calls", []).append(call | {"type": "function"})
    choice = {"index": 0, "message": message, "finish_reason": FINISH_REASONS.get(say.stop_reason, say.stop_reason)}
    usage = {"prompt_tokens": tokens(body["messages"]), "completion_tokens": tokens(message)}
    return {"model": body["model"], "choices": [choice]} | ({"usage": usage} if say.usage else {})


def _chat_events(body, completion):
    [choice] = completion["choices"]
    message = choice["message"]
    deltas = [{"role": "assistant"}]
    deltas += [{key: piece} for key in ("reasoning_content", "content") for piece in _pieces(message[key] or "")]
    for index, call in enumerate(message.get("tool_calls", [])):
        function = call["function"]
        deltas.append({"tool_calls": [call | {"index": index, "function": {"name": function["name"]}}]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": p}}]} for p in _pieces(function["arguments"])
        ]
    events = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    events.append({"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
    if "usage" in completion and body.get("stream_options", {}).get("include_usage"):
        events.append({"choices": [], "usage": completion["usage"]})
    return [*events, "[DONE]"]
