"""An editor's repairs to single sentences, and a new audit of them that sets nothing else going.

A sentence is named by its artifact, the artifact's version and its number among that version's pieces.
"""

from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.controls import retry_stage, take_current_models
from pipeline.actions.editing import Conflict, add_sources, edit_artifact, editable_names
from pipeline.actions.permissions import require_permission
from pipeline.actions.publishing import publication_flow
from pipeline.actions.runs import locked_run, newest_version, require_at_rest, set_going
from pipeline.actions.typed import require_words
from pipeline.citations.mending import Manuscript
from pipeline.engine import moves
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.flows.endings import EXTRA_AUDIT, with_extra_audit
from pipeline.flows.routing import is_ready
from pipeline.library.given import GivenSource
from pipeline.library.sources import keep
from pipeline.models import Artifact, Event, Run, Stage

EDIT, CONTROL = "pipeline.add_artifact", "pipeline.control_run"


class Spot(NamedTuple):
    name: str
    version: int
    number: int


def manuscript_of(run: Run, artifact: Artifact) -> Manuscript:
    return Manuscript(artifact.text, run.plan.by_anyone, settings.SITE.math)


@transaction.atomic
def reword_sentence(run_id: int, spot: Spot, markdown: str, *, by: User) -> Artifact:
    manuscript = _opened(run_id, spot, by)
    markdown = require_words(markdown, "the new wording, or cut the sentence")
    return _save(run_id, spot, manuscript.reworded(spot.number, markdown), by)


@transaction.atomic
def cut_sentence(run_id: int, spot: Spot, *, by: User) -> Artifact:
    return _save(run_id, spot, _opened(run_id, spot, by).without(spot.number), by)


@transaction.atomic
def cite_source(run_id: int, spot: Spot, source: int | GivenSource, *, alone: bool, by: User) -> Artifact:
    """One of the project's by its number, or a new one. With `alone` it replaces the sentence's other citations."""
    manuscript = _opened(run_id, spot, by)
    if isinstance(source, GivenSource):
        cited = add_sources(run_id, [source], by=by).project.sources.get(snapshot=keep(source.document))
    elif found := locked_run(run_id).project.sources.filter(number=source).first():
        cited = found
    else:
        raise NotFound(f"Run {run_id} has no source S{source}.")

    # An article from elsewhere goes back there, where a source's id would mean nothing.
    citation = f"([source](<{cited.url}>))" if manuscript.by_anyone and cited.url else f"[{cited.cite_id}]"
    return _save(run_id, spot, manuscript.citing(spot.number, citation, alone=alone), by)


@transaction.atomic
def audit_again(run_id: int, name: str, *, by: User) -> Run:
    """Audit a text as it stands, beside the flow: whatever the result, the run then waits or ends as it did before.

    Verdicts are kept by sentence, so only changed ones are judged, and the flow's own audit need judge none again.
    """
    require_permission(by, CONTROL)
    run = locked_run(run_id)
    newest_version(run, name)
    if reason := why_no_audit(run, name):
        raise InvalidTransition(reason)
    if not run.plan.listed:  # The audit is all that such a flow does.
        return retry_stage(run_id, by=by, step=run.plan.starts[0])

    run.amend(with_extra_audit(run.plan, publication_flow(run), name))
    queued = list(run.stages.filter(status=Stage.Status.QUEUED))
    unfinished = set(run.stages.unfinished().values_list("step", flat=True))
    if any(is_ready(run.plan, stage.step, unfinished) for stage in queued):
        run.pace = Run.Pace.NEXT
    _queue_first(run, [stage for stage in queued if stage.step != EXTRA_AUDIT])
    take_current_models(run)
    set_going(run)
    run.events.create(kind=Event.Kind.RETRIED, actor=by, subject=EXTRA_AUDIT, reason=f"A new audit of {name}.")
    return run


def why_no_audit(run: Run, name: str) -> str:
    if run.is_under_way:
        return "The run is at work. Wait for it, or pause it."
    if run.status == Run.Status.REJECTED:
        return "The run was rejected, so nothing more is checked."
    if name.endswith(".json") or name not in editable_names(run):
        return f"{name} is not an article, so it cannot be checked."
    if run.has_ended and run.project.runs.filter(pk__gt=run.pk).exists():
        return "The project has a later run. Check the text there."
    begun = run.stages.filter(status__in=(Stage.Status.QUEUED, Stage.Status.FAILED)).exclude(started_at=None)
    if run.plan.listed and (stage := begun.exclude(step=EXTRA_AUDIT).first()):
        return f"The step {stage.step} has begun and not finished. Let it finish, then check again."
    return ""


def _opened(run_id: int, spot: Spot, by: User) -> Manuscript:
    require_permission(by, EDIT)
    run = locked_run(run_id)
    require_at_rest(run, "change its artifacts")
    if (artifact := newest_version(run, spot.name)).version != spot.version:
        raise Conflict(artifact)
    if not 0 <= spot.number < len((manuscript := manuscript_of(run, artifact)).pieces):
        raise BadInput(f"{artifact} has no such sentence. Open the page anew.")
    return manuscript


def _save(run_id: int, spot: Spot, text: str, by: User) -> Artifact:
    return edit_artifact(run_id, spot.name, text, replaces=spot.version, by=by)


def _queue_first(run: Run, others: Sequence[Stage]) -> None:
    """Stages start in the order of their ids, so those that have not begun are queued anew behind the audit."""
    if not run.stages.filter(step=EXTRA_AUDIT, status=Stage.Status.QUEUED).exists():
        moves.queue(run, EXTRA_AUDIT)
    for stage in others:
        stage.delete()
        stage.save(force_insert=True)
