"""Gathers and checks the prompts and schemas that a flow names."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from jinja2 import TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from pipeline.errors import BadInput
from pipeline.flows.names import is_safe_name
from pipeline.flows.yaml_text import read_text, suggestion

BUILTIN = Path(__file__).parent / "builtin"
COMMON = BUILTIN / "common"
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

    def add_prompt(self, name: str, *, variables: Collection[str]) -> None:
        if name in self.texts:
            return
        try:
            template = SandboxedEnvironment().parse(self.read(name))
            unknown = meta.find_undeclared_variables(template) - set(variables)
        except TemplateSyntaxError as error:
            raise BadInput(f"{name}:{error.lineno}: {error.message}") from None
        except RecursionError:
            raise BadInput(f"{name} is nested too deeply.") from None
        for variable in sorted(unknown):
            raise BadInput(f"{name} uses '{variable}', which is not a parameter. {suggestion(variable, variables)}")
        for included in meta.find_referenced_templates(template):
            if included is None:
                raise BadInput(f"{name} must name the files that it includes in quotes.")
            self.add_prompt(included, variables=variables)

    def add_schema(self, name: str) -> None:
        from jsonschema import Draft202012Validator, SchemaError

        try:
            schema = json.loads(self.read(name))
            Draft202012Validator.check_schema(schema)
        except json.JSONDecodeError as error:
            raise BadInput(f"{name}:{error.lineno}: This is not valid JSON: {error.msg}.") from None
        except SchemaError as error:
            raise BadInput(f"{name} is not a valid JSON Schema: {error.message}.") from None
        except RecursionError:
            raise BadInput(f"{name} is nested too deeply.") from None
        if not isinstance(schema, dict) or schema.get("type") != "object" or not schema.get("properties"):
            raise BadInput(f'{name} must describe an object: give it "type": "object" and "properties".')

    def read(self, name: str) -> str:
        if is_safe_name(name):
            if (text := self._lookup(name)) is not None:
                self.own[name] = self.texts[name] = text
            elif (text := in_folder(COMMON)(name)) is not None:
                self.texts[name] = text
        if name not in self.texts:
            raise BadInput(f"There is no file '{name}' beside the flow. Add it, or mend the name.")
        return self.texts[name]
