"""Finds a flow by its name or file, and compiles it from either language."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import filterfalse
from pathlib import Path

from pipeline.errors import BadInput
from pipeline.flows.files import BUILTIN, FlowFiles, in_folder
from pipeline.flows.flow import Flow
from pipeline.flows.names import is_safe_name
from pipeline.flows.overrides import apply
from pipeline.flows.topology.compiler import compile_topology
from pipeline.flows.validation import validate
from pipeline.flows.yaml_flow import compile_yaml
from pipeline.text_files import MAX_BYTES, plain, read_text
from pipeline.wording import as_known, suggestion

SUFFIXES = (".at", ".yaml", ".yml")
MAX_FILES = 300


@cache
def builtin_paths() -> Mapping[str, Path]:
    return {path.parent.name.replace("_", "-"): path for path in sorted(BUILTIN.glob("*/flow.*"))}


@cache
def builtin_flow(name: str) -> Flow:
    paths = builtin_paths()
    if (name := as_known(name, paths)) not in paths:
        raise BadInput(f"There is no flow '{name}'. {suggestion(name, listed_builtins())}")
    return load_flow(paths[name])


def listed_builtins() -> list[str]:
    """Those that a person can start. The others serve commands such as `check`."""
    return [name for name in builtin_paths() if builtin_flow(name).listed]


def load_flow(path: Path) -> Flow:
    return _compile(read_text(path), str(path), FlowFiles(in_folder(path.parent)))


def source_files(path: Path) -> dict[str, str]:
    """A valid flow's file, and those beside it that it names."""
    text, files = read_text(path), FlowFiles(in_folder(path.parent))
    _compile(text, str(path), files)
    return {f"flow{'.at' if _is_topology(path.name) else '.yaml'}": text, **files.own}


def compile_files(files: Mapping[str, str]) -> Flow:
    """From texts alone: no name in them reaches this machine's disk."""
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        raise BadInput(f"A flow may have {MAX_FILES} files and {MAX_BYTES:,} characters in all. Shorten it.")
    return _compile_texts(tuple(files.items()))


def definition_name(text: str) -> str:
    """For a flow that was pasted, and so has no file name to tell its language."""
    return "flow.yaml" if re.match(r"\ufeff?(?:\s|#.*)*+(?:---|[\w-]+:)", text) else "flow.at"


def definition_among(files: Mapping[str, str]) -> str:
    found = [name for name in files if name.lower().endswith(SUFFIXES)]
    if len(found) != 1:
        given = f"There are {len(found)}: {', '.join(found)}" if found else "There is none"
        raise BadInput(f"A flow has one file that ends in .at or .yaml. {given}.")
    return found[0]


@lru_cache(maxsize=200)  # Every page that offers a choice of flows asks for them all.
def _compile_texts(pairs: tuple[tuple[str, str], ...]) -> Flow:
    files = {name: plain(text, name) for name, text in pairs}
    for name in filterfalse(is_safe_name, files):
        raise BadInput(f"'{name}' cannot name a flow's file. Use letters, digits, dots and hyphens.")
    origin = definition_among(files)
    return _compile(files[origin], origin, FlowFiles(files.get))


def _is_topology(origin: str) -> bool:
    return origin.lower().endswith(".at")


def _compile(text: str, origin: str, files: FlowFiles) -> Flow:
    compile_text = compile_topology if _is_topology(origin) else compile_yaml
    flow = validate(compile_text(text, origin, files), origin)
    for name, preset in flow.presets.items():
        try:
            apply(flow, preset.overrides)
        except BadInput as error:
            raise BadInput(f"{origin}: In the preset '{name}': {error}") from None
    return flow
