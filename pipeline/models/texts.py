"""Calls repeat the same prompts, passages and drafts. Each is stored once, and a request points at it."""

import hashlib
import json
import re
from typing import Any

from django.db import models

SHORTEST = 500
_PART = re.compile(r"(?m)^(?=<(?:S\d+|artifact|feedback)\b)")
_POINTER = "$texts"


class Text(models.Model):
    digest = models.CharField(max_length=32, primary_key=True)
    json = models.TextField(help_text="A JSON string, which can hold what a database's text cannot.")

    def __str__(self) -> str:
        return self.digest


def packed(request: Any) -> tuple[str, list[Text]]:
    """The request as JSON without its long strings, and the rows that hold those."""
    texts: dict[str, str] = {}

    def pack(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: pack(each) for key, each in value.items()}
        if isinstance(value, list):
            return [pack(each) for each in value]
        if not isinstance(value, str) or len(value) < SHORTEST:
            return value
        parts = [json.dumps(part, ensure_ascii=False) for part in _PART.split(value)]
        digests = [hashlib.sha256(part.encode()).hexdigest()[:32] for part in parts]
        texts.update(zip(digests, parts, strict=True))
        return {_POINTER: digests}

    pointing = json.dumps(pack(request), ensure_ascii=False)
    # In one order, so that two writers cannot each wait for a row that the other holds.
    return pointing, [Text(digest=digest, json=texts[digest]) for digest in sorted(texts)]


def unpacked(request: str) -> Any:
    texts = Text.objects.in_bulk(re.findall(r'"([0-9a-f]{32})"', request))

    def unpack(value: dict[str, Any]) -> Any:
        if list(value) != [_POINTER]:
            return value
        return "".join(json.loads(texts[digest].json) for digest in value[_POINTER])

    return json.loads(request, object_hook=unpack)
