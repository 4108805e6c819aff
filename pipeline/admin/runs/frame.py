"""What the pages of one run share."""

from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.urls import reverse

from pipeline.actions.options import open_moves
from pipeline.admin.base import Request, render
from pipeline.models import Artifact, Run

VIEW, CONTROL, EDIT = "pipeline.view_run", "pipeline.control_run", "pipeline.add_artifact"
OVERVIEW = "admin:pipeline_run_change"
TABS = {
    "change": "Overview",
    "artifact": "Artifacts",
    "evidence": "Evidence",
    "sources": "Sources",
    "publish": "Publish",
    "history": "History",
}


def shown_run(pk: int) -> Run:
    return Run.objects.select_related("project__owner").get(pk=pk)


def render_run(request: Request, run: Run, template: str, *, tab: str, **context: Any) -> HttpResponse:
    if "moves" not in context:
        context["moves"] = open_moves(run, request.user)
    title = str(run.project) if tab == "change" else f"{TABS[tab]}: {run.project}"
    usual: dict[str, Any] = {"title": title, "help": "editing", "tabs": _tabs(run, tab)}
    return render(request, template, run=run, **usual | context)


def chosen_artifact(request: Request, run: Run) -> Artifact:
    """The one that `?artifact=` and `?version=` name. With neither, the run's result or else its latest."""
    name, artifacts = request.GET.get("artifact", "").replace("\0", ""), run.project.artifacts
    if not name:
        found = run.deliverable() or artifacts.order_by("pk").last()
    elif version := number_in(request.GET.get("version", "")):
        found = artifacts.filter(name=name, version=version).first()
    else:
        found = run.project.newest([name])
    if not found:
        raise Http404
    return found


def artifact_url(page: str, run: Run, name: str, **query: object) -> str:
    return f"{reverse(f'admin:pipeline_run_{page}', args=[run.pk])}?{urlencode({'artifact': name, **query})}"


def number_in(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _tabs(run: Run, current: str) -> list[tuple[str, str, bool]]:
    shown = [name for name in TABS if run.plan.listed or name != "publish"]
    return [(TABS[name], reverse(f"admin:pipeline_run_{name}", args=[run.pk]), name == current) for name in shown]
