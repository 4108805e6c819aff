"""Reading and changing what runs have made."""

from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, RunId, app
from pensieve.cli.opening import workspace


@app.command()
def runs(
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Only the newest N.")] = None, as_json: AsJson = False
) -> None:
    """List runs, newest first."""
    with workspace():
        from pensieve.cli import reports

        reports.list_runs(limit, as_json=as_json)


@app.command()
def show(
    run_id: RunId,
    artifact: Annotated[str, Argument(help="Print this file of the run's project, such as draft.md.")] = "",
    as_json: AsJson = False,
) -> None:
    """Show a run's stages and files, or one of the files."""
    with workspace():
        from pensieve.cli import reports
        from pipeline.actions.runs import find_run

        if artifact:
            reports.show_artifact(find_run(run_id), artifact, as_json=as_json)
        else:
            reports.show_run(find_run(run_id), as_json=as_json)
