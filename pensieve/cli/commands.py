"""Every command with its options. Each only translates them for the code that does the work."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pensieve.cli.opening import plain_errors, workspace
from pensieve.cli.terminal import output


def _group(help: str) -> typer.Typer:
    return typer.Typer(
        help=help, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = _group("An editorial desk: a topic goes in, and a checked and cited article comes out.")
app.add_typer(flows := _group("Check flows."), name="flows")
app.add_typer(program := _group("Show or load the research program."), name="program")
app.add_typer(config := _group("Show or change the workspace's configuration."), name="config")

RunId = Annotated[int, Argument(metavar="RUN_ID", min=1, max=2**63 - 1)]
AsJson = Annotated[bool, Option("--json", help="Put one JSON value on standard output.")]
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for the audit trail.")]
Budget = Annotated[float | None, Option(metavar="DOLLARS", help="The most that the run may spend.")]
Offline = Annotated[bool, Option("--offline", help="Use no model. The result is only a preview.")]
Sources = Annotated[
    list[str] | None, Option("--source", metavar="FILE_FOLDER_OR_URL", help="A source to draw on. Repeatable.")
]
PublicSources = Annotated[
    list[str] | None,
    Option("--public-source", metavar="FILE_OR_FOLDER", help="A source that anyone may read already. Repeatable."),
]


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


@app.command()
def publish(files: Annotated[list[Path], Argument(metavar="FILE...")], reason: Reason, as_json: AsJson = False) -> None:
    """Put Markdown written elsewhere on the live site, marked as not checked."""
    with workspace():
        from pensieve.cli import reports
        from pipeline.actions.overrides import publish_articles
        from pipeline.actions.permissions import operator
        from publishing.files import file_key, read_article

        articles = [(file_key(file), read_article(file)) for file in files]
        reports.list_posts(publish_articles(articles, by=operator(), reason=reason), as_json=as_json)


@app.command()
def inject(
    title: str,
    notes: Annotated[str, Option(metavar="TEXT", help="What the article should cover.")] = "",
    tier: Annotated[int, Option(metavar="1|2|3", help="Tier 1 is written first.")] = 2,
) -> None:
    """Add a topic to the backlog."""
    with workspace():
        from pipeline.actions.permissions import operator
        from pipeline.actions.workspace import add_topic

        topic = add_topic(title, notes=notes, tier=tier, by=operator())
        output(f"Queued in tier {topic.tier}: {topic.title}")


@app.command()
def worker() -> None:
    """Advance runs in the background, until stopped."""
    with workspace():
        from pensieve.supervisor import supervise

        supervise()


@flows.command("check")
def check_flow(file: Path) -> None:
    """Validate a flow's file."""
    with plain_errors():
        from pipeline.flows.catalog import load_flow

        flow = load_flow(file)
        output(f"{file} is a valid flow: {flow.name}, with the steps {', '.join(step.name for step in flow.steps)}.")


@program.command("show")
def show_program() -> None:
    """Print the program as a program.md."""
    with workspace():
        from pipeline.models import Program

        output(Program.current_text())


@program.command("load")
def load_program(file: Path) -> None:
    """Make a program.md the program of new runs."""
    with workspace():
        from pipeline.actions.permissions import operator
        from pipeline.actions.workspace import save_program
        from pipeline.flows.yaml_text import read_text

        save_program(read_text(file), str(file), by=operator())
        output(f"New runs follow {file}.")


@config.command("show")
def show_config() -> None:
    """Print the configuration as a config.yaml, with its defaults."""
    with workspace():
        from pipeline.models import Configuration

        output(Configuration.current().as_yaml())


@config.command("load")
def load_config(file: Path) -> None:
    """Replace the configuration with a config.yaml."""
    with workspace():
        from pipeline.actions.permissions import operator
        from pipeline.actions.workspace import save_configuration
        from pipeline.flows.yaml_text import read_text

        save_configuration(read_text(file), str(file), by=operator())
        output(f"The configuration is now that of {file}.")


@config.command("set", context_settings={"ignore_unknown_options": True})
def set_config(key: Annotated[str, Argument(help="Such as budget.run.")], value: str) -> None:
    """Change one setting."""
    with workspace():
        from pipeline.actions.permissions import operator
        from pipeline.actions.workspace import change_setting

        change_setting(key, value, by=operator())
        output(f"{key} is now {value}.")
