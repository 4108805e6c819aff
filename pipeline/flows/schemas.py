"""Checks an output schema when its flow is read, so that no run pays for earlier steps only to fail on it."""

import json
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from referencing.jsonschema import DRAFT202012

from pipeline.errors import BadInput
from pipeline.patterns import matcher

MAX_CHARACTERS = 50_000
MAX_PARTS = 1000  # With each definition counted as often as it is used.
MAX_DEPTH = 20
_TYPING = {"type", "enum", "const", "anyOf", "oneOf", "allOf"}
# A service cannot hold a model to these, and with them a small schema can take any time to check.
_UNSUPPORTED = {"$schema", "$id", "$dynamicRef", "patternProperties", "unevaluatedItems", "unevaluatedProperties"}


def check_schema(text: str, name: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{name} is over {MAX_CHARACTERS:,} characters. Simplify it.")
    try:
        schema = json.loads(text)
        Draft202012Validator.check_schema(schema)
    except json.JSONDecodeError as error:
        raise BadInput(f"{name}:{error.lineno}: This is not valid JSON: {error.msg}.") from None
    except SchemaError as error:
        raise BadInput(f"{name} is not a valid JSON Schema: {error.message[:300]}.") from None
    except RecursionError, OverflowError, ValueError:
        raise BadInput(f"{name} is nested too deeply, or holds too large a number.") from None
    if not isinstance(schema, dict) or schema.get("type") != "object" or not schema.get("properties"):
        raise BadInput(f'{name} must describe an object: give it "type": "object" and "properties".')
    try:
        _walk({key: value for key, value in schema.items() if key not in ("$schema", "$id")})
    except ValueError as problem:
        raise BadInput(f"{name} cannot be sent to a model: {problem}.") from None


def _walk(root: dict[str, Any]) -> None:
    definitions = {f"#/$defs/{name}": part for name, part in root.get("$defs", {}).items() if name.isidentifier()}
    parts: list[tuple[Any, int]] = [(root, 0)]
    for part, depth in parts:
        if len(parts) > MAX_PARTS or depth > MAX_DEPTH:
            raise ValueError(f"it refers to itself, or has over {MAX_PARTS:,} parts or {MAX_DEPTH} levels")
        if isinstance(part, dict):
            _check_part(part, definitions)
            referred = [definitions[part["$ref"]]] if "$ref" in part else []
            parts += [(each, depth + 1) for each in (*DRAFT202012.subresources_of(part), *referred)]


def _check_part(part: dict[str, Any], definitions: dict[str, Any]) -> None:
    for keyword in sorted(_UNSUPPORTED.intersection(part)):
        raise ValueError(f"remove '{keyword}'")
    if "$ref" in part and part["$ref"] not in definitions:
        raise ValueError("each $ref must be '#/$defs/NAME', with NAME a word among the $defs of the same file")
    if "pattern" in part:
        matcher(part["pattern"])
    for name, field in part.get("properties", {}).items():
        if not isinstance(field, dict) or not {"$ref", *_TYPING}.intersection(field):
            raise ValueError(f"give '{name}' a type")
        if field.get("type") == "object" and not field.get("properties"):
            raise ValueError(f"give '{name}' its properties, or make it a list of records")
