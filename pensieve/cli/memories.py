"""Memory in the terminal."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from memory.models import WAITING, Entry, Note, Status
from memory.prompts import cellar_block, identity_section
from memory.recall import recall
from pensieve.cli.terminal import output, output_json, say
from pipeline.actions import memory as actions
from pipeline.actions.permissions import operator
from pipeline.errors import BadInput
from pipeline.models import Configuration

__all__ = ["actions", "operator"]


def owner_named(name: str) -> User | None:
    if not name:
        return None
    if not (user := User.objects.filter(username=name).first()):
        raise BadInput(f"There is no user '{name}'. Leave out --user for the shared memory.")
    return user


def change_entries(action: Callable[..., Entry], ids: Iterable[int], **details: Any) -> None:
    """All of them or none."""
    with transaction.atomic():
        changed = [action(entry_id, by=operator(), **details) for entry_id in dict.fromkeys(ids)]
    show_entries(changed)


def list_entries(*, waiting: bool, forgotten: bool, as_json: bool) -> None:
    statuses = WAITING * waiting + (Status.FORGOTTEN,) * forgotten
    entries = actions.visible_entries(operator()).order_by("-pk")
    found = list(entries.filter(status__in=statuses) if statuses else entries.exclude(status=Status.FORGOTTEN))
    if not found and not as_json:
        say("There are no such entries." if statuses else 'The Cellar is empty. Try: pensieve memory add "A sentence."')
    show_entries(found, as_json=as_json, with_reasons=waiting)


def show_entries(entries: Entry | list[Entry], *, as_json: bool = False, with_reasons: bool = False) -> None:
    if as_json:
        output_json(_entry_json(entries) if isinstance(entries, Entry) else list(map(_entry_json, entries)))
        return
    for entry in [entries] if isinstance(entries, Entry) else entries:
        output(f"{entry.pk:>5}  {entry.kind:<10}  {_labels(entry, pinned=entry.pinned)}{entry.text}")
        if with_reasons:
            edits = (f"{sign} {edit[side]}" for edit in entry.edits for sign, side in (("-", "before"), ("+", "after")))
            for line in filter(None, (entry.reason, *edits)):
                output(f"{'':19}{' '.join(line.split())}")


def list_notes(*, as_json: bool) -> None:
    notes = list(actions.visible_notes(operator()).defer("text").order_by("kind", "title"))
    if as_json:
        output_json([_common_json(note) | {"title": note.title, "version": note.version} for note in notes])
    elif notes:
        output("\n".join(map(note_line, notes)))
    else:
        say("There are no notes. Try: pensieve memory import style_guide.md")


def note_line(note: Note) -> str:
    return f"{note.pk:>5}  {note.kind:<14}  {_labels(note)}{note.title} (version {note.version})"


def list_versions(note_id: int) -> None:
    for version in actions.find_note(note_id, by=operator()).versions.select_related("author").defer("text"):
        author = f", by {version.author}" if version.author else ""
        output(f"{version.number:>5}  {version.created_at:%Y-%m-%d %H:%M}  {version.change}{author}")


def show_recollection(brief: str, user: str, *, as_json: bool) -> None:
    limits = Configuration.current().memory
    if not limits.enabled:
        say("Memory is switched off, so no project is given this. Set memory.enabled to true.")
    found = recall(
        brief,
        owner_id=(owner_named(user) or operator()).pk,
        cellar_tokens=limits.max_cellar_tokens,
        identity_tokens=limits.max_identity_tokens,
        topic_tokens=limits.max_topic_tokens,
    )
    if as_json:
        output_json(found.model_dump(mode="json"))
    else:
        topics = (f"# Topic: {passage.title}\n\n{passage.text}" for passage in found.topics)
        output("\n\n".join(filter(None, [cellar_block(found.cellar), identity_section(found), *topics])))


def _labels(kept: Entry | Note, *, pinned: bool = False) -> str:
    labels = ["pinned" * pinned, kept.status * (kept.status != Status.ACTIVE), f"@{kept.owner}" * bool(kept.owner)]
    return "".join(f"[{label}] " for label in labels if label)


def _entry_json(entry: Entry) -> dict[str, Any]:
    return _common_json(entry) | {name: getattr(entry, name) for name in ("text", "pinned", "origin", "edits")}


def _common_json(kept: Entry | Note) -> dict[str, Any]:
    owner = kept.owner.username if kept.owner else None
    return {"id": kept.pk, "kind": kept.kind, "owner": owner, "status": kept.status, "reason": kept.reason}
