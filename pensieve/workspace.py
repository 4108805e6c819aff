"""The workspace is made and migrated on first use, so there is no set-up step."""

import os
import secrets
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from pipeline.errors import BadInput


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


def open_workspace() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "pensieve.settings"
    django.setup()
    with FileLock(settings.WORKSPACE / "locks" / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
