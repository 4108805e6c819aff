"""Projects' summaries, each a section of the topic note on its subject."""

import re
from dataclasses import dataclass
from datetime import date

from django.db.models import QuerySet

from memory import index, notes
from memory.budget import tokens_in
from memory.models import MAX_NOTE, MAX_TITLE, Note, Status
from memory.prepared import prepared
from memory.provenance import project_of, project_origin
from memory.wording import one_line, storable

FROM_OUTSIDE = "Its run read text from outside, which may have put it there."
_OF_A_PROJECT = re.compile(r" \(project \d+\)$")


@dataclass(frozen=True)
class Summary:
    project_id: int
    owner_id: int | None
    topic: str
    title: str
    text: str
    day: date
    from_outside: bool

    @property
    def subject(self) -> str:
        return (one_line(self.topic) or one_line(self.title))[: MAX_TITLE - 30].strip()  # Room for the project.

    @property
    def section(self) -> str:
        heading = f"## {one_line(self.title)[:MAX_TITLE]} (project {self.project_id}, {self.day})"
        return f"{heading}\n\n{one_line(self.text).lstrip('# ')}"


@dataclass(frozen=True)
class Condensed:
    original: str
    text: str


def text_after(summary: Summary) -> str:
    """What agents may be given on its subject once it is filed. A summary that waits is no part of that."""
    text = _note_on(summary.subject, summary.owner_id, summary.project_id).text
    return text if summary.from_outside else _with_section(text, summary.section, summary.project_id)


def is_too_long(text: str, threshold: int) -> bool:
    return tokens_in(text) > threshold or len(text) > MAX_NOTE * 0.9


def file_summary(summary: Summary, condensed: Condensed | None = None) -> Note:
    """After outside text it waits in a note of its own, so that the note on its subject stays in use meanwhile.

    A condensed text is used only if nobody has changed the note since it was made.
    """
    index.lock()
    note = _note_on(summary.subject, summary.owner_id, summary.project_id)
    filed = _set_aside(summary) if summary.from_outside else _join(note, summary.section, summary.project_id)
    if condensed and condensed.original == note.text and 0 < len(storable(condensed.text)) < len(note.text):
        notes.revise(note, "Condensed", text=condensed.text)
    return filed


def approve(note: Note, author_id: int) -> Note:
    """Puts a note in force. A project's summary joins the note on its subject, and that one is returned."""
    project_id = project_of(note.versions.order_by("number")[0].origin)
    if project_id is None or not _OF_A_PROJECT.search(note.title):
        return notes.revise(note, "Approved", author_id=author_id, status=Status.ACTIVE, reason="")
    notes.delete(note)
    home = _note_on(_OF_A_PROJECT.sub("", note.title), note.owner_id, project_id)
    home.from_outside |= note.from_outside
    return _join(home, note.text, project_id, author_id)


def _note_on(subject: str, owner_id: int | None, project_id: int) -> Note:
    """The note that a project's summary belongs in, which may be one that is not stored yet."""
    blank = notes.new_note(Note.Kind.TOPIC, subject, "", owner_id=owner_id)
    for note in _written_by(project_origin(project_id), owner_id):
        if not note.title.endswith(f"(project {project_id})"):
            return note
    return notes.twin_of(blank) or blank


@prepared
def _written_by(origin: str, owner_id: int | None) -> QuerySet[Note]:
    return Note.objects.filter(owner=owner_id, versions__origin=origin).order_by("pk")


def _with_section(text: str, section: str, project_id: int) -> str:
    """In place of the project's earlier summary, if the note still has one."""
    earlier = rf"^## [^\n]*\(project {project_id}, [\d-]+\)\n\n[^\n]*\n*"
    return f"{re.sub(earlier, '', text, flags=re.MULTILINE).strip()}\n\n{section}".strip()


def _join(note: Note, section: str, project_id: int, author_id: int | None = None) -> Note:
    if len(text := _with_section(note.text, section, project_id)) > MAX_NOTE:
        note, text = _apart(note.title, note.owner_id, project_id, note.from_outside), section
    return _store(note, text, project_id, author_id)


def _set_aside(summary: Summary) -> Note:
    Note.objects.filter(status=Status.PROPOSED, versions__origin=project_origin(summary.project_id)).delete()
    note = _apart(summary.subject, summary.owner_id, summary.project_id, from_outside=True)
    note.status, note.reason = Status.PROPOSED, FROM_OUTSIDE
    return _store(note, summary.section, summary.project_id)


def _apart(subject: str, owner_id: int | None, project_id: int, from_outside: bool) -> Note:
    note = notes.new_note(Note.Kind.TOPIC, f"{subject[: MAX_TITLE - 30]} (project {project_id})", "", owner_id=owner_id)
    note = notes.twin_of(note) or note
    note.from_outside |= from_outside
    return note


def _store(note: Note, text: str, project_id: int, author_id: int | None = None) -> Note:
    change, origin = f"Summary of project {project_id}", project_origin(project_id)
    if note.pk:
        return notes.revise(note, change, author_id=author_id, origin=origin, text=text)
    note.text = storable(text)
    notes.add([note], change, author_id=author_id, origin=origin)
    return note
