"""YAML that people write, with every error traced to its line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, reduce
from operator import getitem
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pipeline.errors import BadInput
from pipeline.text_files import MAX_BYTES

MAX_VALUES = 20_000
MAX_DEPTH = 40
LONGEST_KEY = 200
LONGEST_NUMBER = 100
KeyPath = Sequence[str | int]
Place = tuple[str | int, ...]


@dataclass(frozen=True)
class YamlText:
    origin: str
    data: Any
    lines: dict[Place, int]

    def line(self, *path: str | int) -> int:
        """The line of the key at `path`, or of the nearest one around it."""
        path = _lower(path)
        return next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), 1)

    def error(self, path: KeyPath, message: str) -> BadInput:
        return BadInput(f"{self.origin}:{self.line(*path)}: {message}")

    def validated[Shape: BaseModel](self, shape: type[Shape]) -> Shape:
        while True:
            try:
                return shape.model_validate({} if self.data is None else self.data)
            except ValidationError as error:
                problems = error.errors()
            if not sum(self._lowered(problem, shape) for problem in problems):
                raise self._explained(problems, shape)

    def _lowered(self, problem: ErrorDetails, shape: type[BaseModel]) -> bool:
        """Mends a key or a choice that is wrong only in its case. The names that people give stay as they are."""
        *path, key = problem["loc"] or ("",)
        try:
            holder = reduce(getitem, path, self.data)
            holder, key = (
                (reduce(getitem, path[:-1], self.data), path[-1]) if isinstance(holder, str) else (holder, key)
            )
            value = holder[key]
        except LookupError, TypeError:
            return False
        if problem["type"] in ("literal_error", "enum") and isinstance(value, str):
            holder[key] = value.lower()
            return value != value.lower()
        lower = str(key).lower()
        if problem["type"] != "extra_forbidden" or lower in holder or lower not in _keys(shape):
            return False
        holder[lower] = holder.pop(key)
        return True

    def _explained(self, problems: list[ErrorDetails], shape: type[BaseModel]) -> BadInput:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        problem = min(problems, key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in problem["loc"]) or "the file"
        if problem["type"] == "extra_forbidden":
            hint = get_close_matches(str(problem["loc"][-1]).lower(), _keys(shape), n=1)
            return self.error(problem["loc"], f"Unknown key '{key}'." + (f" Did you mean '{hint[0]}'?" if hint else ""))
        message = "should be a set of 'key: value' lines" if problem["type"] == "model_type" else problem["msg"]
        return self.error(problem["loc"], f"{key}: {message.removeprefix('Value error, ')}.")


class _BoundedLoader(yaml.SafeLoader):
    """Gives up early, since a megabyte of short values takes many seconds to read."""

    _values = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        self._values += 1
        if self._values > MAX_VALUES:
            raise ValueError(f"it has over {MAX_VALUES:,} keys and values")
        return super().compose_node(parent, index)


def parse_yaml(text: str, origin: str) -> YamlText:
    text = text.replace("\xa0", " ")  # As pasted from a web page. YAML would take it for part of a word.
    try:
        loader = _BoundedLoader(text)
        root = loader.get_single_node()
        lines = _lines(root, origin) if root else {}
        return YamlText(origin, _without_blanks(loader.construct_document(root)) if root else None, lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        raise BadInput(f"{origin}:{line}: This is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise BadInput(f"{origin}:1: This is not valid YAML: {str(error).splitlines()[0]}.") from None


def _lines(root: yaml.Node, origin: str) -> dict[Place, int]:
    """Aliases can make a short text stand for an endless one, so this also measures what it stands for."""
    lines: dict[Place, int] = {}
    places: list[tuple[Place, yaml.Node]] = [((), root)]
    characters = 0
    for path, node in places:
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
            if node.tag.endswith((":int", ":float")) and len(node.value) > LONGEST_NUMBER:
                raise BadInput(f"{origin}:{node.start_mark.line + 1}: This number is too long.")
        for name, line, value in _children(node, origin):
            if (place := (*path, *_lower([name]))) in lines:
                raise BadInput(f"{origin}:{line}: '{name}' is given twice. Keep one.")
            lines[place] = line
            places.append((place, value))
            characters += len(str(name))
        if len(lines) > MAX_VALUES or len(path) > MAX_DEPTH or characters > 2 * MAX_BYTES:
            raise BadInput(f"{origin}:{lines.get(path, 1)}: This is nested or repeated too many times.")
    return lines


def _children(node: yaml.Node, origin: str) -> Iterator[tuple[str | int, int, yaml.Node]]:
    if isinstance(node, yaml.SequenceNode):
        yield from ((index, item.start_mark.line + 1, item) for index, item in enumerate(node.value))
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if not isinstance(key, yaml.ScalarNode) or len(key.value) > LONGEST_KEY:
            raise BadInput(f"{origin}:{key.start_mark.line + 1}: A key must be a name. Put such a value in quotes.")
        yield key.value, key.start_mark.line + 1, value


def _lower(path: KeyPath) -> Place:
    return tuple(part.lower() if isinstance(part, str) else part for part in path)


def _without_blanks(data: Any) -> Any:
    """A key with no value, such as a section whose lines are all commented out, says nothing."""
    if isinstance(data, dict):
        return {key: _without_blanks(value) for key, value in data.items() if value is not None}
    return data


@cache
def _keys(shape: type[BaseModel]) -> set[str]:
    schema = shape.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}
