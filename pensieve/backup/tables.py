"""The rows of any model, in a form that both databases give and take without loss."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from pensieve.backup.archive import Heading, Row

# What describes one installation while it runs, and would mislead another: sign-ins, the queue, the signing key.
LEFT_OUT = ("sessions.", "axes.", "django_q.", "pipeline.worker", "pipeline.sharedkey")
BATCH = 100  # A row may hold a whole document.
MICROSECOND = timedelta(microseconds=1)

Convert = Callable[[Any], Any]
_CODECS: dict[str, tuple[Convert, Convert]] = {
    "DateTimeField": (datetime.isoformat, datetime.fromisoformat),
    "DateField": (date.isoformat, date.fromisoformat),
    "TimeField": (time.isoformat, time.fromisoformat),
    "DurationField": (lambda span: span // MICROSECOND, lambda count: count * MICROSECOND),
    "UUIDField": (str, UUID),
    "DecimalField": (str, Decimal),
    "BinaryField": (lambda data: b64encode(data).decode(), b64decode),
}


@dataclass(frozen=True)
class Table:
    model: type[models.Model]

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @property
    def heading(self) -> Heading:
        return Heading(table=self.name, columns=list(self._fields))

    def has_rows(self) -> bool:
        return self.model._base_manager.exists()

    def rows(self) -> Iterator[Row]:
        """JSON is taken as its text, which keeps the order of keys and tells `null` from no value."""
        fields = self._fields.values()
        wanted = [Cast(f.attname, models.TextField()) if _kind(f) == "JSONField" else f.attname for f in fields]
        encoders = {at: _CODECS[_kind(field)][0] for at, field in enumerate(fields) if _kind(field) in _CODECS}
        for row in self.model._base_manager.order_by("pk").values_list(*wanted).iterator(BATCH):
            yield _converted(row, encoders)

    def insert(self, columns: list[str], rows: Iterable[Row]) -> None:
        """In SQL, because saving a model would stamp it with the present time."""
        fields = [self._fields[column] for column in columns]
        decoders = {at: _decoder(field) for at, field in enumerate(fields) if _kind(field) in _CODECS}
        decoded = (_converted(row, decoders) for row in rows)
        quote = connection.ops.quote_name
        target = f"{quote(self.name)} ({', '.join(map(quote, columns))})"
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "sqlite":
                while batch := list(islice(decoded, BATCH)):
                    cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", batch)
                return
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in decoded:
                    copy.write_row(row)

    @property
    def _fields(self) -> dict[str, models.Field[Any, Any]]:
        return {str(field.column): field for field in self.model._meta.local_concrete_fields if not field.generated}


def tables_at(migrations: Collection[tuple[str, str]], loader: MigrationLoader) -> dict[str, Table]:
    """The tables as those migrations left them, which need not be as today's models have them."""
    apps = loader.project_state([key for key in migrations if key in loader.graph.nodes]).apps
    return {
        model._meta.db_table: Table(model)
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and not model._meta.label_lower.startswith(LEFT_OUT)
    }


def _kind(field: models.Field[Any, Any]) -> str:
    return _kind(field.target_field) if isinstance(field, models.ForeignKey) else field.get_internal_type()


def _decoder(field: models.Field[Any, Any]) -> Convert:
    decode = _CODECS[_kind(field)][1]
    adapt = partial(field.get_db_prep_save, connection=connections[DEFAULT_DB_ALIAS])
    return decode if _kind(field) == "BinaryField" else lambda value: adapt(decode(value))


def _converted(row: Iterable[Any], converters: dict[int, Convert]) -> Row:
    values = list(row)
    for at, convert in converters.items():
        if values[at] is not None:
            values[at] = convert(values[at])
    return values
