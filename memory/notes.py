"""Changes to identity and topic notes. Call these inside a transaction."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from memory import index
from memory.budget import pieces
from memory.errors import BadMemory
from memory.index import Item, Shelf
from memory.models import MAX_NOTE, MAX_TITLE, Note, NoteVersion, Piece, Status
from memory.prepared import prepared
from memory.wording import key_of, known_kind, one_line, storable

PIECE_TOKENS = 250


def new_note(kind: str, title: str, text: str, **details: Any) -> Note:
    """Checked, but not yet stored."""
    return _checked(Note(kind=kind, title=title, text=text, version=1, **details))


def add(notes: Sequence[Note], change: str, *, author_id: int | None = None, origin: str = "") -> None:
    index.lock()
    Note.objects.bulk_create(notes, batch_size=500)
    versions = [_version(note, change, author_id, origin) for note in notes]
    NoteVersion.objects.bulk_create(versions, batch_size=500)
    _shelve(notes)


def twin_of(note: Note) -> Note | None:
    return next((other for other in _under_key(note.key, note.owner_id) if other.pk != note.pk), None)


@prepared
def _under_key(key: str, owner_id: int | None) -> QuerySet[Note]:
    return Note.objects.filter(key=key, owner=owner_id).order_by("pk")


def revise(note: Note, change: str, *, author_id: int | None = None, origin: str = "", **changes: Any) -> Note:
    """Another text makes another version."""
    index.lock()
    before = note.text
    for name, value in changes.items():
        setattr(note, name, value)
    refuse_twin(_checked(note))
    if note.text != before:
        note.version += 1
        _version(note, change, author_id, origin).save()
    note.save()
    _unshelve(note)
    _shelve([note])
    return note


def refuse_twin(note: Note) -> None:
    if twin := twin_of(note):
        raise BadMemory(f"There is already a note '{twin.title}' (note {twin.pk}). Edit that one.")


def delete(note: Note) -> None:
    index.lock()
    _unshelve(note)
    note.delete()


def _checked(note: Note) -> Note:
    note.kind, note.text = known_kind(note.kind, Note.Kind.values), storable(note.text)
    note.title = one_line(note.title) if note.kind in Note.TITLED else str(Note.Kind(note.kind).label)
    if not 0 < len(note.title) <= MAX_TITLE:
        raise BadMemory(f"Give the note a title of at most {MAX_TITLE} characters.")
    if len(note.text) > MAX_NOTE:
        raise BadMemory(f"A note may have {MAX_NOTE:,} characters, not {len(note.text):,}. Divide it.")
    note.key = key_of(f"{note.kind} {note.title}")
    return note


def _version(note: Note, change: str, author_id: int | None, origin: str) -> NoteVersion:
    return NoteVersion(
        note=note, number=note.version, text=note.text, change=change, author_id=author_id, origin=origin
    )


def _shelve(notes: Sequence[Note]) -> None:
    searched = [note for note in notes if note.kind == Note.Kind.TOPIC and note.status == Status.ACTIVE]
    parts = [Piece(note=note, text=text) for note in searched for text in pieces(note.text, PIECE_TOKENS)]
    Piece.objects.bulk_create(parts, batch_size=1000)
    index.add(Shelf.TOPICS, [Item(part.pk, part.note.owner_id, f"{part.note.title}\n{part.text}") for part in parts])


def _unshelve(note: Note) -> None:
    index.remove(Shelf.TOPICS, list(note.pieces.values_list("pk", flat=True)))
    note.pieces.all().delete()
