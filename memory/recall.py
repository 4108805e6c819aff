"""What a stage is given of memory: the shared part and its owner's, within budgets."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from django.db.models import QuerySet

from memory import index
from memory.budget import opening, tokens_in
from memory.identity import recall_identity
from memory.models import Entry, MemoryQuerySet, Note, Piece
from memory.prepared import prepared_values
from memory.prompts import cellar_line
from memory.recollection import CellarEntry, Passage, Recollection, VoiceRules

HABITS = (Entry.Kind.PREFERENCE, Entry.Kind.PATTERN)  # They hold whatever the subject, so relevance would miss them.
HABITS_SHARE = 1 / 3

# In tokens. They say how many rows are worth reading to fill a budget.
_SHORTEST_ENTRY, _SHORT_ENTRY, _SHORT_PIECE = 4, 12, 50


class _Row(NamedTuple):
    id: int
    kind: str
    text: str
    pinned: bool


def recall(about: str, *, owner_id: int, cellar_tokens: int, identity_tokens: int, topic_tokens: int) -> Recollection:
    identity, voice = recall_identity(owner_id, identity_tokens) if identity_tokens else ((), VoiceRules())
    entries = _cellar(about, owner_id, cellar_tokens) if cellar_tokens else []
    return Recollection(
        cellar=tuple(CellarEntry(id=entry.id, kind=entry.kind, text=entry.text) for entry in entries),
        identity=identity,
        topics=tuple(search_topics(about, owner_id=owner_id, tokens=topic_tokens)),
        voice=voice,
    )


def search_topics(query: str, *, owner_id: int, tokens: int) -> list[Passage]:
    """One passage for each note that matches, the best first. It holds the parts that match, in the note's order."""
    if not tokens:
        return []
    best = index.search(index.Shelf.TOPICS, query, owner_id=owner_id, limit=tokens // _SHORT_PIECE + 1)
    rows = _pieces(*best) if best else []
    chosen: dict[tuple[int, str], dict[int, str]] = {}
    for pk, note_id, title, text in sorted(rows, key=lambda row: best.index(row[0])):
        room = tokens - tokens_in(title) - 1
        if room > 0 and (tokens_in(text) <= room or not chosen):
            chosen.setdefault((note_id, title), {})[pk] = part = opening(text, room)
            tokens = room - tokens_in(part)
    return [
        Passage(
            id=note_id, kind=Note.Kind.TOPIC.value, title=title, text="\n\n".join(map(parts.__getitem__, sorted(parts)))
        )
        for (note_id, title), parts in chosen.items()
    ]


@prepared_values
def _pieces(*ids: int) -> QuerySet[Piece, Any]:
    return Piece.objects.filter(pk__in=ids).values_list("pk", "note_id", "note__title", "text")


def _cellar(about: str, owner_id: int, tokens: int) -> list[_Row]:
    newest = list(map(_Row._make, _newest(owner_id, most=tokens // _SHORTEST_ENTRY + 1)))
    if not newest:
        return []
    enough = tokens // _SHORT_ENTRY + 1
    best = index.search(index.Shelf.CELLAR, about, owner_id=owner_id, limit=enough)
    relevant = sorted(_rows(Entry.objects.filter(pk__in=best)), key=lambda entry: best.index(entry.id))
    pinned = [entry for entry in newest if entry.pinned]
    if sum(map(_cost, newest)) <= tokens:
        return list(dict.fromkeys([*pinned, *relevant, *newest]))

    entries = Entry.objects.recallable(owner_id)
    by_kind = [_rows(entries.filter(kind=kind).order_by("-pk")[:enough]) for kind in HABITS]
    habits = [entry for entry in chain(*zip_longest(*by_kind)) if entry and not entry.pinned]
    pinned = _fitting(pinned, tokens)
    reserved = _fitting(habits, int((tokens - sum(map(_cost, pinned))) * HABITS_SHARE))
    chosen = set(_fitting([*pinned, *relevant[:1], *reserved, *relevant, *habits], tokens))
    return [entry for entry in dict.fromkeys([*pinned, *relevant, *habits]) if entry in chosen]


@prepared_values
def _newest(owner_id: int, *, most: int) -> QuerySet[Entry, Any]:
    return Entry.objects.recallable(owner_id).order_by("-pinned", "-pk").values_list(*_Row._fields)[:most]


def _rows(entries: MemoryQuerySet[Entry]) -> list[_Row]:
    return list(map(_Row._make, entries.values_list(*_Row._fields)))


def _fitting(entries: Iterable[_Row], tokens: int) -> list[_Row]:
    taken = []
    for entry in dict.fromkeys(entries):
        if (cost := _cost(entry)) <= tokens:
            taken.append(entry)
            tokens -= cost
    return taken


def _cost(entry: _Row) -> int:
    return max(tokens_in(cellar_line(entry.kind, entry.text)), _SHORTEST_ENTRY)
