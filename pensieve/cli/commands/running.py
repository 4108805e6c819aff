"""Starting runs, and the runtime controls."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, Budget, Offline, PublicSources, RunId, Sources, app
from pensieve.cli.opening import workspace
lazy from pensieve.cli import foreground, given, reports
lazy from pipeline.actions import controls
lazy from pipeline.actions.controls import cancel_run, pause_run, retry_stage
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.starting import Commission, start_run
lazy from pipeline.flows.flow import PauseMode


@app.command()
def write(
    topic: Annotated[str, Argument(help="With none, one is taken from the backlog or the program.")] = "",
    flow: Annotated[str, Option(metavar="NAME_OR_FILE", help="The flow to run; research-blog by default.")] = "",
    preset: Annotated[str, Option(metavar="NAME", help="A named set of settings.")] = "",
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting. Repeatable.")] = None,
    sources: Sources = None,
    public_sources: PublicSources = None,
    draft: Annotated[Path | None, Option(metavar="FILE", help="Start from a draft of your own.")] = None,
    recipe: Annotated[str, Option(metavar="NAME_OR_RUN_ID", help="Start from an earlier brew's recipe.")] = "",
    pause: Annotated[
        Literal["none", "after_each_stage", "after_each_iteration"] | None, Option(help="When to stop for you.")
    ] = None,
    no_web: Annotated[bool, Option("--no-web", help="Do not search the web.")] = False,
    offline: Offline = False,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Run a flow to its end, with live progress."""
    with workspace():
        chosen, brief = given.flow_and_brief(flow, topic)
        commission = Commission(
            flow=chosen.model_copy(update={"pause_mode": PauseMode.NONE}),  # Only a setting makes this command pause.
            brief=brief,
            draft=given.draft(draft) if draft else "",
            recipe=recipe,
            pause_mode=PauseMode(pause) if pause else None,
            preset=preset,
            parameters=given.settings(settings),
            sources=given.sources(sources, public_sources),
            offline=offline,
            web=not no_web,
            budget_usd=budget,
        )
        foreground.drive(lambda by: start_run(commission, by=by), as_json=as_json)


@app.command()
def resume(run_id: RunId, budget: Budget = None, offline: Offline = False, as_json: AsJson = False) -> None:
    """Go on from where a run stopped."""
    with workspace():
        foreground.resume(run_id, budget_usd=budget, offline=offline, as_json=as_json)


@app.command("next")
def execute_next(run_id: RunId, as_json: AsJson = False) -> None:
    """Do a paused run's next stage, then pause again."""
    with workspace():
        foreground.drive(lambda by: controls.execute_next(run_id, by=by), as_json=as_json)


@app.command("all")
def execute_all(run_id: RunId, as_json: AsJson = False) -> None:
    """Take a run to its end, whatever its pause mode."""
    with workspace():
        foreground.drive(lambda by: controls.execute_all(run_id, by=by), as_json=as_json)


@app.command()
def pause(run_id: RunId, as_json: AsJson = False) -> None:
    """Stop a run once the work in flight is saved."""
    with workspace():
        reports.show_run(pause_run(run_id, by=operator()), as_json=as_json)


@app.command()
def cancel(run_id: RunId, as_json: AsJson = False) -> None:
    """Put a run aside. It can be resumed."""
    with workspace():
        reports.show_run(cancel_run(run_id, by=operator()), as_json=as_json)


@app.command()
def retry(
    run_id: RunId,
    step: Annotated[str, Option(metavar="NAME", help="Go back to this step instead.")] = "",
    as_json: AsJson = False,
) -> None:
    """Do the failed or the last stage again, on the latest inputs."""
    with workspace():
        foreground.drive(lambda by: retry_stage(run_id, by=by, step=step), as_json=as_json)
