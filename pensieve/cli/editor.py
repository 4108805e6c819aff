"""A project's artifacts, out to the disk and back."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from pensieve.cli.terminal import output, say
from pipeline.actions.editing import edit_artifact
from pipeline.actions.exporting import exported_files
from pipeline.actions.permissions import operator
from pipeline.actions.runs import find_run, newest_version
from pipeline.engine.staleness import stale_artifacts
from pipeline.errors import BadInput, PensieveError
from pipeline.models import Artifact
from pipeline.text_files import read_text


def edit(run_id: int, name: str, file: Path | None) -> None:
    current = newest_version(find_run(run_id), name)
    source = file or _edited_copy(current)
    try:
        saved = edit_artifact(run_id, name, read_text(source), replaces=current.version, by=operator())
    except PensieveError as error:
        raise BadInput(f"{error} Your text is in {source}.") from None
    if not file:
        source.unlink()
    run = find_run(run_id)
    output(f"{name} is unchanged." if saved == current else f"Saved {saved}.")
    if stale := stale_artifacts(run.project):
        say(f"Stale now: {', '.join(stale)}.")
    if saved != current and run.status == run.Status.PAUSED:
        say(f"{run.message}\n  pensieve resume {run.pk}")


def export(run_id: int, folder: Path) -> None:
    files = exported_files(find_run(run_id))
    try:
        if folder.exists() and any(folder.iterdir()):
            raise BadInput(f"{folder} is not empty, and nothing in it will be overwritten. Name a new folder.")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None
    output(f"Wrote {len(files)} files to {folder}.")


def _edited_copy(artifact: Artifact) -> Path:
    command = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    if not command:
        raise BadInput("No editor is set. Set EDITOR, or give the new text with --file.")
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", suffix=f"-{Path(artifact.name).name}", delete=False
    ) as copy:
        copy.write(artifact.text)
    try:
        subprocess.run([*command, copy.name], check=True)
    except OSError, subprocess.CalledProcessError:
        raise BadInput(f"{command[0]} failed, so nothing was saved. Your text is in {copy.name}.") from None
    return Path(copy.name)
