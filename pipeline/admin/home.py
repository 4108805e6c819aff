"""The first page: what needs an editor, what is running, what came out, and what it cost."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Case, Prefetch, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from memory.models import WAITING, Entry, Note
from pipeline.actions.rechecks import open_findings
from pipeline.actions.schedule import schedule_state, schedule_voice
from pipeline.admin import refusals
from pipeline.admin.base import Request, render
from pipeline.admin.settings.forms import KeyForm
from pipeline.engine.budgets import spent_this_month
from pipeline.flows.routing import Halt
from pipeline.models import Configuration, Run, Stage, Topic, Worker
from publishing.models import Publication

SHOWN = 6
NEARLY_SPENT = 0.8
SCHEDULED = Q(status=Run.Status.PAUSED, halt_reason=Halt.SCHEDULED)


@dataclass(frozen=True)
class Progress:
    run: Run
    at_work: list[Stage]
    steps_done: int
    steps: int
    cost_usd: float | None


@admin.site.admin_view
@require_safe
def home(request: Request) -> HttpResponse:
    if not request.user.has_perm("pipeline.view_run"):
        may_inject = request.user.has_perm("pipeline.add_topic")
        return redirect("admin:pipeline_topic_add") if may_inject else refusals.forbidden(request)
    return render(
        request,
        "desk/home/home.html",
        title="Today at the desk",
        help="desk",
        key_form=None if settings.MODELS.configured else KeyForm(),
        posts=Publication.objects.standing().only("title", "date", "checked", "status")[:5],
        backlog=Topic.objects.filter(project=None).count(),
        schedule=schedule_state(),
        voice=schedule_voice(),
        **_spending(),
        **_runs(),
        **_to_review(request.user),
    )


@admin.site.admin_view
@require_safe
def now(request: Request) -> HttpResponse:
    """The part of the page that is kept up to date."""
    if not request.user.has_perm("pipeline.view_run"):
        return refusals.forbidden(request)
    return HttpResponse(render_to_string("desk/home/now.html", _runs() | _to_review(request.user), request))


def _runs() -> dict[str, Any]:
    runs = Run.objects.select_related("project").defer("project__brief")
    light = runs.defer("frozen_flow")
    stopped = light.filter(status__in=(Run.Status.NEEDS_EDITOR, Run.Status.FAILED, Run.Status.PAUSED))
    paused_last = Case(When(status=Run.Status.PAUSED, then=1), default=0)
    waiting, running = stopped.exclude(SCHEDULED).order_by(paused_last, "-pk"), runs.under_way()
    scheduled = light.filter(SCHEDULED).order_by("publish_at")
    finished = light.filter(status=Run.Status.COMPLETED).order_by("-ended_at")
    return {
        "no_worker": not Worker.objects.alive().exists(),
        "waiting": _first(waiting),
        "waiting_count": waiting.count(),
        "findings": open_findings().count(),
        "running": _progress(_first(running)),
        "running_count": running.count(),
        "scheduled": _first(scheduled),
        "finished": _first(finished.prefetch_related(Prefetch("publication", Publication.objects.only("status"))), 3),
    }


def _to_review(user: User) -> dict[str, int]:
    """Memory that no agent is given until an editor has approved it."""
    return {
        "entries": Entry.objects.visible_to(user).filter(status__in=WAITING).count(),
        "notes": Note.objects.visible_to(user).filter(status__in=WAITING).count(),
    }


def _first(runs: QuerySet[Run], most: int = SHOWN) -> list[Run]:
    return list(runs.filter(pk__in=runs.values("pk")[:most]))


def _progress(runs: list[Run]) -> list[Progress]:
    shown = ("run", "step", "status", "message", "cost_usd", "unpriced_tokens")
    stages = list(Stage.objects.filter(run__in=runs).only(*shown))
    return [_progress_of(run, [stage for stage in stages if stage.run_id == run.pk]) for run in runs]


def _progress_of(run: Run, stages: list[Stage]) -> Progress:
    latest = {stage.step: stage.status for stage in stages}
    return Progress(
        run,
        at_work=[stage for stage in stages if stage.status == Stage.Status.RUNNING],
        steps_done=sum(latest.get(step.name) in (Stage.Status.DONE, Stage.Status.SKIPPED) for step in run.plan.steps),
        steps=len(run.plan.steps),
        cost_usd=None if any(stage.unpriced_tokens for stage in stages) else sum(stage.cost_usd for stage in stages),
    )


def _spending() -> dict[str, Any]:
    budget = Configuration.current().budget
    dollars, unpriced = spent_this_month()
    share = dollars / budget.month if budget.month else 1
    tone = "bad" if share >= 1 else "warn" if share >= NEARLY_SPENT else ""
    return {"budget": budget, "spent": dollars, "unpriced": unpriced, "percent": round(100 * share), "tone": tone}
