"""YAML that people write, with every error traced to its line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from pipeline.errors import BadInput

MAX_BYTES = 1_000_000
Shape = TypeVar("Shape", bound=BaseModel)
KeyPath = Sequence[str | int]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decoded(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def decoded(data: bytes, origin: str) -> str:
    if len(data) > MAX_BYTES:
        raise BadInput(f"{origin} is over the limit of {MAX_BYTES:,} bytes.")
    try:
        return plain(data.decode(), origin)
    except UnicodeDecodeError:
        raise BadInput(f"{origin} is not UTF-8 text. Save it again as UTF-8.") from None


def plain(text: str, origin: str) -> str:
    """The same text from whichever system it was saved on."""
    if re.search("[\0\ud800-\udfff]", text):
        raise BadInput(f"{origin} is not UTF-8 text. Save it again as UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names) or 'nothing'}."


@dataclass(frozen=True)
class YamlText:
    origin: str
    data: Any
    lines: dict[tuple[str | int, ...], int]

    def line(self, *path: str | int) -> int:
        """The line of the key at `path`, or of the nearest one around it."""
        return next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), 1)

    def error(self, path: KeyPath, message: str) -> BadInput:
        return BadInput(f"{self.origin}:{self.line(*path)}: {message}")

    def validated(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate({} if self.data is None else self.data)
        except ValidationError as error:
            problems = error.errors()
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        problem = min(problems, key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in problem["loc"]) or "the file"
        if problem["type"] == "extra_forbidden":
            hint = get_close_matches(str(problem["loc"][-1]).lower(), _keys(shape), n=1)
            raise self.error(problem["loc"], f"Unknown key '{key}'." + (f" Did you mean '{hint[0]}'?" if hint else ""))
        message = "should be a set of 'key: value' lines" if problem["type"] == "model_type" else problem["msg"]
        raise self.error(problem["loc"], f"{key}: {message.removeprefix('Value error, ')}.")


def parse_yaml(text: str, origin: str) -> YamlText:
    text = text.replace("\xa0", " ")  # As pasted from a web page. YAML would take it for part of a word.
    lines: dict[tuple[str | int, ...], int] = {}

    def note_lines(node: yaml.Node | None, path: tuple[str | int, ...]) -> None:
        if len(lines) > 50_000 or len(path) > 40:  # Aliases can make a short text stand for an endless one.
            raise BadInput(f"{origin}:{lines[path]}: This is nested or repeated too many times.")
        children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
        if isinstance(node, yaml.MappingNode):
            children = [(str(key.value), key, value) for key, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            children = [(index, item, item) for index, item in enumerate(node.value)]
        for name, key, value in children:
            if (*path, name) in lines:
                raise BadInput(f"{origin}:{key.start_mark.line + 1}: '{name}' is given twice. Keep one.")
            lines[(*path, name)] = key.start_mark.line + 1
            note_lines(value, (*path, name))

    try:
        note_lines(yaml.compose(text, yaml.SafeLoader), ())
        return YamlText(origin, _without_blanks(yaml.safe_load(text)), lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        raise BadInput(f"{origin}:{line}: This is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"{origin}:1: This is not valid YAML: {str(error).splitlines()[0]}.") from None


def _without_blanks(data: Any) -> Any:
    """A key with no value, such as a section whose lines are all commented out, says nothing."""
    if isinstance(data, dict):
        return {key: _without_blanks(value) for key, value in data.items() if value is not None}
    return data


def _keys(shape: type[BaseModel]) -> set[str]:
    schema = shape.model_json_schema()
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())}
