"""Finds a flow by its name or file."""

from functools import cache
from pathlib import Path

from pipeline.errors import BadInput
from pipeline.flows.files import BUILTIN
from pipeline.flows.flow import Flow
from pipeline.flows.overrides import apply
from pipeline.flows.validation import validate
from pipeline.flows.yaml_flow import compile_yaml
from pipeline.flows.yaml_text import suggestion


def builtin_paths() -> dict[str, Path]:
    return {path.parent.name.replace("_", "-"): path for path in sorted(BUILTIN.glob("*/flow.*"))}


@cache
def builtin_flow(name: str) -> Flow:
    paths = builtin_paths()
    if name not in paths:
        raise BadInput(f"There is no flow '{name}'. {suggestion(name, paths)}")
    return load_flow(paths[name])


def load_flow(path: Path) -> Flow:
    flow = validate(compile_yaml(path), str(path))
    for name, preset in flow.presets.items():
        try:
            apply(flow, preset.overrides)
        except BadInput as error:
            raise BadInput(f"{path}: In the preset '{name}': {error}") from None
    return flow
