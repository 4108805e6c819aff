"""Fills an empty database from an archive: all of it, or nothing."""

from collections.abc import Collection, Iterator

from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from pensieve.backup.archive import Heading, Reader, Row
from pensieve.backup.tables import Table, tables_at
from pensieve.workspace import migrate, require_known, schema_lock
from pipeline.errors import BadInput

FILLED_BY_MIGRATING = ("auth_permission", "django_content_type")


def restore(archive: Reader) -> dict[str, int]:
    """Builds the schema that the archive was made under, loads it, and only then migrates to today's."""
    migrations = archive.header.migrations
    with schema_lock():
        # SQLite changes a schema inside a transaction only if its checks were turned off before it began.
        with connection.constraint_checks_disabled(), transaction.atomic():
            loader = MigrationLoader(connection)
            require_known(migrations, loader, archive.name)
            _require_empty(tables_at(loader.applied_migrations, loader).values())
            _migrate_to(migrations)
            _load(archive, tables_at(migrations, loader))
        migrate()
    return archive.counts


def _require_empty(tables: Collection[Table]) -> None:
    if used := [table.name for table in tables if table.name not in FILLED_BY_MIGRATING and table.has_rows()]:
        raise BadInput(
            f"The database is not empty ({', '.join(used[:3])}), so nothing was restored. "
            "Point DATABASE_URL or PENSIEVE_HOME at a new one, and restore before any other command."
        )


def _migrate_to(migrations: Collection[tuple[str, str]]) -> None:
    """The database may be new, or be migrated already to a later schema than the archive's."""
    executor = _executor()
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    in_order = {(each.app_label, each.name): each for each, _ in whole}
    applied, wanted = set(executor.loader.applied_migrations), set(migrations)
    executor.migrate([], plan=[(each, True) for key, each in reversed(in_order.items()) if key in applied - wanted])
    _executor().migrate([], plan=[(each, False) for key, each in in_order.items() if key in wanted - applied])


def _executor() -> MigrationExecutor:
    # PostgreSQL alters no table while checks of rows that an earlier migration wrote are still deferred.
    return MigrationExecutor(connection, lambda *_: connection.check_constraints())


def _load(archive: Reader, tables: dict[str, Table]) -> None:
    for statement in connection.ops.sql_flush(no_style(), list(tables), allow_cascade=True):
        _execute(statement)  # Migrations make rows of their own, which the archive has too.
    for heading, rows in archive.tables():
        _load_table(archive, tables.get(heading.table), heading, rows)
    try:
        connection.check_constraints()
    except IntegrityError:
        raise archive.damaged() from None
    for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables.values()]):
        _execute(statement)


def _load_table(archive: Reader, table: Table | None, heading: Heading, rows: Iterator[Row]) -> None:
    if table is None or sorted(heading.columns) != sorted(table.heading.columns):
        raise BadInput(
            f"{archive.name} has a table {heading.table} that this release does not know in that form, so nothing "
            f"was restored. Use the release that made it ({archive.header.release}) or a later one."
        )
    try:
        table.insert(heading.columns, rows)
    except (DataError, IntegrityError, ValueError, TypeError, IndexError) as error:
        archive.read_to_the_end()  # Damage would explain it, and shows only there.
        cause = " ".join(str(error).split())[:300]
        raise BadInput(
            f"This database refuses a row of {table.name}, so nothing was restored: {cause}. "
            "Mend the row where the backup was made, and make another."
        ) from None


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
