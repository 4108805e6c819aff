"""Reading and changing what runs have made."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, RunId, app
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output
lazy from pensieve.cli import editor, reports
lazy from pensieve.cli.listing import list_runs
lazy from pipeline.actions.editing import lock_paragraph
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.recipes import recipes as stored_recipes
lazy from pipeline.actions.runs import find_run


@app.command()
def runs(
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Only the newest N.")] = None, as_json: AsJson = False
) -> None:
    """List runs, newest first."""
    with workspace():
        list_runs(limit, as_json=as_json)


@app.command()
def show(
    run_id: RunId,
    artifact: Annotated[str, Argument(help="Print this artifact of the run's project, such as draft.md.")] = "",
    as_json: AsJson = False,
) -> None:
    """Show a run's stages and artifacts, or print one artifact."""
    with workspace():
        if artifact:
            reports.show_artifact(find_run(run_id), artifact, as_json=as_json)
        else:
            reports.show_run(find_run(run_id), as_json=as_json)


@app.command()
def edit(
    run_id: RunId,
    artifact: Annotated[str, Argument(help="Such as outline.md.")],
    file: Annotated[Path | None, Option(metavar="PATH", help="The new text. Without it, $EDITOR opens.")] = None,
) -> None:
    """Save a new version of one of a run's artifacts."""
    with workspace():
        editor.edit(run_id, artifact, file)


@app.command()
def lock(
    run_id: RunId,
    artifact: Annotated[str, Argument(help="Such as draft.md.")],
    paragraph: Annotated[int, Argument(help="Counted from 1, with headings.")],
    unlock: Annotated[bool, Option("--unlock", help="Let agents change it again.")] = False,
) -> None:
    """Keep every agent from changing a paragraph."""
    with workspace():
        words = lock_paragraph(run_id, artifact, paragraph, version=None, by=operator(), locked=not unlock)
        output(f"{'Unlocked' if unlock else 'Locked'}: {words}")


@app.command()
def export(run_id: RunId, folder: Annotated[Path, Argument(help="A new or empty folder.")]) -> None:
    """Write a project's artifacts and its status.json to a folder, as files."""
    with workspace():
        editor.export(run_id, folder)


@app.command()
def recipes() -> None:
    """List the recipes that brews have left."""
    with workspace():
        found = [f"{each.run_id:>5}  {each.flow:<16}  {each.name}" for each in stored_recipes()]
        output("\n".join(found) or "There are no recipes yet. Each brew that a model completes leaves one.")
