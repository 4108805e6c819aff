"""Changes to the Cellar. Call these inside a transaction."""

from collections.abc import Iterable, Sequence
from typing import Any

from memory import index
from memory.errors import BadMemory
from memory.index import Item, Shelf
from memory.models import MAX_ENTRY, Entry, Status
from memory.wording import key_of, known_kind, one_line, say_the_same

_NEIGHBOURS = 10


def new_entry(text: str, kind: str, **details: Any) -> Entry:
    """Checked, but not yet stored."""
    return _checked(Entry(text=text, kind=kind, **details))


def add(entries: Sequence[Entry]) -> None:
    index.lock()
    _shelve(Entry.objects.bulk_create(entries, batch_size=1000))


def twin_of(entry: Entry) -> Entry | None:
    return Entry.objects.filter(key=entry.key, owner=entry.owner_id).exclude(pk=entry.pk or 0).first()


def change(entry: Entry, **changes: Any) -> Entry:
    index.lock()
    index.remove(_shelf(entry), [entry.pk])
    for name, value in changes.items():
        setattr(entry, name, value)
    if twin := twin_of(_checked(entry)):
        if twin.status != Status.FORGOTTEN:
            raise BadMemory(f"Entry {twin.pk} says that already. Forget one of the two.")
        index.remove(_shelf(twin), [twin.pk])
        twin.delete()
    entry.save()
    _shelve([entry])
    return entry


def learn(entries: Iterable[Entry]) -> list[Entry]:
    """Stores those that say something new."""
    index.lock()
    add(learnt := unknown(entries))
    return learnt


def unknown(entries: Iterable[Entry]) -> list[Entry]:
    """Without what is in the Cellar, waits for approval or was forgotten, and with no two that say the same."""
    new: list[Entry] = []
    for entry in entries:
        is_repeated = any(entry.key == other.key or say_the_same(entry.text, other.text) for other in new)
        if not is_repeated and not _is_known(entry):
            new.append(entry)
    return new


def _is_known(entry: Entry) -> bool:
    if Entry.objects.within_reach(entry.owner_id).filter(key=entry.key).exists():
        return True
    shelves = (Shelf.CELLAR, Shelf.ASIDE)
    near = [
        pk for shelf in shelves for pk in index.search(shelf, entry.text, owner_id=entry.owner_id, limit=_NEIGHBOURS)
    ]
    return any(say_the_same(entry.text, other.text) for other in Entry.objects.filter(pk__in=near))


def _checked(entry: Entry) -> Entry:
    entry.text, entry.kind = one_line(entry.text), known_kind(entry.kind, Entry.Kind.values)
    if not entry.text:
        raise BadMemory("An entry cannot be empty. Write one sentence.")
    if len(entry.text) > MAX_ENTRY:
        raise BadMemory(
            f"An entry may have {MAX_ENTRY} characters, not {len(entry.text):,}. Shorten it, or make it a note."
        )
    entry.key = key_of(entry.text)
    return entry


def _shelve(entries: Sequence[Entry]) -> None:
    for shelf in dict.fromkeys(map(_shelf, entries)):
        index.add(shelf, [Item(entry.pk, entry.owner_id, entry.text) for entry in entries if _shelf(entry) == shelf])


def _shelf(entry: Entry) -> Shelf:
    return Shelf.CELLAR if entry.status == Status.ACTIVE else Shelf.ASIDE
