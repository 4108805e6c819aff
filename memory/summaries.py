"""Projects' summaries, each a section of the topic note on its subject."""

import re
from dataclasses import dataclass
from datetime import date

from memory import index, notes
from memory.budget import tokens_in
from memory.models import MAX_NOTE, MAX_TITLE, Note
from memory.provenance import project_origin
from memory.wording import one_line, storable


@dataclass(frozen=True)
class Summary:
    project_id: int
    owner_id: int | None
    topic: str
    title: str
    text: str
    day: date
    from_outside: bool

    def added_to(self, note_text: str) -> str:
        """In place of the project's earlier summary, if the note still has one."""
        earlier = rf"^## [^\n]*\(project {self.project_id}, [\d-]+\)\n\n[^\n]*\n*"
        rest = re.sub(earlier, "", note_text, flags=re.MULTILINE).strip()
        heading = f"## {one_line(self.title)[:MAX_TITLE]} (project {self.project_id}, {self.day})"
        return f"{rest}\n\n{heading}\n\n{one_line(self.text).lstrip('# ')}".strip()


@dataclass(frozen=True)
class Condensed:
    original: str
    text: str


def note_for(summary: Summary) -> Note:
    """The note that the summary belongs in, which may be one that is not stored yet."""
    own = Note.objects.filter(owner=summary.owner_id, versions__origin=project_origin(summary.project_id))
    title = one_line(summary.topic)[:MAX_TITLE] or one_line(summary.title)[:MAX_TITLE]
    blank = notes.new_note(Note.Kind.TOPIC, title, "", owner_id=summary.owner_id)
    return own.first() or notes.twin_of(blank) or blank


def is_too_long(text: str, threshold: int) -> bool:
    return tokens_in(text) > threshold or len(text) > MAX_NOTE * 0.9


def file_summary(summary: Summary, condensed: Condensed | None = None) -> Note:
    """A condensed text is used only if nobody has changed the note since it was made."""
    index.lock()
    note, origin = note_for(summary), project_origin(summary.project_id)
    text, change = summary.added_to(note.text), f"Summary of project {summary.project_id}"
    if len(text) > MAX_NOTE:
        note = notes.new_note(
            note.kind, f"{note.title[:90]} (project {summary.project_id})", "", owner_id=note.owner_id
        )
        note = notes.twin_of(note) or note
        text = summary.added_to("")
    note.from_outside |= summary.from_outside
    if note.pk:
        notes.revise(note, change, origin=origin, text=text)
    else:
        note.text = text
        notes.add([note], change, origin=origin)
    if condensed and condensed.original == text and 0 < len(storable(condensed.text)) < len(text):
        notes.revise(note, "Condensed", text=condensed.text)
    return note
