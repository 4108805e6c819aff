"""What the desk remembers: the Cellar, the author's voice and the topic notes."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, app, group
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output, say
lazy from pensieve.cli import memories
lazy from pensieve.cli.memories import actions, change_entries, note_line, operator, owner_named, show_entries
lazy from pensieve.cli.memory_files import read_files, write_files
lazy from pipeline.text_files import read_text

app.add_typer(memory := group("Read and change what the desk remembers."), name="memory")
memory.add_typer(notes := group("Voice, style guide, biography, samples, banned phrases and topics."), name="notes")

Id = Annotated[int, Argument(metavar="ID", min=1, max=2**63 - 1)]
Ids = Annotated[list[int], Argument(metavar="ID...", min=1, max=2**63 - 1)]
Owner = Annotated[str, Option("--user", metavar="NAME", help="This person's own memory, not the shared part.")]
NewOwner = Annotated[str, Option("--user", metavar="NAME", help="Its new owner. Without one, it becomes shared.")]
ENTRY_KINDS = "fact, preference, pattern or glossary."
NOTE_KINDS = "voice, style_guide, biography, sample, banned_phrases or topic."


@memory.command("list")
def list_entries(
    waiting: Annotated[bool, Option("--waiting", help="Only what is proposed or flagged, with why.")] = False,
    forgotten: Annotated[bool, Option("--forgotten", help="Only what was forgotten.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the Cellar's entries, everyone's, newest first."""
    with workspace():
        memories.list_entries(waiting=waiting, forgotten=forgotten, as_json=as_json)


@memory.command()
def add(
    text: str,
    kind: Annotated[str, Option("--kind", metavar="KIND", help=ENTRY_KINDS)] = "preference",
    pin: Annotated[bool, Option("--pin", help="Give it to every stage, whatever the subject.")] = False,
    user: Owner = "",
    as_json: AsJson = False,
) -> None:
    """Add one sentence to the Cellar."""
    with workspace():
        entry = actions.add_entry(text, kind, owner=owner_named(user), pinned=pin, by=operator())
        show_entries(entry, as_json=as_json)


@memory.command()
def edit(
    entry_id: Id,
    text: Annotated[str | None, Argument(help="The new wording.")] = None,
    kind: Annotated[str | None, Option("--kind", metavar="KIND", help=ENTRY_KINDS)] = None,
) -> None:
    """Reword an entry, or change its kind."""
    with workspace():
        show_entries(actions.edit_entry(entry_id, text=text, kind=kind, by=operator()))


@memory.command()
def pin(ids: Ids, off: Annotated[bool, Option("--off", help="Unpin them.")] = False) -> None:
    """Put entries first for every stage, whatever the subject."""
    with workspace():
        change_entries(actions.pin_entry, ids, pinned=not off)


@memory.command()
def approve(ids: Ids) -> None:
    """Put in force entries that were proposed, flagged or forgotten."""
    with workspace():
        change_entries(actions.approve_entry, ids)


@memory.command()
def forget(ids: Ids) -> None:
    """Take entries out of force. They are not learnt again."""
    with workspace():
        change_entries(actions.forget_entry, ids)


@memory.command()
def move(ids: Ids, user: NewOwner = "") -> None:
    """Share entries, or make them one person's own."""
    with workspace():
        change_entries(actions.move_entry, ids, owner=owner_named(user))


@memory.command()
def recall(
    brief: str,
    user: Annotated[str, Option("--user", metavar="NAME", help="The project's owner.")] = "",
    as_json: AsJson = False,
) -> None:
    """Show what a project with this brief would be given."""
    with workspace():
        memories.show_recollection(brief, user, as_json=as_json)


@memory.command("export")
def export_memory(target: Annotated[Path, Argument(metavar="FOLDER_OR_ZIP")], user: Owner = "") -> None:
    """Write memory as Markdown files that you can edit and import again."""
    with workspace():
        write_files(actions.export_memory(owner=owner_named(user), by=operator()), target)
        output(str(target))


@memory.command("import")
def import_memory(
    paths: Annotated[list[Path], Argument(metavar="FILE_FOLDER_OR_ZIP...")],
    kind: Annotated[
        str, Option("--kind", metavar="KIND", help=f"What a file is if its name does not say: {NOTE_KINDS}")
    ] = "topic",
    user: Owner = "",
) -> None:
    """Add and change entries and notes from Markdown files."""
    with workspace():
        output(str(actions.import_memory(read_files(paths), owner=owner_named(user), others=kind, by=operator())))


@notes.command("list")
def list_notes(as_json: AsJson = False) -> None:
    """List the notes, everyone's."""
    with workspace():
        memories.list_notes(as_json=as_json)


@notes.command("show")
def show_note(
    note_id: Id, version: Annotated[int | None, Option(metavar="N", min=1, help="An earlier version.")] = None
) -> None:
    """Print a note's text."""
    with workspace():
        number = version or actions.find_note(note_id, by=operator()).version
        output(actions.note_text(note_id, number, by=operator()))


@notes.command("history")
def note_history(note_id: Id) -> None:
    """List a note's versions."""
    with workspace():
        memories.list_versions(note_id)


@notes.command("edit")
def edit_note(note_id: Id, file: Path) -> None:
    """Make a file's text the note's next version. A new note is added with `memory import`."""
    with workspace():
        output(note_line(actions.edit_note(note_id, read_text(file), by=operator())))


@notes.command("restore")
def restore_note(note_id: Id, version: int) -> None:
    """Make an earlier version the next one."""
    with workspace():
        output(note_line(actions.restore_note(note_id, version, by=operator())))


@notes.command("approve")
def approve_note(note_id: Id) -> None:
    """Put in force a summary that waits, or a flagged note."""
    with workspace():
        output(note_line(actions.approve_note(note_id, by=operator())))


@notes.command("move")
def move_note(note_id: Id, user: NewOwner = "") -> None:
    """Share a note, or make it one person's own."""
    with workspace():
        output(note_line(actions.move_note(note_id, owner=owner_named(user), by=operator())))


@notes.command("forget")
def forget_note(note_id: Id) -> None:
    """Delete a note with all its versions."""
    with workspace():
        actions.forget_note(note_id, by=operator())
        say(f"Note {note_id} is deleted.")
