"""BM25 in two ordinary tables, so that both databases rank alike and every script is searched as sources are.

The tables hold only whole numbers. Those are quick to look up, and add up alike in any order.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection

from memory.models import Posting
from memory.ranking import rarity, term_weight
from memory.words import terms

# What bounds a search, however long the brief and however large the memory.
QUERY_CHARACTERS = 12_000
QUERY_TERMS = 60
POSTINGS_READ = 15_000

_PRECISION = 100
_ROWS_PER_STATEMENT = 5000


class Shelf(IntEnum):
    """A term's id leaves its shelf's number when divided by four. The term with that very id counts the items."""

    CELLAR = 1
    ASIDE = 2  # Entries that are not active, which only the check for duplicates looks at.
    TOPICS = 3


class Item(NamedTuple):
    id: int
    owner_id: int | None
    text: str


def keys(text: str) -> Counter[str]:
    return Counter(_without_ending(term) for term in terms(text))


def lock() -> None:
    """Makes other writers of memory wait until this transaction ends."""
    _count({Shelf.CELLAR: 0})


def add(shelf: Shelf, items: Sequence[Item]) -> None:
    usual_length = 60 if shelf == Shelf.TOPICS else 10
    postings = []
    for item in items:
        counts = keys(item.text)
        length = counts.total() / usual_length
        for key, count in counts.items():
            weight = math.ceil(term_weight(count, length) * _PRECISION)
            postings.append((_hashed(key) + shelf, item.owner_id or 0, item.id, weight))
    _count({shelf: len(items), **Counter(term for term, *_ in postings)})
    _execute("INSERT INTO memory_posting (term, owner, item, weight) VALUES {}", sorted(postings))


def remove(shelf: Shelf, item_ids: Sequence[int]) -> None:
    found = Posting.objects.filter(item__in=item_ids).values_list("pk", "term")
    postings = {pk: term for pk, term in found if term % 4 == shelf}
    _count({shelf: -len(item_ids), **{term: -number for term, number in Counter(postings.values()).items()}})
    _execute("DELETE FROM memory_posting WHERE id IN ({})", [(pk,) for pk in postings])


def search(shelf: Shelf, query: str, *, owner_id: int | None, limit: int) -> list[int]:
    """The ids of the best matches, best first; among equals, the newest."""
    scored = _execute(
        """WITH wanted (term, worth) AS (VALUES {})
        SELECT item FROM wanted CROSS JOIN memory_posting AS posting
        WHERE posting.term = wanted.term AND owner IN (0, %s)
        GROUP BY item ORDER BY SUM(worth * weight) DESC, item DESC LIMIT %s""",
        list(_telling_terms(shelf, query[:QUERY_CHARACTERS])),
        owner_id or 0,
        limit,
    )
    return [item for (item,) in scored]


def _telling_terms(shelf: Shelf, query: str) -> Iterator[tuple[int, int]]:
    """The query's rarest and most repeated terms, with their worth."""
    asked = {term + shelf: emphasis for term, emphasis in _emphases(query)}
    lookup = "SELECT id, holders FROM memory_term WHERE id IN ({}) AND holders > 0"
    holders = dict(_execute(lookup, [(term,) for term in (shelf, *asked)]))
    items = holders.pop(shelf, 0)
    worth = {term: rarity(number, items) * asked[term] for term, number in holders.items()}
    read = 0
    for term in sorted(worth, key=lambda term: (-worth[term], term))[:QUERY_TERMS]:
        if not read or read + holders[term] <= POSTINGS_READ:
            read += holders[term]
            yield term, math.ceil(worth[term] * _PRECISION)


@lru_cache(maxsize=32)  # Every stage of a run asks both shelves about the same brief.
def _emphases(query: str) -> tuple[tuple[int, float], ...]:
    return tuple((_hashed(key), 1 + math.log(count)) for key, count in keys(query).items())


@lru_cache(maxsize=50_000)
def _hashed(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=7).digest()) * 4


def _count(changes: Mapping[int, int]) -> None:
    _execute(
        """INSERT INTO memory_term (id, holders) VALUES {}
        ON CONFLICT (id) DO UPDATE SET holders = memory_term.holders + excluded.holders""",
        sorted(changes.items()),
    )


def _execute(statement: str, rows: Sequence[tuple[int, ...]], *parameters: int) -> list[Any]:
    """Runs a statement with a list of numbers in it, if there are any. The ORM is too slow at long lists."""
    results: list[Any] = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_PER_STATEMENT):
            shape = f"({','.join(['%d'] * len(rows[0]))})"
            values = ",".join([shape % row for row in rows[start : start + _ROWS_PER_STATEMENT]])
            cursor.execute(statement.format(values), parameters or None)
            results += cursor.fetchall() if cursor.description else []
    return results


def _without_ending(term: str) -> str:
    """The stemmer knows only English. In other languages, a word's beginning does nearly as well as its stem."""
    if term[0].isdigit():
        return term
    if "가" <= term[0] <= "힣":
        return term[:2]
    return term[:8] if term.isascii() else term[:5]
