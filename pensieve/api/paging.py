"""Lists: their filters, and one page of them."""

from typing import Any, ClassVar

from django.db.models import Model, QuerySet
from pydantic import BaseModel, Field

from pensieve.shapes import Shape
from pipeline.errors import NotFound

MAX_LIMIT = 1000


class Paging(BaseModel):
    """A subclass adds filters. Each is matched exactly by its name, unless `LOOKUPS` says how."""

    LOOKUPS: ClassVar[dict[str, str]] = {}

    limit: int = Field(default=50, ge=1, le=MAX_LIMIT)
    offset: int = Field(default=0, ge=0, le=2**31)

    def lookups(self) -> dict[str, Any]:
        chosen = self.model_dump(exclude={"limit", "offset"}, exclude_none=True)
        return {lookup: value for name, value in chosen.items() if (lookup := self.LOOKUPS.get(name, name))}


class Page[Item: Shape](Shape):
    items: list[Item]
    count: int = Field(description="Of all that match, on every page.")
    limit: int
    offset: int


def paged[Item: Shape](rows: QuerySet[Any], query: Paging, shape: type[Item]) -> Page[Item]:
    """The ids come first, so that the rows which an offset passes over are neither joined nor read."""
    matching = rows.filter(**query.lookups())
    ids = list(matching.values_list("pk", flat=True)[query.offset : query.offset + query.limit])
    return page_of(list(rows.filter(pk__in=ids)), matching.count(), query, shape)


def listed[Item: Shape](rows: list[Any], query: Paging, shape: type[Item]) -> Page[Item]:
    return page_of(rows[query.offset : query.offset + query.limit], len(rows), query, shape)


def page_of[Item: Shape](rows: list[Any], count: int, query: Paging, shape: type[Item]) -> Page[Item]:
    return Page[shape](items=shape.many(rows), count=count, limit=query.limit, offset=query.offset)  # type: ignore[valid-type]


def found[Row: Model](rows: QuerySet[Row], pk: int) -> Row:
    if not (row := next(iter(rows.filter(pk=pk)), None)):
        raise NotFound(f"There is no {rows.model._meta.verbose_name} {pk}.")
    return row
