"""What flows, steps and artifacts may be called."""

import re

NAME = re.compile(r"\w[\w-]{0,59}")
MAX_PATH = 200
# The engine's own files in a project and its export.
RESERVED = ("topic.md", "queries.json", "plan.json", "status.json")
_PART = re.compile(r"\w([\w .+-]*[\w+-])?")


def is_safe_name(name: str) -> bool:
    """Whether it can be a path inside an export, on any system."""
    return len(name) <= MAX_PATH and all(_PART.fullmatch(part) for part in name.split("/"))


def artifact_problem(name: str) -> str:
    if not is_safe_name(name):
        return (
            f"'{name[:MAX_PATH]}' cannot name an artifact. Use a relative path of letters, digits, dots and hyphens, "
            f"of at most {MAX_PATH} characters, such as 'notes/draft.md'."
        )
    if name.lower().partition("/")[0] in RESERVED:
        return f"Pensieve keeps a file of its own as '{name.partition('/')[0]}'. Choose another name."
    return ""
