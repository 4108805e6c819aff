"""What steers every run: the backlog, the program and the configuration."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import PublicSources, Sources, app, group
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output
lazy from pensieve.cli import given
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.topics import inject_topic
lazy from pipeline.actions.workspace import change_setting, save_configuration, save_program
lazy from pipeline.models import Configuration, Program
lazy from pipeline.text_files import read_text

app.add_typer(program := group("Show or load the research program."), name="program")
app.add_typer(config := group("Show or change the workspace's configuration."), name="config")


@app.command()
def inject(
    title: str,
    notes: Annotated[str, Option(metavar="TEXT", help="What the article should cover.")] = "",
    tier: Annotated[int, Option(metavar="1|2|3", help="Tier 1 is written first.")] = 2,
    sources: Sources = None,
    public_sources: PublicSources = None,
) -> None:
    """Add a topic to the backlog."""
    with workspace():
        topic = inject_topic(
            title, notes=notes, tier=tier, sources=given.sources(sources, public_sources), by=operator()
        )
        output(f"Queued in tier {topic.tier}: {topic.title}")


@program.command("show")
def show_program() -> None:
    """Print the program as a program.md."""
    with workspace():
        output(Program.current_text())


@program.command("load")
def load_program(file: Path) -> None:
    """Make a program.md the program of new runs."""
    with workspace():
        save_program(read_text(file), str(file), by=operator())
        output(f"New runs follow {file}.")


@config.command("show")
def show_config() -> None:
    """Print the configuration as a config.yaml, with its defaults."""
    with workspace():
        output(Configuration.current().as_yaml())


@config.command("load")
def load_config(file: Path) -> None:
    """Replace the configuration with a config.yaml."""
    with workspace():
        save_configuration(read_text(file), str(file), by=operator())
        output(f"The configuration is now that of {file}.")


@config.command("set", context_settings={"ignore_unknown_options": True})
def set_config(key: Annotated[str, Argument(help="Such as budget.run.")], value: str) -> None:
    """Change one setting."""
    with workspace():
        change_setting(key, value, by=operator())
        output(f"{key} is now {value}.")
