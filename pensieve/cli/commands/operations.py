"""Looking after a workspace."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Annotated

import typer
from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, app
from pensieve.cli.opening import plain_errors
from pensieve.cli.terminal import Exit, output, output_json, say
from pipeline.errors import BadInput
lazy from pensieve.backup import restoring
lazy from pensieve.backup.archive import Reader
lazy from pensieve.backup.saving import back_up, private_file
lazy from pensieve.doctor.examination import examine
lazy from pensieve.workspace import database_errors, load_settings

STANDARD_STREAM = Path("-")


@app.command()
def doctor(
    only: Annotated[list[str] | None, Option(metavar="CHECK", help="Make just this check. Repeatable.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check the database, worker, model, search, site and mail, and say how to mend each."""
    findings = []
    with plain_errors():
        for finding in examine(only or []):
            findings.append(finding)
            if not as_json:
                output(f"{finding.status:<8}{finding.check:<12}{finding.message}")
    healthy = all(finding.status != "fault" for finding in findings)
    if as_json:
        output_json({"ok": healthy, "checks": [vars(finding) for finding in findings]})
    raise typer.Exit(Exit.DONE if healthy else Exit.FAILED)


@app.command()
def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="Where to write it, or - for standard output.")],
    force: Annotated[bool, Option("--force", help="Replace FILE if it is there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the whole database to one file. Runs can go on meanwhile."""
    with _workspace_as_it_is():
        piped = file == STANDARD_STREAM
        if piped and (as_json or sys.stdout.isatty()):
            raise BadInput("With -, standard output is the backup. Send it to a file or a pipe, and leave out --json.")
        with nullcontext(sys.stdout.buffer) if piped else private_file(file, replace=force) as destination:
            counts = back_up(destination)
    _report("Backed up", counts, as_json=as_json)


@app.command()
def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A backup, or - for standard input.")], as_json: AsJson = False
) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup of either."""
    with _workspace_as_it_is():
        piped = file == STANDARD_STREAM
        with nullcontext(sys.stdin.buffer) if piped else _opened(file) as source:
            counts = restoring.restore(Reader(source, "The input" if piped else str(file)))
    _report("Restored", counts, as_json=as_json)


@contextmanager
def _workspace_as_it_is() -> Iterator[None]:
    with plain_errors(), database_errors():
        load_settings()
        yield


def _opened(file: Path) -> IO[bytes]:
    try:
        return file.open("rb")
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}.") from None


def _report(done: str, counts: dict[str, int], *, as_json: bool) -> None:
    projects, posts = counts.get("pipeline_project", 0), counts.get("publishing_publication", 0)
    say(f"{done} {sum(counts.values()):,} rows (projects: {projects:,}; posts: {posts:,}).")
    if as_json:
        output_json({"rows": counts})
