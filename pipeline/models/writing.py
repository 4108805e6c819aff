"""The engine's frequent writes, with their SQL written out once. `save` spends most of its time writing it anew.

Neither function calls a model's `save` or sends a signal.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.core.exceptions import ObjectNotUpdated
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model


def insert[Row: Model](row: Row) -> Row:
    """As a new row, whatever id it had."""
    [(row.pk,)] = _write(row, *_insertion(type(row)), is_new=True)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, *names: str) -> None:
    if not _write(row, *_change(type(row), names), is_new=False):
        raise ObjectNotUpdated(f"{row} is no longer stored.")


def _write(row: Model, sql: str, fields: Sequence[Any], *, is_new: bool) -> list[tuple[Any, ...]]:
    connection = connections[DEFAULT_DB_ALIAS]
    values = [field.get_db_prep_save(field.pre_save(row, is_new), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


@cache
def _insertion(model: Any) -> tuple[str, list[Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({places}) RETURNING id', fields


@cache
def _change(model: Any, names: tuple[str, ...]) -> tuple[str, list[Any]]:
    fields = list(map(model._meta.get_field, names))
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE id = %s RETURNING id', [*fields, model._meta.pk]
