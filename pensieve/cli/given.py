"""What was typed, as values. Only the command line may name paths on this machine."""

from collections.abc import Sequence
from pathlib import Path

from pensieve.cli.terminal import say
from pipeline.actions.flows import find_flow, triggered
from pipeline.actions.runs import find_run
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_paths, load_flow
from pipeline.flows.flow import Flow
from pipeline.library.given import GivenSource, read_given
from pipeline.text_files import read_text

NOT_MARKDOWN = (".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf")


def flow_and_brief(name_or_file: str, topic: str) -> tuple[Flow, str]:
    """With no flow named, a topic such as `/write TOPIC` chooses one."""
    if not name_or_file and (found := triggered(topic)):
        return found
    path = Path(name_or_file)
    is_a_file = name_or_file.lower() not in builtin_paths() and (path.suffix or path.is_file())
    flow = load_flow(path) if is_a_file else find_flow(name_or_file or "research-blog")
    for notice in flow.notices:
        say(notice)
    return flow, topic


def draft(file: Path) -> str:
    if file.suffix.lower() in NOT_MARKDOWN:
        raise BadInput(
            f"{file} is not Markdown or plain text, which a draft must be. Save or export it as one of those."
        )
    if not (text := read_text(file)).strip():
        raise BadInput(f"{file} is empty.")
    return text


def draft_version(run_id: int, version: int) -> int:
    run = find_run(run_id)
    newest = run.deliverable()
    if not newest or not (found := run.project.artifacts.filter(name=newest.name, version=version).first()):
        raise BadInput(f"Run {run_id} has no version {version} of its draft.")
    return found.pk


def settings(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise BadInput(f"--set takes KEY=VALUE, and '{pair}' has no '='.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs or ())}


def sources(private: Sequence[str] | None, public: Sequence[str] | None) -> list[GivenSource]:
    return [*read_given(private or ()), *read_given(public or (), public=True)]
