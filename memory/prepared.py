"""Queries that are written out once. Django takes several times as long to write one as the database to answer it.

Decorate a function that returns a queryset. It is called once, so the query must depend on its arguments alone:
positional ones are ids or names, which are filled in at each call, and keywords are settings, each with a query of
its own. An id may be None.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

_FIRST_STAND_IN = -1_234_567_890  # No id is negative.


def prepared[**Arguments, Row: Model](query: Callable[Arguments, QuerySet[Row]]) -> Callable[Arguments, list[Row]]:
    """Gives model instances, without any that the query selects as related."""

    def run(*ids: Arguments.args, **settings: Arguments.kwargs) -> list[Row]:
        model, sql, parameters = _statement(query, ids, settings)
        return list(model._default_manager.raw(sql, parameters))

    return run


def prepared_values[**Arguments](
    query: Callable[Arguments, QuerySet[Any, Any]],
) -> Callable[Arguments, list[tuple[Any, ...]]]:
    """For a `values_list` of numbers and text. Anything else comes as the database holds it."""

    def run(*ids: Arguments.args, **settings: Arguments.kwargs) -> list[tuple[Any, ...]]:
        _, sql, parameters = _statement(query, ids, settings)
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    return run


def _statement(query: Callable[..., Any], ids: Sequence[Any], settings: dict[str, Any]) -> tuple[Any, str, list[Any]]:
    stand_ins = tuple(_stand_in(each, place) for place, each in enumerate(ids))
    model, sql, parameters = _written(query, connection.vendor, stand_ins, **settings)
    real = dict(zip(stand_ins, ids, strict=True))
    return model, sql, [real.get(each, each) if isinstance(each, int | str) else each for each in parameters]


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
