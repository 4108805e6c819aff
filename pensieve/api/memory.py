"""The Cellar's entries, and notes of identity and of topics. A caller has the shared memory and their own."""

from datetime import datetime
from typing import Annotated

from django.contrib.auth.models import User
from django.db import transaction
from ninja import File, Query, UploadedFile
from pydantic import Field

from memory.bundles import zipped
from memory.models import Entry, Note, Status
from pensieve.api.given import Given, Id, Name, one_of
from pensieve.api.paging import Page, Paging, paged
from pensieve.api.routes import Zip, route
from pensieve.shapes import Maybe, Shape
from pipeline.actions import memory

VIEW_ENTRY, CHANGE_ENTRY = "memory.view_entry", "memory.change_entry"
VIEW_NOTE, CHANGE_NOTE = "memory.view_note", "memory.change_note"
EntryKind = Annotated[str, one_of(Entry.Kind.values)]
NoteKind = Annotated[str, one_of(Note.Kind.values)]
Personal = Annotated[bool, Field(description="Yours alone, and not shared.")]


class MemoryFilter(Paging):
    LOOKUPS = {"q": "text__icontains", "shared": "owner__isnull"}

    status: Annotated[str, one_of(Status.values)] | None = None
    shared: bool | None = None
    q: Name | None = Field(default=None, description="Words in the text.")


class EntryFilter(MemoryFilter):
    kind: EntryKind | None = None
    pinned: bool | None = None


class NoteFilter(MemoryFilter):
    kind: NoteKind | None = None


class MemoryOut(Shape):
    id: int
    kind: str
    text: str
    owner: Maybe = Field(description="Null for shared memory.")
    status: str = Field(description="Agents are given only what is active.")
    reason: str
    updated_at: datetime


class EntryOut(MemoryOut):
    pinned: bool


class NoteOut(MemoryOut):
    title: str
    version: int


class NoteVersionOut(Shape):
    version: int = Field(validation_alias="number")
    text: str
    change: str
    author: Maybe
    created_at: datetime


class ImportOut(Shape):
    summary: str


class EntryIn(Given):
    text: str
    kind: EntryKind
    pinned: bool = False
    personal: Personal = False


class EntryChangeIn(Given):
    text: str | None = None
    kind: EntryKind | None = None
    pinned: bool | None = None
    personal: Personal | None = None


class NoteIn(Given):
    kind: NoteKind
    text: str
    title: str = Field(default="", description="For a topic or a writing sample.")
    personal: Personal = False


class NoteChangeIn(Given):
    replaces: Id = Field(description="The version that you read.")
    text: str | None = None
    title: str | None = None
    personal: Personal | None = None


@route("GET /memory/entries", VIEW_ENTRY)
def list_entries(by: User, query: Query[EntryFilter]) -> Page[EntryOut]:
    return paged(memory.visible_entries(by).order_by("-pk"), query, EntryOut)


@route("POST /memory/entries", CHANGE_ENTRY, status=201)
def add_entry(by: User, body: EntryIn) -> EntryOut:
    return EntryOut.of(
        memory.add_entry(body.text, body.kind, owner=_owner(by, body.personal), pinned=body.pinned, by=by)
    )


@route("GET /memory/entries/{entry_id}", VIEW_ENTRY)
def get_entry(by: User, entry_id: Id) -> EntryOut:
    return EntryOut.of(memory.find_entry(entry_id, by=by))


@route("PATCH /memory/entries/{entry_id}", CHANGE_ENTRY)
@transaction.atomic
def change_entry(by: User, entry_id: Id, body: EntryChangeIn) -> EntryOut:
    if body.text is not None or body.kind:
        memory.edit_entry(entry_id, text=body.text, kind=body.kind, by=by)
    if body.pinned is not None:
        memory.pin_entry(entry_id, pinned=body.pinned, by=by)
    if body.personal is not None:
        memory.move_entry(entry_id, owner=_owner(by, body.personal), by=by)
    return get_entry(by, entry_id)


@route("DELETE /memory/entries/{entry_id}", CHANGE_ENTRY)
def forget_entry(by: User, entry_id: Id) -> None:
    """It stays listed as forgotten, so that it is not learnt again."""
    memory.forget_entry(entry_id, by=by)


@route("POST /memory/entries/{entry_id}/approve", CHANGE_ENTRY)
def approve_entry(by: User, entry_id: Id) -> EntryOut:
    return EntryOut.of(memory.approve_entry(entry_id, by=by))


@route("GET /memory/notes", VIEW_NOTE)
def list_notes(by: User, query: Query[NoteFilter]) -> Page[NoteOut]:
    return paged(memory.visible_notes(by).order_by("-pk"), query, NoteOut)


@route("POST /memory/notes", CHANGE_NOTE, status=201)
def add_note(by: User, body: NoteIn) -> NoteOut:
    return NoteOut.of(memory.add_note(body.kind, body.text, title=body.title, owner=_owner(by, body.personal), by=by))


@route("GET /memory/notes/{note_id}", VIEW_NOTE)
def get_note(by: User, note_id: Id) -> NoteOut:
    return NoteOut.of(memory.find_note(note_id, by=by))


@route("PATCH /memory/notes/{note_id}", CHANGE_NOTE)
@transaction.atomic
def change_note(by: User, note_id: Id, body: NoteChangeIn) -> NoteOut:
    text = memory.find_note(note_id, by=by).text if body.text is None else body.text
    memory.edit_note(note_id, text, title=body.title, version=body.replaces, by=by)
    if body.personal is not None:
        memory.move_note(note_id, owner=_owner(by, body.personal), by=by)
    return get_note(by, note_id)


@route("DELETE /memory/notes/{note_id}", CHANGE_NOTE)
def forget_note(by: User, note_id: Id) -> None:
    """With all its versions."""
    memory.forget_note(note_id, by=by)


@route("POST /memory/notes/{note_id}/approve", CHANGE_NOTE)
def approve_note(by: User, note_id: Id) -> NoteOut:
    return NoteOut.of(memory.approve_note(note_id, by=by))


@route("GET /memory/notes/{note_id}/versions", VIEW_NOTE)
def list_note_versions(by: User, note_id: Id, query: Query[Paging]) -> Page[NoteVersionOut]:
    return paged(memory.find_note(note_id, by=by).versions.select_related("author"), query, NoteVersionOut)


@route("POST /memory/notes/{note_id}/versions/{version}/restore", CHANGE_NOTE)
def restore_note(by: User, note_id: Id, version: Id) -> NoteOut:
    return NoteOut.of(memory.restore_note(note_id, version, by=by))


@route("GET /memory/export", VIEW_NOTE)
def export_memory(by: User, personal: bool = False) -> Zip:
    """As Markdown files, in a ZIP file."""
    return Zip(zipped(memory.export_memory(owner=_owner(by, personal), by=by)))


@route("POST /memory/import", CHANGE_NOTE, takes_files=True)
def import_memory(by: User, file: File[UploadedFile], personal: bool = False) -> ImportOut:
    """A Markdown file, or a ZIP file of them. All of it is taken, or none."""
    tally = memory.import_memory([(file.name or "", file.read())], owner=_owner(by, personal), by=by)
    return ImportOut(summary=str(tally))


def _owner(by: User, personal: bool) -> User | None:
    return by if personal else None
