"""The workspace is made and migrated on first use, so there is no set-up step."""

import multiprocessing
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from pipeline.errors import BadInput, PensieveError

ADVISORY_LOCK = int.from_bytes(b"pensieve")


def secret_key(home: Path) -> str:
    """Makes the folder too. Only its owner may enter, since it holds keys and private documents."""
    file = home / "secret_key"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "locks" / "workspace.lock"):
            if not file.exists() or not file.stat().st_size:
                file.touch(mode=0o600)
                file.write_text(secrets.token_urlsafe(50))
        return file.read_text().strip()
    except OSError as error:
        raise BadInput(
            f"Cannot use {home} as the workspace: {error.strerror}. Set PENSIEVE_HOME to a folder of yours."
        ) from None


def load_settings() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "pensieve.settings"
    if hasattr(os, "fork"):
        # Django-Q makes a queue as it loads. With any other method that starts a second Python, to track its locks.
        multiprocessing.set_start_method("fork", force=True)
    django.setup()


def open_workspace() -> None:
    load_settings()
    migrate()
    if connection.vendor == "postgresql" and not settings.SECRET_KEY_IS_GIVEN:
        _adopt_the_shared_key()


@contextmanager
def database_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        cause = str(error).strip().splitlines()[0]
        raise PensieveError(f"The database cannot be used: {cause}. Check DATABASE_URL and the disk.") from None


def migrate() -> None:
    with schema_lock():
        executor = MigrationExecutor(connection)
        require_known(executor.loader.applied_migrations, executor.loader, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def require_known(migrations: Iterable[tuple[str, str]], loader: MigrationLoader, whose: str) -> None:
    replaced = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    for app, name in migrations:
        if app in loader.migrated_apps and (app, name) not in loader.disk_migrations and (app, name) not in replaced:
            raise BadInput(f"{whose} is from a later release of Pensieve (it has {app}.{name}). Upgrade this one.")


@contextmanager
def schema_lock() -> Iterator[None]:
    """One process migrates at a time. With PostgreSQL the others may be on other machines."""
    if connection.vendor == "sqlite":
        with FileLock(settings.WORKSPACE / "locks" / "migrate.lock", is_singleton=True):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def _adopt_the_shared_key() -> None:
    """A worker drops a task that was signed with another key, so all take the key of the first to come."""
    from django_q.conf import Conf

    from pipeline.models.installation import SharedKey

    shared, _ = SharedKey.objects.get_or_create(pk=1, defaults={"value": settings.SECRET_KEY})
    settings.SECRET_KEY = Conf.SECRET_KEY = shared.value
