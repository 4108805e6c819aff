"""Reading a model's JSON. What can be read in only one way is read; nothing is guessed."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from pipeline.llm.messages import Json, storable_json
from pipeline.patterns import matcher

MOST_PROBLEMS = 10
DECODER = json.JSONDecoder(strict=False)  # A raw line break in a string can mean nothing else.


class InvalidOutput(Exception):
    """Its message goes to the model, so it should say what to change."""

    def __init__(self, message: str, breaches: Sequence[ValidationError] = ()) -> None:
        super().__init__(message)
        self.breaches = breaches  # Of the schema, for whoever must put them to a person.


def _pattern(validator: Any, pattern: str, instance: Any, schema: Json) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not matcher(pattern)(instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def read_output(text: str, schema: Json) -> Any:
    try:
        return validated(_only_value(text, "[" if schema.get("type") == "array" else "{"), schema)
    except RecursionError:
        raise InvalidOutput("it is nested too deeply") from None


def validated(data: Any, schema: Json) -> Any:
    """A copy of the data that matches the schema, with enum values in the schema's own case."""
    validator = Validator(schema, registry=Registry(), format_checker=Validator.FORMAT_CHECKER)
    data = _storable_copy(data)
    if not (errors := list(_with_causes(validator.iter_errors(data)))):
        return data
    for error in errors:
        if (spelling := _spelling(error)) is not None:
            data = _replaced(data, list(error.absolute_path), spelling)
    if breaches := list(validator.iter_errors(data)):
        raise InvalidOutput("; ".join(sorted(set(map(_problem, breaches)))[:MOST_PROBLEMS]), breaches)
    return data


def _only_value(text: str, opener: str) -> Any:
    with suppress(ValueError):
        return DECODER.decode(text)
    if opener not in text:
        raise InvalidOutput("it holds no JSON")
    try:
        value, end = DECODER.raw_decode(text, text.index(opener))
    except ValueError as error:
        raise InvalidOutput(f"it is not valid JSON ({error})") from None
    if any(other != value for other in _values(text[end:], opener)):
        raise InvalidOutput("it holds more than one JSON value")
    return value


def _values(text: str, opener: str) -> Iterator[Any]:
    end = 0
    for found in re.finditer(re.escape(opener), text):
        if found.start() >= end:
            with suppress(ValueError):
                value, end = DECODER.raw_decode(text, found.start())
                yield value


def _storable_copy(data: Any) -> Any:
    """Python reads values that JSON and databases do not have, and NaN passes every bound."""
    try:
        return storable_json(json.loads(json.dumps(data, allow_nan=False, ensure_ascii=False).encode()))
    except ValueError:
        raise InvalidOutput("it holds NaN, an infinite number or half of a Unicode escape") from None


def _with_causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    for error in errors:
        yield error
        yield from _with_causes(error.context or ())


def _spelling(error: ValidationError) -> str | None:
    """The one allowed value that differs from the given one in case alone."""
    if error.validator not in ("enum", "const") or not isinstance(error.instance, str):
        return None
    allowed = error.validator_value if isinstance(error.validator_value, list) else [error.validator_value]
    alike = [value for value in allowed if isinstance(value, str) and value.casefold() == error.instance.casefold()]
    return alike[0] if len(alike) == 1 else None


def _replaced(data: Any, path: list[str | int], value: str) -> Any:
    if not path:
        return value
    data[path[0]] = _replaced(data[path[0]], path[1:], value)
    return data


def _problem(error: ValidationError) -> str:
    if error.context:
        return " or ".join(sorted({_problem(cause) for cause in error.context}))
    given = repr(error.instance)
    message = error.message.replace(given, "the value") if len(given) > 60 else error.message
    is_bound = str(error.validator).startswith(("min", "max"))
    return f"{error.json_path}: {message}" + (f" ({error.validator} is {error.validator_value})" if is_bound else "")
