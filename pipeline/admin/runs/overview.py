"""A run's own page: where it stands, what it is writing, and what can be done next."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone

from pipeline.actions.editing import editable_names
from pipeline.actions.exporting import exported_zip
from pipeline.actions.options import open_moves, stage_to_retry
from pipeline.actions.recipes import recipes, takes_recipes
from pipeline.admin.base import Request, page, paginate, render
from pipeline.admin.pages import download
from pipeline.admin.runs import situation
from pipeline.admin.runs.frame import VIEW, render_run, shown_run
from pipeline.admin.runs.overrides import REJECTION, skipping
from pipeline.admin.runs.progress import progress_of
from pipeline.admin.runs.reviews import Opinion, changes_in, opinions_of
from pipeline.admin.runs.texts import growing, opening_of
from pipeline.engine.staleness import stale_artifacts
from pipeline.flows.kinds import KINDS
from pipeline.flows.routing import Halt
from pipeline.models import Artifact, Event, Run, Stage, Worker

CONTROLS = (
    ("next", "Execute Next", "skip_next"),
    ("all", "Execute All", "fast_forward"),
    ("pause", "Pause", "pause"),
    ("retry", "Retry Stage", "replay"),
    ("cancel", "Cancel", "stop"),
)
SETTING_OFF = (
    *(Event.Kind.STARTED, Event.Kind.RESUMED, Event.Kind.RETRIED, Event.Kind.APPROVED, Event.Kind.SENT_BACK),
    *(Event.Kind.REVIEW_SKIPPED, Event.Kind.PUBLICATION_ASKED, Event.Kind.PUBLICATION_FORCED),
)


class OverviewPages:
    @page("<int:pk>/", VIEW, name="change")
    def overview(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        shown = _as_it_stands(request, run)
        dialogs = {"rejection": REJECTION, "skipping": skipping(run)}
        return render_run(request, run, "desk/runs/overview.html", tab="change", **dialogs, **shown)

    @page("<int:pk>/live/", VIEW)
    def live(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        return render(request, "desk/runs/live.html", run=run, **_as_it_stands(request, run))

    @page("<int:pk>/masthead/", VIEW)
    def masthead(self, request: Request, pk: int) -> HttpResponse:
        return render(request, "desk/runs/masthead.html", run=shown_run(pk))

    @page("<int:pk>/history/", "pipeline.view_event")
    def history(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        events = paginate(request, run.events.select_related("actor").reverse())
        return render_run(request, run, "desk/runs/history.html", tab="history", page=events)

    @page("<int:pk>/export/", VIEW)
    def export(self, request: Request, pk: int) -> HttpResponse:
        return download(exported_zip(shown_run(pk)), "application/zip", f"run-{pk}.zip")


def _as_it_stands(request: Request, run: Run) -> dict[str, Any]:
    stages = list(run.stages.defer("inputs", "feedback", "feedback_received", "discarded_calls", "metrics"))
    moves, result = open_moves(run, request.user), run.deliverable()
    is_completed = run.status == Run.Status.COMPLETED
    objections = _objections(run, result, stages)
    return {
        "moves": moves,
        "controls": [(reverse(f"admin:pipeline_run_{each[0]}", args=[run.pk]), *each) for each in CONTROLS],
        "to_retry": stage_to_retry(run) if "retry" in moves else None,
        "headline": situation.headline(run, stages),
        "tone": situation.tone(run),
        "timing": situation.timing(run),
        "no_worker": run.is_under_way and not Worker.objects.alive().exists(),
        "why": _why(run, objections),
        "stages": stages,
        "asking": next((stage.pk for stage in stages if stage.status == Stage.Status.WAITING), ""),
        "log": [(stage, situation.visit(stage, stages), situation.outcome(stage, run)) for stage in stages],
        "result": result,
        "objections": objections,
        "is_structured": result and result.name.endswith(".json"),
        "larger_budget": run.budget_usd * 2,
        "polished": len(changes_in(result)) if result else 0,
        "outdated": [] if run.is_under_way else _outdated(run, result),
        "recipe": is_completed and takes_recipes(run.plan) and recipes(pk=run.pk),
        **progress_of(run, stages),
        **_spending(run, stages),
        **_text(run, result, stages),
    }


def _spending(run: Run, stages: Sequence[Stage]) -> dict[str, Any]:
    cost = sum(stage.cost_usd for stage in stages)
    began = run.events.filter(kind__in=SETTING_OFF).last() if run.is_under_way else None
    return {
        "cost": cost,
        "tokens": sum(stage.tokens for stage in stages),
        "unpriced": sum(stage.unpriced_tokens for stage in stages),
        "worked": sum((stage.duration for stage in stages), timedelta()),
        "running_for": timezone.now() - began.created_at if began else None,
    }


def _text(run: Run, result: Artifact | None, stages: Sequence[Stage]) -> dict[str, Any]:
    """What is being written, or else what an editor would want to read now."""
    if writer := next((stage for stage in stages if stage.live_text), None):
        return {"writer": writer, "blocks": growing(writer.live_text)}
    written = Q(name__in=[step.writes for step in run.plan.steps if step.kind != "format"]) | Q(stage=None)
    latest = run.project.artifacts.filter(written).order_by("pk").last()
    is_midway = run.status == Run.Status.PAUSED and run.halt_reason != Halt.SCHEDULED
    if not (artifact := (latest if is_midway else result) or latest):
        return {}
    blocks, has_more = opening_of(artifact, run)
    return {
        "artifact": artifact,
        "blocks": blocks,
        "has_more": has_more,
        "editable": artifact.name in editable_names(run),
    }


def _objections(run: Run, result: Artifact | None, stages: Sequence[Stage]) -> list[Opinion]:
    """What an editor who is asked for an answer should read first. After a publication, it is the audit."""
    if not result or not (run.status == Run.Status.NEEDS_EDITOR or run.has_ended):
        return []
    opinions = [each for each in opinions_of(result, run) if not each.review.person]
    opinions.sort(key=lambda each: each.review.pk)
    if run.status == Run.Status.REJECTED and not run.publication_id:
        return [each for each in opinions if each.review.stage == situation.rejecting(stages)]
    if run.has_ended and not run.publication_id:
        return opinions[-1:]
    waiting = {stage.pk for stage in stages if stage.status == Stage.Status.WAITING}
    audits = [each for each in opinions if each.is_audit]
    return [each for each in opinions if each.review.stage_id in waiting] or audits[-1:]


def _why(run: Run, objections: Sequence[Opinion]) -> str:
    """A reviewer's words stand under the reviewer's name, and only there."""
    if run.status == Run.Status.REJECTED and any(each.review.stage.message == run.message for each in objections):
        return ""
    why = situation.explanation(run)
    for opinion in objections:
        why = why.removesuffix(opinion.review.summary).rstrip()
    return why


def _outdated(run: Run, result: Artifact | None) -> list[tuple[str, str, str]]:
    """Each artifact that was made straight from one that a person has edited since, with that one and its own step."""
    edited = set(run.project.artifacts.current().filter(stage=None).values_list("name", flat=True))
    if not edited or run.status == Run.Status.REJECTED:
        return []
    coming = set(run.stages.filter(status=Stage.Status.QUEUED).values_list("step", flat=True))
    steps = {step.writes: step.name for step in run.plan.steps if step.enabled and not KINDS[step.kind].binding}
    return [
        (name, cause, steps[name])
        for name, cause in stale_artifacts(run.project).items()
        if cause in edited and name in steps and steps[name] not in coming
        if not (run.has_ended and result and cause == result.name)
    ]
