"""Manual Publish, Manual Reject and Skip Peer Review."""

from typing import Any

from django import forms
from django.http import HttpResponse

from pipeline.actions import overrides
from pipeline.admin.base import ReasonForm, Request, action, done, errors_on, page, posted
from pipeline.admin.runs.controls import DecisionForm
from pipeline.admin.runs.frame import OVERVIEW, number_in, render_run, shown_run
from pipeline.admin.runs.publishing import private_sources
from pipeline.admin.runs.reviews import audit_of
from pipeline.flows.describing import title_of
from pipeline.models import Run

OVERRIDE = "pipeline.override_run"
REJECTION = "The run ends for good, and a reply that is still on its way is discarded. Its artifacts are kept."


class ManualPublishForm(ReasonForm):
    version = forms.IntegerField(widget=forms.HiddenInput)
    hold = forms.BooleanField(
        label="Audit it first, and wait for my approval",
        required=False,
        help_text="Otherwise it is published whatever the audit finds.",
    )


class Overrides:
    @page("<int:pk>/force-publish/", OVERRIDE, post=OVERRIDE)
    def force_publish(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        versions = run.project.artifacts.filter(name__in=run.plan.deliverable.names).order_by("-pk")
        wanted = number_in(request.POST.get("version") or request.GET.get("version", ""))
        chosen = versions.get(pk=wanted) if wanted else run.deliverable()
        audit = audit_of(chosen, run) if chosen else None
        form = ManualPublishForm(*posted(request), initial={"version": chosen and chosen.pk, "hold": not audit})
        if form.is_valid():
            with errors_on(form):
                data = form.cleaned_data
                overrides.force_publish(
                    pk, by=request.user, reason=data["reason"], artifact_id=data["version"], hold=data["hold"]
                )
                return done(request, "Manual Publish is recorded in the audit trail.", OVERVIEW, pk)
        return render_run(
            request,
            run,
            "desk/runs/force_publish.html",
            tab="publish",
            form=form,
            versions=versions.select_related("author").defer("text", "written"),
            artifact=chosen,
            audit=audit,
            private=private_sources(run),
        )

    @action("<int:pk>/reject/", OVERRIDE, form=DecisionForm, label="Manual Reject", warning=REJECTION)
    def reject(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        overrides.reject_run(pk, by=request.user, reason=data["reason"], stage_id=data["stage"])
        return done(request, "The run is rejected.", OVERVIEW, pk)

    @action("<int:pk>/skip-review/", OVERRIDE, form=DecisionForm, label="Skip Peer Review")
    def skip_review(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        overrides.skip_review(pk, by=request.user, reason=data["reason"], stage_id=data["stage"])
        return done(request, "The review is skipped for this run.", OVERVIEW, pk)


def skipping(run: Run) -> str:
    """Names the step, which only `research-blog` calls a peer review."""
    steps = " and ".join(title_of(step.name) for step in run.plan.steps if step.skippable)
    return f"This skips {steps} for the rest of the run, and makes up no score. Every other gate still runs."
