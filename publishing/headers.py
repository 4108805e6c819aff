"""Front matter as people write it, which is often not valid YAML or does not mean what YAML says."""

import re
import tomllib
from contextlib import suppress
from textwrap import dedent
from typing import Any

import yaml

from publishing.errors import BadArticle

FIELDS = {
    "title": "title",
    "slug": "slug",
    "tags": "tags",
    "draft": "draft",
    "published": "published",
    **dict.fromkeys(["description", "summary", "excerpt"], "description"),
    **dict.fromkeys(["date", "pubdate", "publishedat"], "date"),
    **dict.fromkeys(["author", "authors"], "author"),
}

_OPENING = re.compile(r"\s*(?P<mark>---|\+\+\+)[ \t]*(?P<language>(?i:ya?ml|toml|json|js|javascript|coffee))?[ \t]*\n")
_CLOSING = re.compile(r"^(?:---+|\.\.\.|\+\+\+)[ \t]*$\n?", re.MULTILINE)
_KEY = re.compile(r"""["']?([^\W\d][\w:.-]*?(?: \w+)?)["']?[ \t]*:(?:\s|$)|(\w+):(?!//)""")
_CONTINUES_A_VALUE = re.compile(r"$|[ \t\]}]|-(?: |$)")


def split_header(text: str) -> tuple[dict[str, Any], str]:
    """The fields that we use, under their names in FIELDS, and the text after the header."""
    opening = _OPENING.match(text)
    if not opening:
        return {}, text
    closing = _CLOSING.search(text, opening.end())
    header = text[opening.end() : closing.start() if closing else None]
    language = (opening["language"] or ("toml" if opening["mark"] == "+++" else "")).lower()
    if not language and not _is_front_matter(header, closed=bool(closing)):
        return {}, text
    if not closing:
        raise BadArticle(f"The front matter is never closed. End it with a line of {opening['mark']}.")
    values = _values(header, language, first_line=opening[0].count("\n") + 1)
    fields = {field: values[key] for key, field in reversed(FIELDS.items()) if values.get(key, "") != ""}
    return fields, text[closing.end() :]


def _is_front_matter(header: str, *, closed: bool) -> bool:
    """Or else the text opens with a rule."""
    lines = [line for line in header.split("\n") if line.strip() and not line.startswith("#")]
    keys = [_key(line.strip() if line is lines[0] else line) for line in lines]
    if not keys:
        return closed and not header.strip()
    if keys[0].lower() == "title" or (keys[0] in FIELDS and closed):
        return True
    only_keys = all(key or _CONTINUES_A_VALUE.match(line) for key, line in zip(keys, lines, strict=True))
    # "Note: a sentence." between two rules is prose. A header has keys in lower case, or a title.
    return closed and only_keys and bool(keys[0]) and any(key[:1].islower() or key.lower() == "title" for key in keys)


def _key(line: str) -> str:
    match = _KEY.match(line)
    return match[1] or match[2] if match else ""


def _values(header: str, language: str, first_line: int) -> dict[str, Any]:
    if language in ("", "yaml", "yml"):
        entries = _entries(header, first_line)
        return {key: _value(FIELDS[key], written) for key, written in entries.items() if key in FIELDS}
    if language != "toml":
        return {}  # Such a header may be a program, so it is not read.
    try:
        return {key.lower(): value for key, value in tomllib.loads(header).items()}
    except tomllib.TOMLDecodeError as error:
        raise BadArticle(f"The front matter is not valid TOML: {error}.") from None


def _entries(header: str, first_line: int) -> dict[str, str]:
    """Each key's value as written. Read one by one, a slip in one cannot spoil the rest."""
    entries: dict[str, str] = {}
    key = ""
    for number, line in enumerate(dedent(header).split("\n"), first_line):
        if match := _KEY.match(line):
            key = _key(line).lower()
            entries[key] = line[match.end() :]
        elif _CONTINUES_A_VALUE.match(line):
            entries[key] = f"{entries.get(key, '')}\n{line}"
        elif not line.startswith("#"):
            raise BadArticle(f"Line {number} of the front matter is not `key: value`. Indent it, or end the header.")
    return entries


def _value(field: str, written: str) -> Any:
    as_written = " ".join(written.split())
    is_prose = field in ("title", "description")
    if is_prose and not as_written.startswith(('"', "'", "|", ">")):
        return as_written  # YAML would cut it at " #", or make a list of "[Draft]".
    with suppress(yaml.YAMLError, RecursionError):
        entry = f"value: {written.expandtabs(2)}"
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(entry, yaml.BaseLoader)):
            return as_written  # A few aliases can stand for more than the memory holds.
        # BaseLoader builds only strings, lists and mappings: "no" and "1.10" stay as they are.
        value = yaml.load(entry, yaml.BaseLoader)["value"]
        if value or not (field == "tags" and re.match(r"#\S", as_written)):
            return "" if as_written in ("null", "~") else value
    return as_written
