"""The commands that keep running."""

from pensieve.cli.commands.app import app
from pensieve.cli.opening import workspace


@app.command()
def worker() -> None:
    """Advance runs in the background, until stopped."""
    with workspace():
        from pensieve.supervisor import supervise

        supervise()
