"""Starting runs, steering them and answering them."""

from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, Budget, Offline, PublicSources, Reason, RunId, Sources, app
from pensieve.cli.opening import workspace


@app.command()
def write(
    topic: Annotated[str, Argument(help="With none, one is taken from the backlog or the program.")] = "",
    flow: Annotated[str, Option(metavar="NAME_OR_FILE", help="The flow to run.")] = "research-blog",
    preset: Annotated[str, Option(metavar="NAME", help="A named set of settings.")] = "",
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting. Repeatable.")] = None,
    sources: Sources = None,
    public_sources: PublicSources = None,
    no_web: Annotated[bool, Option("--no-web", help="Do not search the web.")] = False,
    offline: Offline = False,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Run a flow to its end, with live progress."""
    with workspace():
        from pensieve.cli import foreground, given
        from pipeline.actions.starting import Commission, start_run

        commission = Commission(
            flow=given.flow(flow),
            brief=topic,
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
        from pensieve.cli import foreground

        foreground.resume(run_id, budget_usd=budget, offline=offline, as_json=as_json)


@app.command()
def approve(run_id: RunId, reason: Reason, as_json: AsJson = False) -> None:
    """Pass the gate at which a run waits, and go on."""
    with workspace():
        from pensieve.cli import foreground
        from pipeline.actions.answers import approve_run

        foreground.drive(lambda by: approve_run(run_id, by=by, reason=reason), as_json=as_json)


@app.command()
def send_back(
    run_id: RunId,
    note: Annotated[str, Option(metavar="TEXT", help="What should change.")],
    sources: Sources = None,
    public_sources: PublicSources = None,
    as_json: AsJson = False,
) -> None:
    """Give a waiting run one more cycle, with a note."""
    with workspace():
        from pensieve.cli import foreground, given
        from pipeline.actions.answers import send_back_run

        added = given.sources(sources, public_sources)
        foreground.drive(lambda by: send_back_run(run_id, by=by, note=note, sources=added), as_json=as_json)


@app.command()
def reject(run_id: RunId, reason: Reason, as_json: AsJson = False) -> None:
    """End a run for good."""
    with workspace():
        from pensieve.cli import reports
        from pipeline.actions.overrides import reject_run
        from pipeline.actions.permissions import operator

        reports.show_run(reject_run(run_id, by=operator(), reason=reason), as_json=as_json)
