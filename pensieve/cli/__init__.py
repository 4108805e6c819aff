"""The `pensieve` command. Nothing heavy is imported until a command runs, so that `--help` is instant."""

import io
import sys

from pensieve.cli.commands import app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Results are piped into files, whatever the locale.
    app(prog_name="pensieve")
