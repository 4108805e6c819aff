"""Writes the database as it stood at one moment, while runs go on."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from pensieve.backup import archive
from pensieve.backup.tables import tables_at
from pensieve.workspace import require_known
from pipeline.errors import BadInput, PensieveError

# Not `atomic`, which on SQLite takes the write lock and would stall every run.
BEGIN = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


def back_up(file: IO[bytes]) -> dict[str, int]:
    """The number of rows in each table. It migrates nothing, so it can be the first thing that a new release does."""
    with _snapshot():
        loader = MigrationLoader(connection)
        applied = sorted(key for key in loader.applied_migrations if key[0] in loader.migrated_apps)
        if not applied:
            raise BadInput("The database has never been used. Check PENSIEVE_HOME and DATABASE_URL.")
        require_known(applied, loader, "The database")
        header = archive.Header(release=version("django-pensieve"), created_at=timezone.now(), migrations=applied)
        tables = tables_at(applied, loader).values()
        return archive.write(file, header, ((table.heading, table.rows()) for table in tables))


@contextmanager
def private_file(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    """Only its owner may read it, and it takes its name only once it is whole."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a file. Name one, such as pensieve.backup, or give - for standard output.")
    if path.exists() and not replace:
        raise BadInput(f"{path} is there already. Name another file, or add --force to replace it.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".pensieve-") as folder:
            partial = Path(folder, "partial")
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file)
            partial.replace(path)
    except OSError as error:
        raise PensieveError(f"Cannot write {path}: {error.strerror}. Check the folder and the disk.") from None


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
