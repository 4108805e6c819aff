"""Front matter that is valid YAML, as in notes, sources and the program.

It is here because this is the lowest package that needs it. An article's header may also be TOML or faulty YAML,
and `publishing.headers` reads that.
"""

import re

import yaml

LONGEST = 20_000  # YAML is slow to parse, and an import may hold thousands of notes.
FRONT_MATTER = re.compile(
    rf"\s*+---[ \t]*\n(?P<yaml>.{{0,{LONGEST}}}?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE
)


class NotYaml(ValueError):
    pass


def split_front_matter(text: str) -> tuple[dict[str, object], str]:
    """Its fields, with keys in lower case, and the body. A block that is no mapping is part of the body."""
    if not (block := FRONT_MATTER.match(text)):
        return {}, text
    try:
        # This loader leaves every value a string: a title may be "1984" or "No".
        fields = yaml.load(block["yaml"], yaml.BaseLoader)
    except yaml.YAMLError, RecursionError:
        raise NotYaml from None
    if not isinstance(fields, dict):
        return {}, text
    return {key.lower(): value for key, value in fields.items()}, text[block.end() :]
