import json
from collections import defaultdict
from contextlib import suppress

from pipeline.llm.claude_format import Message
from pipeline.llm.messages import Json


class Assembly:
    """Builds a message from its stream's events.

    The SDK's own helper fails on a gateway that reports no usage, and completes broken tool input by guessing.
    """

    def __init__(self) -> None:
        self.begun = False
        self.text = ""
        self._blocks: dict[int, Json] = {}
        self._inputs: dict[int, str] = defaultdict(str)
        self._usage: Json = {}
        self._ending: Json = {}

    def add(self, event: Json) -> None:
        match event:
            case {"type": "message_start", "message": dict(message)}:
                self.begun = True
                # Its count of output is a placeholder, which would pass for the truth if the stream broke.
                self._usage = {**(message.get("usage") or {}), "output_tokens": None}
            case {"type": "content_block_start", "index": int(index), "content_block": dict(block)}:
                self._blocks[index] = block
                self.text += block.get("text") or ""
            case {"type": "content_block_delta", "index": int(index), "delta": dict(delta)} if index in self._blocks:
                self._extend(index, delta)
            case {"type": "message_delta", "delta": dict(ending)}:
                self._ending |= ending
                self._usage |= {name: count for name, count in (event.get("usage") or {}).items() if count is not None}

    def message(self) -> Message:
        inputs = {index: {"input": _tool_input(text)} for index, text in self._inputs.items() if text}
        content = [block | inputs.get(index, {}) for index, block in self._blocks.items()]
        return Message.model_validate({**self._ending, "content": content, "usage": self._usage})

    def _extend(self, index: int, delta: Json) -> None:
        block = self._blocks[index]
        match delta:
            case {"type": "text_delta", "text": str(text)}:
                block["text"] = block.get("text", "") + text
                self.text += text
            case {"type": "thinking_delta", "thinking": str(thinking)}:
                block["thinking"] = block.get("thinking", "") + thinking
            case {"type": "signature_delta", "signature": signature}:
                block["signature"] = signature
            case {"type": "input_json_delta", "partial_json": str(piece)}:
                self._inputs[index] += piece


def _tool_input(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    return text
