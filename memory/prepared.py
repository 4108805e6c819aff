"""Queries that are written out once. Django takes several times as long to write one as the database to answer it.

Decorate a function that returns a queryset. It is called once, so the query must depend on its arguments alone:
positional ones are ids or names, which are filled in at each call, and keywords are settings, each with a query of
its own. An id may be None.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model, QuerySet

_FIRST_STAND_IN = -1_234_567_890  # No id is negative.


def prepared[**Arguments, Row: Model](query: Callable[Arguments, QuerySet[Row]]) -> Callable[Arguments, list[Row]]:
    """Gives model instances. The query must select no related ones, and no annotation."""

    def run(*ids: Arguments.args, **settings: Arguments.kwargs) -> list[Row]:
        model, columns, rows = _ask(query, ids, settings)
        return list(map(_reader(model, columns), rows))

    return run


def prepared_values[**Arguments](
    query: Callable[Arguments, QuerySet[Any, Any]],
) -> Callable[Arguments, list[tuple[Any, ...]]]:
    """For a `values_list` of numbers and text. Anything else comes as the database holds it."""

    def run(*ids: Arguments.args, **settings: Arguments.kwargs) -> list[tuple[Any, ...]]:
        return _ask(query, ids, settings)[2]

    return run


def _ask(
    query: Callable[..., Any], ids: Sequence[Any], settings: dict[str, Any]
) -> tuple[Any, tuple[str, ...], list[tuple[Any, ...]]]:
    """The model, the columns and the rows."""
    stand_ins = tuple(_stand_in(each, place) for place, each in enumerate(ids))
    model, sql, parameters = _written(query, connection.vendor, stand_ins, **settings)
    real = dict(zip(stand_ins, ids, strict=True))
    with connection.cursor() as cursor:
        cursor.execute(sql, [real.get(each, each) if isinstance(each, int | str) else each for each in parameters])
        return model, tuple(column[0] for column in cursor.description), list(cursor.fetchall())


@cache
def _reader(model: Any, columns: tuple[str, ...]) -> Callable[[Sequence[Any]], Any]:
    """What `raw` works out anew for every query."""
    unopened = connections.create_connection(DEFAULT_DB_ALIAS)  # A thread's own would be kept from closing.
    fields = {field.column: field for field in model._meta.concrete_fields}
    names = [fields[column].attname for column in columns]
    conversions = [
        (place, convert, column)
        for place, column in enumerate(fields[name].cached_col for name in columns)
        for convert in (*unopened.ops.get_db_converters(column), *column.get_db_converters(unopened))
    ]

    def read(row: Sequence[Any]) -> Any:
        values = list(row)
        for place, convert, column in conversions:
            values[place] = convert(values[place], column, unopened)
        return model.from_db(DEFAULT_DB_ALIAS, names, values)

    return read


def _stand_in(value: object, place: int) -> int | str | None:
    if value is None:  # It is asked for in other words.
        return None
    return str(_FIRST_STAND_IN + place) if isinstance(value, str) else _FIRST_STAND_IN + place


@lru_cache(maxsize=256)
def _written(
    query: Callable[..., Any], vendor: str, ids: tuple[int | str | None, ...], **settings: Any
) -> tuple[Any, str, Sequence[Any]]:
    queryset = query(*ids, **settings)
    sql, parameters = queryset.query.sql_with_params()
    if any(each is not None and each not in parameters for each in ids):
        raise TypeError(f"{query.__name__} must pass each of its ids to the database unchanged.")
    return queryset.model, sql, parameters
