"""Memory that was learnt from work which has since proved wrong."""

from django.db import transaction

from memory import cellar, index, notes
from memory.models import Entry, Note, Status


def project_origin(project_id: int) -> str:
    return f"project:{project_id}"


def project_of(origin: str) -> int | None:
    return int(origin.removeprefix("project:")) if origin.startswith("project:") else None


@transaction.atomic
def flag(origin: str, reason: str) -> int:
    """Keeps what came from there out of prompts until a person has looked at it, and says how much that is.

    A preference that was drawn from an editor's edits does not rest on the post, and stays.
    """
    if not origin:
        return 0
    index.lock()
    learnt = Entry.objects.filter(origin=origin).exclude(status=Status.FORGOTTEN)
    entries = [entry for entry in learnt if not entry.edits]
    topics = list(Note.objects.filter(versions__origin=origin).distinct())
    for entry in entries:
        cellar.change(entry, status=Status.FLAGGED, reason=reason)
    for note in topics:
        notes.revise(note, "", status=Status.FLAGGED, reason=reason)
    return len(entries) + len(topics)
