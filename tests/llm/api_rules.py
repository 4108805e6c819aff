"""What Anthropic's Messages API refuses, and when its cache hits. Imports nothing from the code under test."""

import hashlib
import json
import re

VERSION = "2026-10-21"
CURRENT = ("sonnet-5-6", "opus-5-6", "fable-5-2", "haiku-5-5", "sonnet-5-5", "opus-5-5", "fable-5-1")
MODELS = {f"claude-{name}" for name in (*CURRENT, "haiku-4-5")}
FIELDS = {"model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "output_config"}
FIELDS |= {"stream", "cache_control", "stop_sequences", "metadata"}
KEYWORDS = {"type", "title", "description", "default", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "pattern"}
KEYWORDS |= {"format", "properties", "required", "additionalProperties", "items", "minItems"}
FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}


class Refused(Exception):
    def __init__(self, message, status=400, kind="invalid_request_error"):
        super().__init__(message)
        self.status, self.kind = status, kind


def require(condition, message, *how):
    if not condition:
        raise Refused(message, *how)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def of_type(kind, content):
    return [block for block in blocks(content) if block["type"] == kind]


def tokens(value):
    return len(json.dumps(value, ensure_ascii=False).encode()) // 4


def digest(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def unmarked(content):
    return [{key: value for key, value in block.items() if key != "cache_control"} for block in blocks(content)]


def signature(body, upto=None):
    """Ties a thinking block to all that came before it."""
    history = [(message["role"], unmarked(message["content"])) for message in body["messages"][:upto]]
    return digest(unmarked(body.get("system")), unmarked(body.get("tools")), history)


def check_request(body, *, thinking_replies, paused_replies):
    require(body.keys() <= FIELDS, f"{sorted(body.keys() - FIELDS)}: Extra inputs are not permitted")
    require(body.get("model") in MODELS, f"model: {body.get('model')}", 404, "not_found_error")
    require(0 < body.get("max_tokens", 0) <= (64_000 if "-4-5" in body["model"] else 128_000), "max_tokens: range")
    _check_settings(body)
    _check_tools(body.get("tools", []))
    _check_messages(body, paused_replies)
    _check_thinking(body, thinking_replies)
    marks = sum("cache_control" in block for block in [body, *_prompt_blocks(body)])
    require(marks <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {marks}.")


def _check_settings(body):
    model, config = body["model"], body.get("output_config", {})
    thinking = {"claude-haiku-4-5": ("enabled", "disabled"), "claude-haiku-5-5": ("adaptive", "disabled")}
    require(body.get("thinking", {}).get("type") in (None, *thinking.get(model, ["adaptive"])), "thinking: unsupported")
    forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
    require(not forced or "haiku" in model, "tool_choice: this model cannot be forced to use a tool")
    require("effort" not in config or model != "claude-haiku-4-5", "This model does not support the effort parameter.")
    require(config.get("effort", "low") in ("low", "medium", "high", "xhigh", "max"), "effort: unknown value")
    if "format" in config:
        check_schema(config["format"]["schema"], config["format"]["schema"])


def check_schema(schema, root, within=()):
    require(schema.keys() <= KEYWORDS, f"schema: {sorted(schema.keys() - KEYWORDS)} is not supported")
    require(schema.keys() & {"type", "enum", "const", "anyOf", "allOf", "$ref"}, "schema: a type is required")
    require(not {"anyOf", "type"} <= schema.keys(), "schema: anyOf cannot stand beside type")
    require(schema.get("minItems", 0) in (0, 1), "schema: minItems must be 0 or 1")
    require(schema.get("format", "date") in FORMATS, "schema: this format is not supported")
    if "object" in schema.get("type", ""):
        require(schema.get("additionalProperties") is False, "schema: additionalProperties must be false")
    if ref := schema.get("$ref"):
        name = ref.removeprefix("#/$defs/")
        require(name in root.get("$defs", {}) and ref not in within, "schema: $ref must be local and not recursive")
        check_schema(root["$defs"][name], root, (*within, ref))
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *schema.get("allOf", [])]
    for part in parts + ([schema["items"]] if "items" in schema else []):
        check_schema(part, root, within)


def _check_tools(tools):
    require(len({tool["name"] for tool in tools}) == len(tools), "tools: names must be unique")
    for tool in tools:
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]), "tools: bad name")
        if "type" in tool:
            require(re.fullmatch(r"web_search_(20250305|20260209|20260318)", tool["type"]), "tools: unknown type")
            require(not any("://" in domain for domain in tool.get("blocked_domains", [])), "domains have no scheme")
        else:
            require(tool.get("input_schema", {}).get("type") == "object", "input_schema: type must be object")
        if tool.get("strict"):
            check_schema(tool["input_schema"], tool["input_schema"])


def _check_messages(body, paused_replies):
    messages = body.get("messages")
    require(messages and messages[0]["role"] == "user", "messages: the first must be the user's")
    resumed = signature(body, -1) in paused_replies
    require(messages[-1]["role"] == "user" or resumed, "This model does not support assistant message prefill.")
    for block in of_type("text", _prompt_blocks(body)):
        require(block["text"].strip(), "text content blocks must contain non-whitespace text")
    awaited = []
    for message in messages:
        content = blocks(message["content"])
        require(content, "messages: all messages must have non-empty content")
        require(content[-1]["type"] != "thinking", "The final block in an assistant message cannot be `thinking`.")
        answered = [block["tool_use_id"] for block in of_type("tool_result", content[: len(awaited)])]
        require(sorted(answered) == sorted(awaited), "each tool_use needs a tool_result at the start of the next turn")
        require(len(of_type("tool_result", content)) == len(awaited), "unexpected tool_use_id in a tool_result")
        require(all(isinstance(use["input"], dict) for use in of_type("tool_use", content)), "input: not an object")
        awaited = [block["id"] for block in of_type("tool_use", content)]


def _check_thinking(body, thinking_replies):
    for index, message in enumerate(body["messages"]):
        if message["role"] != "assistant":
            continue
        signed, thoughts = signature(body, index), of_type("thinking", message["content"])
        require(thoughts or signed not in thinking_replies, "A thinking block was dropped.")
        for block in thoughts:
            intact = block.get("signature") == digest(signed, block.get("thinking"))
            require(intact, "This thinking block is bound to a different conversation.")


def _prompt_blocks(body):
    tools = [{"type": "tool", **tool} for tool in body.get("tools", [])]
    schema = list(filter(None, [body.get("output_config", {}).get("format")]))  # It goes into the system prompt.
    turns = (block for turn in body["messages"] for block in blocks(turn["content"]))
    return [*tools, *schema, *blocks(body.get("system")), *turns]


def cache_use(body, cached):
    """The prompt's usage, given the entries that can be read now, and the entries that it writes."""
    prompt = _prompt_blocks(body)
    marks = [n for n, block in enumerate(prompt, 1) if "cache_control" in block]
    marks += [len(prompt)] if "cache_control" in body else []
    prompt, shortest = unmarked(prompt), 4096 if "-4-5" in body["model"] else 512
    marks = [n for n in marks if tokens(prompt[:n]) >= shortest]

    def entry(n):
        return digest(body["model"], body.get("output_config"), body.get("thinking"), prompt[:n])

    hits = [n for mark in marks for n in range(max(mark - 19, 1), mark + 1) if entry(n) in cached]
    read, marked = (tokens(prompt[: max(ends)]) if ends else 0 for ends in (hits, marks))
    usage = {
        "input_tokens": tokens(prompt) - marked,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": marked - read,
    }
    return usage, {entry(n) for n in marks}
