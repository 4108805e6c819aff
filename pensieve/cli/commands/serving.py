"""The commands that keep running, and the way in to the desk."""

from typing import Annotated

from typer import Argument, Option
lazy from django.conf import settings

from pensieve.cli.commands.app import app
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output, say
lazy from pensieve import server
lazy from pensieve.supervisor import prepare, supervise
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.sign_in import issue_link
lazy from pipeline.actions.users import find_person

PORT = 8000
Port = Annotated[int, Option(metavar="N", min=0, max=65535, help="The desk's port.")]


@app.command()
def serve(
    port: Port = PORT,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run the desk, the API and a worker, until stopped."""
    with workspace():
        server.serve(host, port)


@app.command()
def worker() -> None:
    """Advance runs in the background, until stopped."""
    with workspace():
        stopping = prepare()
        say("The worker is running. Stop it with Ctrl-C.")
        supervise(stopping)


@app.command()
def sign_in_link(user: Annotated[str, Argument(metavar="USER")], port: Port = PORT) -> None:
    """Print a one-time link with which a user chooses a new password."""
    with workspace():
        path = issue_link(find_person(user).pk, by=operator())
        output((settings.DESK_URL or f"http://127.0.0.1:{port}") + path)
