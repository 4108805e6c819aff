"""BM25 in two ordinary tables, so that both databases rank alike and every script is searched as sources are."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from django.db import connection

from memory.models import Posting, Term
from memory.ranking import rarity, term_weight
from memory.words import terms

# What bounds a search, however long the brief and however large the memory.
QUERY_CHARACTERS = 12_000
QUERY_TERMS = 100
POSTINGS_READ = 15_000

_EVERYTHING = ""
_ROWS_PER_STATEMENT = 2000


class Shelf(StrEnum):
    CELLAR = "cellar"
    ASIDE = "aside"  # Entries that are not active, which only the check for duplicates looks at.
    TOPICS = "topics"


class Item(NamedTuple):
    id: int
    owner_id: int | None
    text: str


def keys(text: str) -> Counter[str]:
    return Counter(_without_ending(term) for term in terms(text))


def lock() -> None:
    """Makes other writers of memory wait until this transaction ends."""
    _count(Shelf.CELLAR, Counter({_EVERYTHING: 0}))


def add(shelf: Shelf, items: Sequence[Item]) -> None:
    held = [keys(item.text) for item in items]
    holders = Counter(key for counts in held for key in counts)
    ids = _count(shelf, Counter({_EVERYTHING: len(items), **holders}))
    usual_length = 60 if shelf == Shelf.TOPICS else 10
    postings = []
    for item, counts in zip(items, held, strict=True):
        length = counts.total() / usual_length
        postings += [(ids[key], item.owner_id or 0, item.id, term_weight(n, length)) for key, n in counts.items()]
    _execute("INSERT INTO memory_posting (term, owner, item, weight) VALUES {}", sorted(postings))


def remove(shelf: Shelf, item_ids: Sequence[int]) -> None:
    postings = list(Posting.objects.filter(item__in=item_ids).values_list("pk", "term"))
    texts = dict(Term.objects.filter(shelf=shelf, pk__in={term for _, term in postings}).values_list("pk", "text"))
    gone = Counter(texts[term] for _, term in postings if term in texts) + Counter({_EVERYTHING: len(item_ids)})
    _count(shelf, Counter({key: -number for key, number in gone.items()}))
    Posting.objects.filter(pk__in=[pk for pk, term in postings if term in texts]).delete()


def search(shelf: Shelf, query: str, *, owner_id: int | None, limit: int) -> list[int]:
    """The ids of the best matches, best first; among equals, the newest."""
    scored = _execute(
        """WITH wanted (term, worth) AS (VALUES {})
        SELECT item FROM wanted CROSS JOIN memory_posting AS posting
        WHERE posting.term = wanted.term AND owner IN (0, %s)
        GROUP BY item ORDER BY SUM(CAST(worth * weight AS INTEGER)) DESC, item DESC LIMIT %s""",
        list(_telling_terms(shelf, keys(query[:QUERY_CHARACTERS]))),
        owner_id or 0,
        limit,
    )
    return [item for (item,) in scored]


def _telling_terms(shelf: Shelf, asked: Counter[str]) -> Iterator[tuple[int, int]]:
    """The query's rarest and most repeated terms, with their worth. Whole numbers add up alike in any order."""
    known = Term.objects.filter(shelf=shelf, text__in=[_EVERYTHING, *asked], holders__gt=0)
    found = {text: (pk, holders) for text, pk, holders in known.values_list("text", "pk", "holders")}
    _, documents = found.pop(_EVERYTHING, (0, 0))
    worth = {text: rarity(holders, documents) * (1 + math.log(asked[text])) for text, (_, holders) in found.items()}
    read = 0
    for text in sorted(worth, key=lambda text: (-worth[text], text))[:QUERY_TERMS]:
        pk, holders = found[text]
        if not read or read + holders <= POSTINGS_READ:
            read += holders
            yield pk, round(worth[text] * 1000)


def _count(shelf: Shelf, changes: Counter[str]) -> dict[str, int]:
    """Adds to the terms' numbers of holders, and gives their ids."""
    return dict(
        _execute(
            """INSERT INTO memory_term (shelf, text, holders) VALUES {}
            ON CONFLICT (shelf, text) DO UPDATE SET holders = memory_term.holders + excluded.holders
            RETURNING text, id""",
            [(shelf.value, text, change) for text, change in changes.items()],
        )
    )


def _execute(statement: str, rows: Sequence[tuple[Any, ...]], *parameters: int) -> list[Any]:
    """Runs a statement that has a list of VALUES. With no rows there is nothing to run."""
    results = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_PER_STATEMENT):
            batch = rows[start : start + _ROWS_PER_STATEMENT]
            values = ", ".join([f"({', '.join(['%s'] * len(batch[0]))})"] * len(batch))
            cursor.execute(statement.format(values), [*(value for row in batch for value in row), *parameters])
            results += cursor.fetchall() if cursor.description else []
    return results


def _without_ending(term: str) -> str:
    """The stemmer knows only English. In other languages, a word's beginning does nearly as well as its stem."""
    if term[0].isdigit():
        return term[:20]
    if "가" <= term[0] <= "힣":
        return term[:2]
    return term[:8] if term.isascii() else term[:5]
