"""A structured answer as Markdown that a person would want to read."""

import json
import re
from typing import Any


def readable(name: str, text: str, title: str = "") -> str:
    """Any artifact as Markdown."""
    if not name.endswith(".json"):
        return text
    heading = f"# {' '.join(title.split())}\n\n" if title.strip() else ""
    try:
        return heading + as_markdown(json.loads(text))
    except ValueError, RecursionError:  # A flow may give any text a name that ends in .json.
        return text


def as_markdown(data: Any, level: int = 2) -> str:
    if not isinstance(data, dict):
        return f"{_block(data, level)}\n"
    filled = {key: value for key, value in data.items() if value not in (None, "", [], {})}
    heading = "#" * min(level, 6)
    return "\n".join(f"{heading} {_label(key)}\n\n{_block(value, level + 1)}\n" for key, value in filled.items())


def _block(value: Any, level: int) -> str:
    if isinstance(value, dict):
        return as_markdown(value, level).strip()
    if not isinstance(value, list):
        return _words(value)
    if all(isinstance(item, dict) and "name" in item for item in value):
        return "\n\n".join(_named(item, level) for item in value)
    return "\n".join("- " + _item(item).replace("\n", "\n  ") for item in value)


def _named(item: dict[str, Any], level: int) -> str:
    fields = [
        f"**{_label(key)}**\n\n{_block(value, level + 1)}" for key, value in item.items() if key != "name" and value
    ]
    name = " ".join(str(item["name"] or "").split()) or "Unnamed"
    return "\n\n".join([f"{'#' * min(level, 6)} {name}", *fields])


def _item(item: Any) -> str:
    """A finding, or the like: where it is, its first field, and then the others under their names."""
    if not isinstance(item, dict):
        return _words(item)
    place = f"¶{item['paragraph']}: " if item.get("paragraph") else ""
    fields = [(key, _words(value)) for key, value in item.items() if key != "paragraph" and value not in (None, "")]
    first = "".join(words for _, words in fields[:1])
    return "\n".join([place + first, *(f"- {_label(key)}: {words}" for key, words in fields[1:])])


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return "; ".join(map(_words, value))
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _label(key: str) -> str:
    return re.sub(r"[\s_-]+", " ", key).strip().capitalize()
