"""Flows of your own."""

from pathlib import Path

from pensieve.cli.commands.app import app, group
from pensieve.cli.opening import plain_errors
from pensieve.cli.terminal import output

app.add_typer(flows := group("Check flows."), name="flows")


@flows.command("check")
def check_flow(file: Path) -> None:
    """Validate a flow's file."""
    with plain_errors():
        from pipeline.flows.catalog import load_flow

        flow = load_flow(file)
        output(f"{file} is a valid flow: {flow.name}, with the steps {', '.join(step.name for step in flow.steps)}.")
