"""The runtime controls, and an editor's answers to a run that waits."""

from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseRedirect
from django.urls import reverse

from pipeline.actions import answers, controls
from pipeline.admin.base import ReasonForm, Request, action, done
from pipeline.admin.forms import BudgetField, SourcesForm, sources_in
from pipeline.admin.pages import previous_page
from pipeline.admin.runs.frame import CONTROL, OVERVIEW, number_in


class ResumeForm(forms.Form):
    budget = BudgetField(help_text="For the whole run, with what it has spent.")
    offline = forms.BooleanField(
        label="Go on offline",
        required=False,
        help_text="The run is then only a preview, and never reaches the live site.",
    )


class AnswerForm(forms.Form):
    stage = forms.IntegerField(required=False, widget=forms.HiddenInput)  # The one that the editor was shown.


class DecisionForm(AnswerForm, ReasonForm):
    pass


class SendBackForm(AnswerForm, SourcesForm):
    note = forms.CharField(
        label="What should change",
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 4}),
        help_text="Every agent from here on reads this. It may be empty if you add sources.",
    )
    research = forms.BooleanField(label="Do more research first", required=False)
    field_order = ["note", "research"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("uploads") or data.get("addresses"):
            data["note"] = data.get("note") or "Work from the sources that I have added."
        return data


class Controls:
    @action("<int:pk>/next/", CONTROL, name="next")
    def execute_next(self, request: Request, pk: int) -> HttpResponse:
        controls.execute_next(pk, by=request.user)
        return _watch(pk)

    @action("<int:pk>/all/", CONTROL, name="all")
    def execute_all(self, request: Request, pk: int) -> HttpResponse:
        controls.execute_all(pk, by=request.user)
        return _watch(pk)

    @action("<int:pk>/pause/", CONTROL)
    def pause(self, request: Request, pk: int) -> HttpResponse:
        controls.pause_run(pk, by=request.user)
        return HttpResponseRedirect(previous_page(request))

    @action("<int:pk>/cancel/", CONTROL)
    def cancel(self, request: Request, pk: int) -> HttpResponse:
        controls.cancel_run(pk, by=request.user)
        return _watch(pk)

    @action("<int:pk>/retry/", CONTROL)
    def retry(self, request: Request, pk: int) -> HttpResponse:
        controls.retry_stage(pk, by=request.user, step=request.POST.get("step", ""))
        return _watch(pk)

    @action("<int:pk>/resume/", CONTROL, form=ResumeForm, label="Resume the run")
    def resume(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        controls.resume_run(pk, by=request.user, budget_usd=data["budget"], offline=data["offline"])
        return _watch(pk)

    @action("<int:pk>/approve/", CONTROL, form=DecisionForm, label="Approve")
    def approve(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        answers.approve_run(pk, by=request.user, reason=data["reason"], stage_id=data["stage"])
        return done(request, "Approved.", OVERVIEW, pk)

    @action("<int:pk>/send-back/", CONTROL, form=SendBackForm, label="Send back")
    def send_back(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        answers.send_back_run(
            pk,
            by=request.user,
            note=data["note"],
            sources=sources_in(data),
            research=data["research"],
            stage_id=data["stage"],
        )
        return done(request, "Sent back with your note.", OVERVIEW, pk)

    @action("<int:pk>/cut-claims/", CONTROL)
    def cut_claims(self, request: Request, pk: int) -> HttpResponse:
        answers.cut_failing_claims(pk, by=request.user, stage_id=number_in(request.GET.get("stage", "")))
        return done(request, "Sent back to have the failing claims cut.", OVERVIEW, pk)

    @action("<int:pk>/research-claims/", CONTROL)
    def research_claims(self, request: Request, pk: int) -> HttpResponse:
        answers.research_failing_claims(pk, by=request.user, stage_id=number_in(request.GET.get("stage", "")))
        return done(request, "Sent back to have the failing claims researched.", OVERVIEW, pk)


def _watch(pk: int) -> HttpResponse:
    """With no message: the page shows what follows, and a message would soon be out of date."""
    return HttpResponseRedirect(reverse(OVERVIEW, args=[pk]))
