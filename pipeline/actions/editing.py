"""An editor's changes to a project's artifacts and sources."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.breaches import in_words
from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import attach, locked_run, newest_version, require_at_rest
from pipeline.actions.starting import MAX_DRAFT
from pipeline.actions.typed import storable, typed
from pipeline.agents.output import InvalidOutput, read_output
from pipeline.engine import moves
from pipeline.engine.staleness import check_again
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.flows.kinds import KINDS
from pipeline.library.given import GivenSource, kept
from pipeline.models import Artifact, Event, Run, Source
from pipeline.steps.assignment import TOPIC
from pipeline.steps.authorship import own_words
from pipeline.steps.paragraphs import Paragraphs, locked_in


class Conflict(InvalidTransition):
    """The artifact changed after the editor opened it. Their text is theirs to keep, and was not saved."""

    def __init__(self, current: Artifact) -> None:
        super().__init__(
            f"{current.name} is now at version {current.version}. Compare your text with that, then save again."
        )
        self.current = current


@transaction.atomic
def edit_artifact(run_id: int, name: str, text: str, *, replaces: int | None, by: User) -> Artifact:
    """A new version, in place of the version numbered `replaces`. None means whichever is the newest."""
    require_permission(by, "pipeline.add_artifact")
    run = locked_run(run_id)
    current = _editable(run, name, replaces)
    text = _checked_text(run, name, text)
    if text.strip() == current.text.strip():
        return current

    by_agents = run.project.artifacts.filter(written="").values_list("text", flat=True)
    return _save(run, current, text, own_words(text, current.text, by_agents), by)


@transaction.atomic
def restore_version(run_id: int, name: str, version: int, *, replaces: int | None, by: User) -> Artifact:
    require_permission(by, "pipeline.add_artifact")
    run = locked_run(run_id)
    current = _editable(run, name, replaces)
    if not (old := run.project.artifacts.filter(name=name, version=version).first()):
        raise NotFound(f"{name} has no version {version}.")

    return current if old.text == current.text else _save(run, current, old.text, "", by)


@transaction.atomic
def lock_paragraph(run_id: int, name: str, number: int, *, version: int | None, by: User, locked: bool = True) -> str:
    """No agent may then change those words, in this artifact or in one that is made from it."""
    require_permission(by, "pipeline.add_artifact")
    run = locked_run(run_id)
    paragraphs = Paragraphs(_editable(run, name, version).text).texts()
    if name.endswith(".json") or not 1 <= number <= len(paragraphs):
        raise BadInput(f"{name} has no paragraph {number}.")

    run.project.locked_paragraphs.filter(text=paragraphs[number - 1]).delete()
    if locked:
        run.project.locked_paragraphs.create(text=paragraphs[number - 1], locked_by=by)
    _forget_pinned_inputs(run)
    run.events.create(kind=Event.Kind.LOCKED if locked else Event.Kind.UNLOCKED, actor=by, subject=f"{name} ¶{number}")
    return paragraphs[number - 1]


@transaction.atomic
def add_sources(run_id: int, sources: Sequence[GivenSource], *, by: User) -> Run:
    """Stages that start from now on have them."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    attach(run, kept(sources), by=by)
    return run


@transaction.atomic
def make_source_public(run_id: int, number: int, *, by: User) -> Source:
    """Say that anyone may read an upload already, so that a post may quote it."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if not (source := run.project.sources.filter(number=number).first()):
        raise NotFound(f"Run {run.pk} has no source S{number}.")

    source.public = True
    source.save(update_fields=["public"])
    run.events.create(kind=Event.Kind.SOURCE_MADE_PUBLIC, actor=by, subject=source.cite_id)
    return source


def editable_names(run: Run) -> set[str]:
    """Not an audit or a formatted post: an edit of one would pass for the result of a check."""
    plan = run.plan
    written = {step.writes for step in plan.steps if not KINDS[step.kind].binding}
    checked = {name for step in plan.steps if step.kind == "format" for name in step.reads[0].names}
    delivered = set(plan.deliverable.names) - {step.writes for step in plan.steps}
    return written | checked | delivered | {TOPIC, plan.own_draft.name if plan.own_draft else TOPIC}


def schema_of(run: Run, name: str) -> dict[str, Any]:
    """What an edit of a structured artifact must keep to."""
    schema = next((run.plan.output_schema(step) for step in run.plan.steps if step.writes == name), None)
    return schema or {"type": "object"}


def _editable(run: Run, name: str, version: int | None) -> Artifact:
    current = newest_version(run, name)
    if name not in editable_names(run):
        raise BadInput(f"{name} is made by code and cannot be edited. Edit the text that it was made from.")
    if version is not None and version != current.version:
        raise Conflict(current)
    require_at_rest(run, "change its artifacts")
    return current


def _checked_text(run: Run, name: str, text: str) -> str:
    if not typed(text, "an artifact", MAX_DRAFT):
        raise BadInput(f"{name} cannot be empty.")
    text = storable(text).rstrip() + "\n"
    if not name.endswith(".json"):
        Paragraphs(text)  # Refuses what no step could read.
        return text
    try:
        return json.dumps(read_output(text, schema_of(run, name)), indent=2, ensure_ascii=False)
    except InvalidOutput as problem:
        why = f". {in_words(problem.breaches)}" if problem.breaches else f": {problem}."
        raise BadInput(f"{name} cannot be saved{why}") from None


def _save(run: Run, current: Artifact, text: str, written: str, by: User) -> Artifact:
    edited = Artifact.objects.add_version(run.project_id, current.name, text, author=by, written=written)
    _move_locks(run, current.text, text, by)
    _forget_pinned_inputs(run)
    run.events.create(kind=Event.Kind.EDITED, actor=by, subject=str(edited))
    if not run.has_ended and check_again(run, current.name) and run.status != Run.Status.CANCELLED:
        message = f"{current.name} was edited, and is checked again when the run goes on."
        moves.stop(run, Run.Status.PAUSED, by=by, message=message)
    return edited


def _move_locks(run: Run, old: str, new: str, by: User) -> None:
    """A lock follows its paragraph through the editor's own changes."""
    locks = run.project.locked_paragraphs
    held = locked_in(old, set(locks.values_list("text", flat=True)))
    before, after = (Paragraphs(text).texts() if held else [] for text in (old, new))
    for text in held.difference(after):
        locks.filter(text=text).delete()
        for successor in get_close_matches(text, set(after).difference(before), n=1, cutoff=0.5):
            locks.create(text=successor, locked_by=by)


def _forget_pinned_inputs(run: Run) -> None:
    """A pass that was interrupted must start again from what the editor has made of things."""
    run.stages.unfinished().filter(finished_at=None).update(inputs={})
