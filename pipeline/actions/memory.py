"""What people may do to memory. An `owner` is the person whose own it is, or None for the shared part.

Events name an entry or a note only by its number, since other editors read the audit trail.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from memory import bundles, cellar, exchange, index, notes, summaries
from memory.errors import BadMemory
from memory.models import Entry, MemoryQuerySet, Note, Status
from memory.wording import known_kind
from pipeline.actions.permissions import require_permission
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.models import Event


class NoteChanged(InvalidTransition):
    """Someone saved a newer version than the one that was edited."""


def visible_entries(user: User) -> MemoryQuerySet[Entry]:
    require_permission(user, "memory.view_entry")
    return Entry.objects.visible_to(user).select_related("owner")


def visible_notes(user: User) -> MemoryQuerySet[Note]:
    require_permission(user, "memory.view_note")
    return Note.objects.visible_to(user).select_related("owner")


def find_entry(entry_id: int, *, by: User) -> Entry:
    if not (entry := visible_entries(by).filter(pk=entry_id).first()):
        raise NotFound(f"There is no entry {entry_id}.")
    return entry


def find_note(note_id: int, *, by: User) -> Note:
    if not (note := visible_notes(by).filter(pk=note_id).first()):
        raise NotFound(f"There is no note {note_id}.")
    return note


def add_entry(text: str, kind: str, *, owner: User | None = None, pinned: bool = False, by: User) -> Entry:
    """Writing an entry that was forgotten, or that waits for approval, puts that one in force."""
    with _changing(by, "entry", owner):
        entry = cellar.new_entry(text, kind, owner=owner, pinned=pinned)
        if not (twin := cellar.twin_of(entry)):
            cellar.add([entry])
        elif twin.status == Status.ACTIVE:
            raise BadInput(f"Entry {twin.pk} says that already.")
        else:
            entry = cellar.change(twin, text=text, kind=kind, pinned=pinned, status=Status.ACTIVE, reason="")
        _record(by, f"entry {entry.pk}", "Added")
        return entry


def edit_entry(entry_id: int, *, text: str | None = None, kind: str | None = None, by: User) -> Entry:
    given = {name: value for name, value in {"text": text, "kind": kind}.items() if value is not None}
    return _change_entry(entry_id, by, "Edited", **given)


def move_entry(entry_id: int, *, owner: User | None, by: User) -> Entry:
    return _change_entry(entry_id, by, _moved(owner), owner=owner)


def pin_entry(entry_id: int, *, pinned: bool = True, by: User) -> Entry:
    with _changing(by, "entry"):
        if pinned and (status := find_entry(entry_id, by=by).status) != Status.ACTIVE:
            raise InvalidTransition(f"Entry {entry_id} is {status}. Approve it first.")
        return _change_entry(entry_id, by, "Pinned" if pinned else "Unpinned", pinned=pinned)


def approve_entry(entry_id: int, *, by: User) -> Entry:
    """Puts in force an entry that was proposed, flagged or forgotten."""
    return _change_entry(entry_id, by, "Approved", status=Status.ACTIVE, reason="")


def forget_entry(entry_id: int, *, by: User) -> Entry:
    return _change_entry(entry_id, by, "Forgotten", status=Status.FORGOTTEN, reason="", pinned=False, edits=[])


def add_note(kind: str, text: str, *, title: str = "", owner: User | None = None, by: User) -> Note:
    with _changing(by, "note", owner):
        note = notes.new_note(kind, title, text, owner=owner)
        notes.refuse_twin(note)
        notes.add([note], "Written", author_id=by.pk)
        _record(by, f"note {note.pk}", "Added")
        return note


def edit_note(note_id: int, text: str, *, title: str | None = None, version: int | None = None, by: User) -> Note:
    """`version` is the one that the text was made from. Without it, the text replaces whichever is newest."""
    with _changing(by, "note"):
        note = find_note(note_id, by=by)
        if version not in (None, note.version):
            raise NoteChanged(f"Version {note.version} was saved meanwhile. Work its changes in, and save again.")
        return _change_note(note_id, by, "Edited", text=text, title=note.title if title is None else title)


def restore_note(note_id: int, version: int, *, by: User) -> Note:
    with _changing(by, "note"):
        return _change_note(note_id, by, f"Restored version {version}", text=note_text(note_id, version, by=by))


def note_text(note_id: int, version: int, *, by: User) -> str:
    if not (earlier := find_note(note_id, by=by).versions.filter(number=version).first()):
        raise NotFound(f"Note {note_id} has no version {version}.")
    return earlier.text


def move_note(note_id: int, *, owner: User | None, by: User) -> Note:
    return _change_note(note_id, by, _moved(owner), owner=owner)


def approve_note(note_id: int, *, by: User) -> Note:
    with _changing(by, "note"):
        _record(by, f"note {note_id}", "Approved")
        return summaries.approve(find_note(note_id, by=by), by.pk)


def forget_note(note_id: int, *, by: User) -> None:
    """Deletes it with all its versions."""
    with _changing(by, "note"):
        notes.delete(find_note(note_id, by=by))
        _record(by, f"note {note_id}", "Forgotten")


def export_memory(*, owner: User | None = None, by: User) -> dict[str, str]:
    """Markdown files by name. `memory.bundles.zipped` makes an archive of them."""
    require_permission(by, "memory.view_entry")
    require_permission(by, "memory.view_note")
    _require_reach(by, owner)
    return exchange.export_files(owner.pk if owner else None)


def import_memory(
    files: Iterable[tuple[str, bytes]], *, owner: User | None = None, others: str = "topic", by: User
) -> exchange.Tally:
    """All of the files or none. `others` is the kind of note that a file is, if its name and folder do not say."""
    require_permission(by, "memory.change_note")
    with _changing(by, "entry", owner):
        texts, others = bundles.unpacked(files), known_kind(others, Note.Kind.values)
        tally = exchange.import_files(texts, owner.pk if owner else None, others=others, author_id=by.pk)
        _record(by, f"memory of {owner}" if owner else "shared memory", f"Imported: {tally}")
        return tally


def _change_entry(entry_id: int, by: User, what: str, **changes: Any) -> Entry:
    with _changing(by, "entry", changes.get("owner")):
        entry = cellar.change(find_entry(entry_id, by=by), **changes)
        _record(by, f"entry {entry_id}", what)
        return entry


def _change_note(note_id: int, by: User, what: str, **changes: Any) -> Note:
    with _changing(by, "note", changes.get("owner")):
        note = notes.revise(find_note(note_id, by=by), what, author_id=by.pk, **changes)
        _record(by, f"note {note_id}", what)
        return note


@contextmanager
def _changing(by: User, model: str, owner: User | None = None) -> Iterator[None]:
    """The permission, the transaction and the lock."""
    require_permission(by, f"memory.change_{model}")
    _require_reach(by, owner)
    try:
        with transaction.atomic():
            index.lock()
            yield
    except BadMemory as error:
        raise BadInput(str(error)) from None


def _require_reach(by: User, owner: User | None) -> None:
    if owner not in (None, by) and not by.is_superuser:
        raise PermissionDenied(f"{by} may use only the shared memory and their own.")


def _moved(owner: User | None) -> str:
    return "Made personal" if owner else "Shared"


def _record(by: User, subject: str, what: str) -> None:
    Event.objects.create(kind=Event.Kind.MEMORY_CHANGED, actor=by, subject=subject, reason=what)
