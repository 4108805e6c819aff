"""A note as a Markdown file. Its name or folder gives its kind, and its first heading its title."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import yaml
from django.utils.text import slugify

from memory.errors import BadMemory
from memory.front_matter import NotYaml, split_front_matter
from memory.models import WAITING, Note, Status
from memory.notes import new_note
from memory.wording import storable

FOLDERS: dict[str, str] = {Note.Kind.TOPIC: "topics", Note.Kind.SAMPLE: "samples"}

_TITLE = re.compile(r"#[ \t]+(.+)\n?|(.+)\n={3,}[ \t]*\n?")


def write_notes(notes: Sequence[Note]) -> Iterator[tuple[str, str]]:
    taken = set()
    for note in notes:
        if note.kind not in FOLDERS:
            yield f"identity/{note.kind}.md", f"{note.text}\n"
            continue
        name = f"{FOLDERS[note.kind]}/{slugify(note.title, allow_unicode=True)[:50] or 'note'}"
        yield f"{name}.{note.pk}.md" if name in taken else f"{name}.md", _written(note)
        taken.add(name)


def read_note(text: str, name: str, owner_id: int | None, others: str) -> Note:
    """`others` is the kind of a file whose name and folder say nothing."""
    path, text = PurePosixPath(name), storable(text)
    try:
        if (kind := kind_of(name) or others) not in FOLDERS:
            return new_note(kind, "", text, owner_id=owner_id)
        details, text = _front_matter(text)
        heading = _TITLE.match(text)
        title = heading[1] or heading[2] if heading else details.get("title") or re.sub("[-_]", " ", path.stem)
        return new_note(
            kind,
            title,
            text[heading.end() :] if heading else text,
            owner_id=owner_id,
            status=(status := next((each for each in WAITING if each in details), Status.ACTIVE)),
            reason=storable(details.get(status, "")),
            from_outside=details.get("from_outside") == "true",
        )
    except BadMemory as error:
        raise BadMemory(f"{name}: {error}") from None


def kind_of(name: str) -> str | None:
    """A note's kind, or 'cellar'."""
    path = PurePosixPath(name.lower())
    by_folder = {folder: kind for kind, folder in FOLDERS.items()}
    if path.parent.name in by_folder:
        return by_folder[path.parent.name]
    stem = re.sub("[- ]", "_", re.sub(r" \(\d+\)$", "", path.stem))  # A browser numbers a second download.
    return stem if stem in ("cellar", *Note.Kind.values) and stem not in FOLDERS else None


def _written(note: Note) -> str:
    details: dict[str, object] = {"from_outside": True} if note.from_outside else {}
    if note.status in WAITING:
        details[str(note.status)] = note.reason[:1000]
    front_matter = f"---\n{yaml.safe_dump(details, allow_unicode=True)}---\n\n" if details else ""
    return f"{front_matter}# {note.title}\n\n{note.text}\n"


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    try:
        fields, body = split_front_matter(text)
    except NotYaml:
        raise BadMemory("The lines between the two '---' are not valid YAML. Mend or remove them.") from None
    return {key: value for key, value in fields.items() if isinstance(value, str)}, body.lstrip()
