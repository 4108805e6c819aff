"""What was typed, as values. Only the command line may name paths on this machine."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, builtin_paths, load_flow
from pipeline.flows.flow import Flow
from pipeline.library.given import GivenSource, read_given


def flow(name_or_file: str) -> Flow:
    path = Path(name_or_file)
    if name_or_file not in builtin_paths() and (path.suffix or path.is_file()):
        return load_flow(path)
    return builtin_flow(name_or_file)


def settings(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise BadInput(f"--set takes KEY=VALUE, and '{pair}' has no '='.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs or ())}


def sources(private: Sequence[str] | None, public: Sequence[str] | None) -> list[GivenSource]:
    return [*read_given(private or ()), *read_given(public or (), public=True)]
