"""The `pensieve` command. Nothing heavy is imported until a command runs, so that `--help` is instant."""

from pensieve.cli.commands import app


def main() -> None:
    app(prog_name="pensieve")
