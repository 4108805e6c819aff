"""What rechecks found in the sources of live posts."""

from typing import Any

from django.contrib import admin
from django.http import HttpResponse

from pipeline.actions.posts import CHANGE
from pipeline.actions.rechecks import dismiss_finding, open_findings
from pipeline.admin.base import DeskAdmin, ReasonForm, Request, action, done, page, paginate, render
from pipeline.admin.runs.diffs import compare
from pipeline.models import Configuration
from pipeline.models.rechecks import Finding, WatchedPage

LIST = "admin:pipeline_finding_changelist"


@admin.register(Finding)
class FindingAdmin(DeskAdmin):
    @page("", "publishing.view_publication")
    def changelist(self, request: Request) -> HttpResponse:
        closed, waiting = request.GET.get("show") == "closed", open_findings()
        found = Finding.objects.exclude(status=Finding.Status.OPEN).with_titles() if closed else waiting
        rows, watched = paginate(request, found), WatchedPage.objects.cited()
        return render(
            request,
            "desk/evidence/findings.html",
            title="Rechecks",
            help="evidence",
            page=rows,
            rows=[(each, compare(each.was, each.now) if each.now else []) for each in rows],
            closed=closed,
            every_days=Configuration.current().rechecks.every_days,
            watched=watched.count(),
            doubtful=watched.exclude(retry_at=None).count(),
        )

    @action("<int:pk>/dismiss/", CHANGE, form=ReasonForm, label="Dismiss the finding")
    def dismiss(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        dismiss_finding(pk, by=request.user, reason=data["reason"])
        return done(request, "Dismissed. You will hear of it again only if the source changes further.", LIST)
