"""The commands that keep running, and the way in to the desk."""

from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import app
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output, say

PORT = 8000
Port = Annotated[int, Option(metavar="N", min=0, max=65535, help="The desk's port.")]


@app.command()
def serve(
    port: Port = PORT,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run the desk, the API and a worker, until stopped."""
    with workspace():
        from pensieve import server

        server.serve(host, port)


@app.command()
def worker() -> None:
    """Advance runs in the background, until stopped."""
    with workspace():
        from pensieve.supervisor import prepare, supervise

        stopping = prepare()
        say("The worker is running. Stop it with Ctrl-C.")
        supervise(stopping)


@app.command()
def sign_in_link(user: Annotated[str, Argument(metavar="USER")], port: Port = PORT) -> None:
    """Print a one-time link with which a user chooses a new password."""
    with workspace():
        from django.conf import settings

        from pipeline.actions.permissions import operator
        from pipeline.actions.sign_in import issue_link
        from pipeline.actions.users import find_person

        path = issue_link(find_person(user).pk, by=operator())
        output((settings.DESK_URL or f"http://127.0.0.1:{port}") + path)
