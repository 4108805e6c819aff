"""Gathers and checks the prompts and schemas that a flow names."""

from collections.abc import Callable, Collection
from pathlib import Path

from jinja2 import TemplateSyntaxError, meta, nodes
from jinja2.sandbox import SandboxedEnvironment

from pipeline.errors import BadInput
from pipeline.flows.names import is_safe_name
from pipeline.flows.templates import checked_parts, within_limit
from pipeline.text_files import read_text
from pipeline.wording import suggestion

BUILTIN = Path(__file__).parent / "builtin"
COMMON = BUILTIN / "common"
MAX_INCLUDED_DEPTH = 10
Lookup = Callable[[str], str | None]


def in_folder(folder: Path) -> Lookup:
    root = folder.resolve()

    def lookup(name: str) -> str | None:
        path = (root / name).resolve()
        return read_text(path) if path.is_relative_to(root) and path.is_file() else None

    return lookup


class FlowFiles:
    """A name is looked up among the flow's own files, then among the common ones, and nowhere else."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self.texts: dict[str, str] = {}
        self.own: dict[str, str] = {}
        self._parts: dict[str, int] = {}  # Of each prompt that has been checked.
        self._schemas: set[str] = set()

    def add_prompt(self, name: str, *, variables: Collection[str], depth: int = 0) -> None:
        if depth > MAX_INCLUDED_DEPTH:
            raise BadInput(f"{name} includes itself, or lies more than {MAX_INCLUDED_DEPTH} includes deep.")
        if name in self._parts:
            return
        template, parts = _parsed(self.read(name), name, variables)
        for include in template.find_all(nodes.Include):
            if not (isinstance(include.template, nodes.Const) and isinstance(include.template.value, str)):
                raise BadInput(f"{name} must name each file that it includes in quotes.")
            self.add_prompt(include.template.value, variables=variables, depth=depth + 1)
            parts += self._parts[include.template.value]
        self._parts[name] = within_limit(parts, name)

    def add_schema(self, name: str) -> None:
        from pipeline.flows.schemas import check_schema  # Slow to import.

        if name not in self._schemas:
            check_schema(self.read(name), name)
            self._schemas.add(name)

    def read(self, name: str) -> str:
        if is_safe_name(name):
            if (text := self._lookup(name)) is not None:
                self.own[name] = self.texts[name] = text
            elif (text := in_folder(COMMON)(name)) is not None:
                self.texts[name] = text
        if name not in self.texts:
            raise BadInput(f"There is no file '{name}' beside the flow. Add it, or mend the name.")
        return self.texts[name]


def _parsed(text: str, name: str, variables: Collection[str]) -> tuple[nodes.Template, int]:
    within_limit(text.count("{{") + text.count("{%"), name)
    try:
        template = SandboxedEnvironment().parse(text)
        parts = checked_parts(template, name)
        unknown = meta.find_undeclared_variables(template) - set(variables)
    except TemplateSyntaxError as error:
        raise BadInput(f"{name}:{error.lineno}: {error.message}") from None
    except RecursionError, ValueError:
        raise BadInput(f"{name} is nested too deeply, or holds too long a number.") from None
    for variable in sorted(unknown):
        raise BadInput(f"{name} uses '{variable}', which is not a parameter. {suggestion(variable, variables)}")
    return template, parts
