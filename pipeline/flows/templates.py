"""What a prompt may do: show a parameter, choose between texts and include a file.

Jinja's sandbox keeps a template from Python's objects, but not from looping for ever or filling the memory.
"""

from collections.abc import Iterable

from jinja2 import nodes

from pipeline.errors import BadInput

MAX_FILLED = 200_000  # Characters.
MAX_PARTS = 5000  # Texts, tags and values, with those of each file that is included, as often as it is.
FILTERS = ("capitalize", "int", "length", "lower", "title", "trim", "upper")
_ALLOWED = (
    *(nodes.Output, nodes.TemplateData, nodes.Const, nodes.Name, nodes.Include),
    *(nodes.If, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not),
)
_ADVICE = (
    "A prompt may show a parameter, choose with 'if', 'include' a file and use the filters "
    f"{', '.join(FILTERS)}. Put text that only looks like a tag between {{% raw %}} and {{% endraw %}}."
)


def checked_parts(template: nodes.Template, name: str) -> int:
    """Call it before anything else reads the template, since Jinja works out constants as it compiles."""
    parts = list(template.find_all(nodes.Node))
    for node in parts:
        if not _is_allowed(node):
            raise BadInput(f"{name}:{node.lineno}: {_ADVICE}")
    return within_limit(len(parts), name)


def within_limit(parts: int, name: str) -> int:
    if parts > MAX_PARTS:
        raise BadInput(f"{name} has over {MAX_PARTS:,} tags and values, with the files that it includes. Simplify it.")
    return parts


def joined(pieces: Iterable[str], name: str) -> str:
    text = ""
    for piece in pieces:
        if len(text := text + piece) > MAX_FILLED:
            raise BadInput(f"The prompt {name} is over {MAX_FILLED:,} characters. Give the long part as a source.")
    return text


def _is_allowed(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter):
        return node.name in FILTERS
    if isinstance(node, nodes.List | nodes.Tuple):
        return all(isinstance(item, nodes.Const) for item in node.items)
    return isinstance(node, _ALLOWED)
