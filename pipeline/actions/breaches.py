"""What a schema refuses, in the words of the form that an editor filled in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jsonschema import ValidationError

from pipeline.agents.output import MOST_PROBLEMS
from pipeline.flows.describing import title_of
from pipeline.wording import counted

TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "yes or no",
    "array": "a list",
    "object": "a group of fields",
    "null": "empty",
}
BOUNDS = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "above", "exclusiveMaximum": "below"}
SIZES = {
    "minItems": ("at least", "item"),
    "maxItems": ("at most", "item"),
    "minLength": ("at least", "character"),
    "maxLength": ("at most", "character"),
}


def in_words(breaches: Iterable[ValidationError]) -> str:
    sentences = dict.fromkeys(sentence for breach in breaches for sentence in _sentences(breach))
    return " ".join(list(sentences)[:MOST_PROBLEMS])


def _sentences(breach: ValidationError) -> Iterator[str]:
    path, rule = list(breach.absolute_path), str(breach.validator)
    wanted: Any = breach.validator_value
    given: Any = breach.instance
    schema: Any = breach.schema
    if rule == "required":
        yield from (f"{_place([*path, name])} is missing." for name in wanted if name not in given)
    elif rule == "additionalProperties":
        extra = (name for name in given if name not in schema.get("properties", {}))
        yield from (f"{_place([*path, name])} does not belong here." for name in extra)
    else:
        yield f"{_place(path)} {_demand(rule, wanted)}."


def _place(path: Sequence[str | int]) -> str:
    """As the form names it: "Options 2, Pros 1"."""
    words = "".join(f" {part + 1}" if isinstance(part, int) else f", {title_of(part[:60])}" for part in path)
    return f"“{words.lstrip(', ')}”" if path else "The whole"


def _demand(rule: str, wanted: Any) -> str:
    if rule in BOUNDS:
        return f"must be {BOUNDS[rule]} {wanted}"
    if rule in SIZES:
        return f"must have {SIZES[rule][0]} {counted(int(wanted), SIZES[rule][1])}"
    if rule == "type":
        return f"must be {' or '.join(TYPES[each] for each in ([wanted] if isinstance(wanted, str) else wanted))}"
    if rule == "enum":
        return f"must be one of: {', '.join(map(str, wanted))}"
    if rule in ("pattern", "format", "const", "multipleOf"):
        return f"must keep to its schema's {rule}, {wanted}"
    return "is not in a form that its schema allows"
