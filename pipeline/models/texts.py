"""Calls repeat the same prompts, passages and drafts. Each is stored once, and a request points at it."""

import hashlib
import json
import re
from itertools import pairwise
from typing import Any

from django.db import connection, models

SHORTEST = 500
_BEFORE_A_PART = re.compile(r"\n(?=<(?:S\d+|artifact|feedback)\b)")
_POINTER = "$texts"


class Text(models.Model):
    digest = models.CharField(max_length=32, primary_key=True)
    json = models.TextField(help_text="A JSON string, which can hold what a database's text cannot.")

    def __str__(self) -> str:
        return self.digest


def packed(request: Any) -> tuple[str, dict[str, str]]:
    """The request as JSON without its long strings, and those by their digests."""
    texts: dict[str, str] = {}

    def pack(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: pack(each) for key, each in value.items()}
        if isinstance(value, list):
            return [pack(each) for each in value]
        if not isinstance(value, str) or len(value) < SHORTEST:
            return value
        cuts = [0, *(line_end.end() for line_end in _BEFORE_A_PART.finditer(value)), len(value)]
        parts = [json.dumps(value[start:end], ensure_ascii=False) for start, end in pairwise(cuts)]
        digests = [hashlib.sha256(part.encode()).hexdigest()[:32] for part in parts]
        texts.update(zip(digests, parts, strict=True))
        return {_POINTER: digests}

    return json.dumps(pack(request), ensure_ascii=False), texts


def keep_texts(texts: dict[str, str]) -> None:
    rows = sorted(texts.items())  # In one order, so that two writers cannot each wait for a row that the other holds.
    with connection.cursor() as cursor:
        cursor.executemany("INSERT INTO pipeline_text (digest, json) VALUES (%s, %s) ON CONFLICT DO NOTHING", rows)


def unpacked(request: str) -> Any:
    texts = Text.objects.in_bulk(re.findall(r'"([0-9a-f]{32})"', request))

    def unpack(value: dict[str, Any]) -> Any:
        if list(value) != [_POINTER]:
            return value
        return "".join(json.loads(texts[digest].json) for digest in value[_POINTER])

    return json.loads(request, object_hook=unpack)
