"""The list of projects."""

from django.db.models import Q, Sum
from django.http import HttpResponse

from pipeline.admin.base import Request, page, paginate, render
from pipeline.admin.runs.frame import VIEW
from pipeline.models import Project, Run, Stage

Status = Run.Status
SHELVES = {
    "": ("All", tuple(Status)),
    "waiting": ("Needs an editor", (Status.NEEDS_EDITOR, Status.PAUSED, Status.FAILED)),
    "working": ("At work", (Status.READY, Status.RUNNING)),
    "completed": ("Completed", (Status.COMPLETED,)),
    "dropped": ("Abandoned", (Status.CANCELLED, Status.REJECTED)),
}
COLUMNS = ("flow", "status", "halt_reason", "message", "offline", "created_at", "publication__status")


class ListPages:
    @page("", VIEW)
    def changelist(self, request: Request) -> HttpResponse:
        shelf = shelf if (shelf := request.GET.get("show", "")) in SHELVES else ""
        words = request.GET.get("q", "").replace("\0", "").strip()[:200]
        runs = Run.objects.filter(status__in=SHELVES[shelf][1]) if shelf else Run.objects.all()
        wanted = [Q(title__icontains=word) | Q(flow=word) for word in words.split()[:10]]
        wanted += [Q(owner=request.user)] if request.GET.get("mine") else []
        if wanted:  # By ids, so that indexes alone answer: a run's row holds its whole flow, and is slow to read.
            runs = runs.filter(pk__in=Run.objects.filter(project__in=Project.objects.filter(*wanted)).values("pk"))
        runs = runs.select_related("project__owner", "publication")
        shown = paginate(request, runs.only(*COLUMNS, "project__title", "project__owner__username"))
        costs = _costs([run.pk for run in shown])
        return render(
            request,
            "desk/runs/list.html",
            title="Projects",
            help="editing",
            page=shown,
            rows=[(run, costs.get(run.pk, 0)) for run in shown],
            shelves={name: label for name, (label, _) in SHELVES.items()},
            shelf=shelf,
            words=words,
        )


def _costs(runs: list[int]) -> dict[int, float | None]:
    totals = Stage.objects.filter(run__in=runs).values_list("run").annotate(Sum("cost_usd"), Sum("unpriced_tokens"))
    return {run: None if unpriced else dollars for run, dollars, unpriced in totals}
