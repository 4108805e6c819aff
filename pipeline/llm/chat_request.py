"""Requests as OpenAI-compatible servers take them."""

import json

from pipeline.llm.messages import Json, Reply, Request, Tool, UserTurn
from pipeline.llm.schemas import enforceable


def request_body(request: Request, *, limit_field: str) -> Json:
    body: Json = {"model": request.model_name, limit_field: request.max_tokens, "messages": _messages(request)}
    if request.tools:
        body["tools"] = [_function(tool) for tool in request.tools]
    elif request.output_schema is not None:  # A grammar for the answer would leave no way to call a tool.
        schema = {"name": "answer", "schema": enforceable(request.output_schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def _messages(request: Request) -> list[Json]:
    system = _system(request)
    messages: list[Json] = [{"role": "system", "content": system}] if system else []
    for turn in request.turns:
        if isinstance(turn, UserTurn):
            _add_user_turn(messages, turn)
        else:
            messages.append(_assistant_turn(turn))
    return messages


def _system(request: Request) -> str:
    if request.output_schema is None:
        return request.system
    # Local servers turn the schema into a grammar and never show it to the model, which needs its descriptions.
    schema = json.dumps(request.output_schema, ensure_ascii=False)
    return _joined(request.system, f"Give your answer as JSON alone, matching this schema:\n{schema}")


def _add_user_turn(messages: list[Json], turn: UserTurn) -> None:
    for result in turn.tool_results:
        content = f"Error: {result.text}" if result.is_error else result.text
        messages.append({"role": "tool", "tool_call_id": result.call_id, "content": content})
    if text := _joined(turn.shared, turn.text):
        # Many chat templates refuse two user messages in a row.
        earlier = messages.pop()["content"] if messages and messages[-1]["role"] == "user" else ""
        messages.append({"role": "user", "content": _joined(earlier, text)})


def _assistant_turn(reply: Reply) -> Json:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}
        for call in reply.tool_calls
    ]
    return {"role": "assistant", "content": reply.text, **({"tool_calls": calls} if calls else {})}


def _function(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return {"type": "function", "function": function}


def _joined(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)
