"""Checking an article that was written elsewhere, and the reports of any audit."""

from django import forms
from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from pipeline.actions.checking import FLOW, start_check
from pipeline.admin.base import Request, errors_on, page, posted, render
from pipeline.admin.forms import BudgetField, SourcesForm, text_of
from pipeline.admin.pages import download
from pipeline.admin.runs.frame import VIEW, chosen_artifact, shown_run
from pipeline.errors import BadInput
from pipeline.models import Run
from pipeline.reports.page import check_page
from pipeline.reports.result import CheckOut, latest_audit

START = "pipeline.add_run"
RECENT = 5


class CheckForm(SourcesForm):
    text = forms.CharField(
        label="The article",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 12, "class": "code", "autofocus": True}),
        help_text="Markdown or MDX, with inline links, reference links, footnotes or numbered references.",
    )
    file = forms.FileField(label="Or upload it", required=False)
    find_sources = forms.BooleanField(label="Search the web for claims that lack a source", required=False)
    offline = forms.BooleanField(
        label="Use no model", required=False, help_text="Only a source's own words then count as support."
    )
    budget = BudgetField()

    def article(self) -> str:
        text, file = self.cleaned_data["text"], self.cleaned_data["file"]
        if bool(text.strip()) == bool(file):
            raise BadInput("Paste the article or upload it" + (", but not both." if file else "."))
        return text_of(file) if file else str(text)


class CheckPages:
    @page("check/", START, name="check", post=START)
    def check_article(self, request: Request) -> HttpResponse:
        form = CheckForm(*posted(request))
        if form.is_valid():
            with errors_on(form):
                return redirect("admin:pipeline_run_evidence", _start(form, request).pk)
        return render(
            request,
            "desk/evidence/check.html",
            title="Check an article",
            help="evidence",
            form=form,
            has_model=settings.MODELS.configured,
            recent=Run.objects.filter(flow=FLOW).select_related("project").defer("frozen_flow")[:RECENT],
        )

    @page("<int:pk>/evidence/download/", VIEW)
    def evidence_download(self, request: Request, pk: int) -> HttpResponse:
        run, kind = shown_run(pk), request.GET.get("as", "html")
        if kind == "markdown":
            artifact = chosen_artifact(request, run)
            return download(artifact.text, "text/markdown", artifact.name)
        if not latest_audit(run):
            raise Http404
        if kind == "json":
            return download(CheckOut.of(run).model_dump_json(indent=2), "application/json", f"check-{pk}.json")
        return download(check_page(run), "text/html", f"check-{pk}.html")


def _start(form: CheckForm, request: Request) -> Run:
    data = form.cleaned_data
    return start_check(
        form.article(),
        by=request.user,
        name=data["file"].name if data["file"] else "",
        sources=form.sources(),
        find_sources=data["find_sources"],
        offline=data["offline"] or not settings.MODELS.configured,
        budget_usd=data["budget"],
    )
