"""One scope's memory to and from Markdown files. An import adds and changes; what the files leave out stays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from memory import cellar, index, notes
from memory.cellar_file import MARK_LENGTH, Line, read_cellar, write_cellar
from memory.errors import BadMemory
from memory.models import Entry, Note, Status
from memory.note_files import kind_of, read_note, write_notes
from memory.rules import STOCK_PHRASES

_IN_A_LINE = ("text", "kind", "pinned", "status")


@dataclass
class Tally:
    added: int = 0
    changed: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        return f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} unchanged"


def export_files(owner_id: int | None) -> dict[str, str]:
    stock = {f"identity/{Note.Kind.BANNED_PHRASES}.md": f"{STOCK_PHRASES}\n"} if owner_id is None else {}
    return {
        "cellar.md": write_cellar(list(Entry.objects.filter(owner=owner_id).order_by("pk"))),
        **stock,
        **dict(write_notes(list(Note.objects.filter(owner=owner_id).order_by("pk")))),
    }


def import_files(files: Mapping[str, str], owner_id: int | None, *, others: str, author_id: int) -> Tally:
    """Call it inside a transaction, so that one bad line leaves memory as it was."""
    lines = {name: list(read_cellar(text, name, owner_id)) for name, text in files.items() if kind_of(name) == "cellar"}
    read = {name: read_note(text, name, owner_id, others) for name, text in files.items() if name not in lines}
    index.lock()
    tally = Tally()
    for each in lines.values():
        _import_entries(each, owner_id, tally)
    _import_notes(read, owner_id, author_id, tally)
    return tally


def _import_entries(lines: Iterable[Line], owner_id: int | None, tally: Tally) -> None:
    stored = {entry.key: entry for entry in Entry.objects.filter(owner=owner_id)}
    given = {line.entry.key: line for line in lines}
    # A line that was copied with its mark is a new entry, as long as the first is still there.
    reworded = {key[:MARK_LENGTH]: entry for key, entry in stored.items() if key not in given}
    new = []
    for key, line in given.items():
        known, wanted = stored.get(key) or reworded.pop(line.mark, None), line.entry
        if known is None:
            new.append(wanted)
        elif all(getattr(known, field) == getattr(wanted, field) for field in _IN_A_LINE):
            tally.unchanged += 1
        else:
            reason = known.reason if known.status == wanted.status != Status.ACTIVE else ""
            cellar.change(known, reason=reason, **{field: getattr(wanted, field) for field in _IN_A_LINE})
            tally.changed += 1
    cellar.add(new)
    tally.added += len(new)


def _import_notes(read: Mapping[str, Note], owner_id: int | None, author_id: int, tally: Tally) -> None:
    stored = {note.key: note for note in Note.objects.filter(owner=owner_id)}
    names: dict[str, str] = {}
    new = []
    for name, note in read.items():
        if (first := names.setdefault(note.key, name)) != name:
            raise BadMemory(f"{first} and {name} are both '{note.title}'. Join them, or change one's heading.")
        known = stored.get(note.key)
        if known and (known.title, known.text) != (note.title, note.text):
            notes.revise(known, "Imported", author_id=author_id, title=note.title, text=note.text)
            tally.changed += 1
        elif known or (note.kind == Note.Kind.BANNED_PHRASES and note.text == STOCK_PHRASES):
            tally.unchanged += 1
        else:
            new.append(note)
    notes.add(new, "Imported", author_id=author_id)
    tally.added += len(new)
