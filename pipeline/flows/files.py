"""Gathers and checks the prompts and schemas that a flow names."""

import json
from collections.abc import Collection
from pathlib import Path

from jinja2 import TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from pipeline.errors import BadInput
from pipeline.flows.yaml_text import read_text, suggestion

BUILTIN = Path(__file__).parent / "builtin"
COMMON = BUILTIN / "common"


class FlowFiles:
    """A name is looked up in the flow's own folder, then among the common files, and nowhere else."""

    def __init__(self, folder: Path) -> None:
        self.folders = (folder.resolve(), COMMON.resolve())
        self.texts: dict[str, str] = {}

    def add_prompt(self, name: str, *, variables: Collection[str]) -> None:
        if name in self.texts:
            return
        try:
            template = SandboxedEnvironment().parse(self._read(name))
            unknown = meta.find_undeclared_variables(template) - set(variables)
        except TemplateSyntaxError as error:
            raise BadInput(f"{name}:{error.lineno}: {error.message}") from None
        for variable in sorted(unknown):
            raise BadInput(f"{name} uses '{variable}', which is not a parameter. {suggestion(variable, variables)}")
        for included in meta.find_referenced_templates(template):
            if included is None:
                raise BadInput(f"{name} must name the files that it includes in quotes.")
            self.add_prompt(included, variables=variables)

    def add_schema(self, name: str) -> None:
        from jsonschema import Draft202012Validator, SchemaError

        try:
            schema = json.loads(self._read(name))
            Draft202012Validator.check_schema(schema)
        except json.JSONDecodeError as error:
            raise BadInput(f"{name}:{error.lineno}: This is not valid JSON: {error.msg}.") from None
        except SchemaError as error:
            raise BadInput(f"{name} is not a valid JSON Schema: {error.message}.") from None
        if not isinstance(schema, dict) or schema.get("type") != "object" or not schema.get("properties"):
            raise BadInput(f'{name} must describe an object: give it "type": "object" and "properties".')

    def _read(self, name: str) -> str:
        for folder in self.folders:
            path = (folder / name).resolve()
            if path.is_relative_to(folder) and path.is_file():
                self.texts[name] = read_text(path)
                return self.texts[name]
        raise BadInput(f"There is no file '{name}' in the flow's folder.")
