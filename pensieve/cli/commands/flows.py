"""Flows of your own."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pensieve.cli.commands.app import AsJson, app, group
from pensieve.cli.opening import plain_errors, workspace
from pensieve.cli.terminal import output, output_json, say
lazy from pipeline.actions import flows as flow_actions
lazy from pipeline.actions.flows import all_flows, find_flow, find_source, save_flow
lazy from pipeline.actions.permissions import operator
lazy from pipeline.flows.catalog import definition_among, load_flow, source_files
lazy from pipeline.flows.describing import outline

app.add_typer(flows := group("Check, add and list flows."), name="flows")


@flows.command("check")
def check_flow(file: Path) -> None:
    """Validate a flow's .at or YAML file, and list what in it will be ignored."""
    with plain_errors():
        flow = load_flow(file)
        steps = ", ".join(step.name for step in flow.steps)
        output("\n".join([*flow.notices, f"{file} is a valid flow: {flow.name}, with the steps {steps}."]))


@flows.command("list")
def list_flows(as_json: AsJson = False) -> None:
    """List the flows that this workspace can run."""
    with workspace():
        listed = [flow for flow in all_flows() if flow.listed]
        if as_json:
            output_json([flow.model_dump(include={"name", "description", "triggers"}) for flow in listed])
            return
        width = max(len(flow.name) for flow in listed)
        for flow in listed:
            output("  ".join([flow.name.ljust(width), flow.description, *flow.triggers]).rstrip())


@flows.command("show")
def show_flow(
    name: str, source: Annotated[bool, Option("--source", help="Print its file, to copy and adapt.")] = False
) -> None:
    """Show a flow's steps and the ways between them."""
    with workspace():
        if source:
            files = find_source(name)
            output(files.pop(definition_among(files)))
            if files:
                say(f"It also needs {', '.join(files)}, which its page at the desk shows.")
        else:
            output("\n".join(outline(find_flow(name))))


@flows.command("add")
def add_flow(
    file: Path, name: Annotated[str, Option(metavar="TEXT", help="Another name than the one in the file.")] = ""
) -> None:
    """Keep a flow in the workspace, with the files that it names. It replaces yours of that name."""
    with workspace():
        flow = save_flow(source_files(file), by=operator(), name=name).compiled()
        output("\n".join([*flow.notices, f"Saved {flow.name}. Run it with: pensieve write TOPIC --flow {flow.name}"]))


@flows.command("remove")
def remove_flow(name: str) -> None:
    """Remove a flow from the workspace. Its runs keep their own copy."""
    with workspace():
        flow_actions.remove_flow(name, by=operator())
        output(f"Removed {name}.")
