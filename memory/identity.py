"""Who is writing: the notes on voice, style and the author, which only people write."""

from collections.abc import Sequence

from memory.budget import opening, tokens_in
from memory.models import MemoryQuerySet, Note
from memory.prepared import prepared
from memory.recollection import Passage, VoiceRules
from memory.rules import STOCK_PHRASES, read_rules

SAMPLES = 3

_Kind = Note.Kind
_GUIDANCE = (_Kind.VOICE, _Kind.STYLE_GUIDE, _Kind.BIOGRAPHY)


def recall_identity(owner_id: int, tokens: int) -> tuple[tuple[Passage, ...], VoiceRules]:
    notes = _notes(owner_id, _Kind.SAMPLE)
    samples = [note for note in notes if note.kind == _Kind.SAMPLE]
    own_first = sorted(samples, key=lambda note: (not note.owner_id, -note.pk))[:SAMPLES]
    given = [
        *(note for note in notes if note.kind in (_Kind.VOICE, _Kind.STYLE_GUIDE)),
        *_own_or_shared([note for note in notes if note.kind == _Kind.BIOGRAPHY]),
        *_own_or_shared(own_first),
    ]
    return _fitted(given, tokens), _rules(notes)


def rules_for(owner_id: int | None) -> VoiceRules:
    return _rules(_notes(owner_id))


def _notes(owner_id: int | None, *also: str) -> list[Note]:
    """Shared before personal, since the later of two rules wins."""
    notes = _recallable(owner_id, kinds=(*_GUIDANCE, _Kind.BANNED_PHRASES, *also))
    return sorted(notes, key=lambda note: (_Kind.values.index(note.kind), note.owner_id or 0))


@prepared
def _recallable(owner_id: int | None, *, kinds: tuple[str, ...]) -> MemoryQuerySet[Note]:
    return Note.objects.recallable(owner_id).filter(kind__in=kinds)


def _rules(notes: Sequence[Note]) -> VoiceRules:
    lists = {None: STOCK_PHRASES} | {note.owner_id: note.text for note in notes if note.kind == _Kind.BANNED_PHRASES}
    return read_rules(tuple(lists.values()), tuple(note.text for note in notes if note.kind == _Kind.STYLE_GUIDE))


def _own_or_shared(notes: list[Note]) -> list[Note]:
    """A text has one author, so a person's own life and samples stand in for the house's."""
    return [note for note in notes if note.owner_id] or notes


def _fitted(notes: Sequence[Note], tokens: int) -> tuple[Passage, ...]:
    """Short notes are given whole and the long ones share the rest, guidance getting twice as much as a sample."""
    shares = {note.pk: 2 if note.kind in _GUIDANCE else 1 for note in notes}
    texts = {}
    for note in sorted(notes, key=lambda note: tokens_in(note.text) / shares[note.pk]):
        whole = sum(shares.values())
        texts[note.pk] = opening(note.text, tokens * shares.pop(note.pk) // whole).strip()
        tokens -= tokens_in(texts[note.pk])
    return tuple(
        Passage(id=note.pk, kind=note.kind, title=_title(note), text=texts[note.pk]) for note in notes if texts[note.pk]
    )


def _title(note: Note) -> str:
    if note.kind == _Kind.SAMPLE:
        return f"Writing sample: {note.title}"
    return f"{note.title} (the author's own)" if note.owner_id else note.title
