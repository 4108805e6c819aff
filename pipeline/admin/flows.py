"""The flows that the workspace can run: what each does, and a place to write one's own."""

from typing import Any

from django.contrib import admin
from django.http import Http404, HttpResponse
from django.utils.safestring import mark_safe

from pipeline.actions.flows import all_flows, find_flow, find_source, remove_flow, save_flow
from pipeline.admin.base import DeskAdmin, Request, action, done, page, render
from pipeline.admin.flow_form import FlowDraft
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_paths, compile_files, listed_builtins
from pipeline.flows.describing import flow_facts, step_facts, title_of, who
from pipeline.flows.flow import Flow
from pipeline.flows.picture import svg
from pipeline.models import StoredFlow

VIEW, CHANGE = "pipeline.view_storedflow", "pipeline.change_storedflow"
HELP = "topologies"


@admin.register(StoredFlow)
class FlowAdmin(DeskAdmin):
    @page("", VIEW)
    def changelist(self, request: Request) -> HttpResponse:
        flows = {flow.name: flow for flow in all_flows()}
        builtin = [flows[name] for name in listed_builtins()]
        own = [(stored, flows.get(stored.name)) for stored in StoredFlow.objects.select_related("author")]
        return render(request, "desk/flows/list.html", title="Flows", help=HELP, builtin=builtin, own=own)

    @page("named/<str:name>/", VIEW, name="change")
    def show(self, request: Request, name: str) -> HttpResponse:
        files = _source(name)
        shown: dict[str, Any] = {"name": name, "files": files, "is_own": name not in builtin_paths()}
        draft = FlowDraft.of(files)
        try:
            shown |= _described(find_flow(name), draft)
        except BadInput as error:
            shown["problems"] = draft.remarks(str(error).splitlines())
        return render(request, "desk/flows/flow.html", title=name, help=HELP, **shown)

    @page("add/", CHANGE, post=CHANGE)
    def add(self, request: Request) -> HttpResponse:
        model = request.GET.get("from")
        draft = FlowDraft.of(_source(model), name=f"my-{model}") if model else FlowDraft()
        return _editor(request, draft, title="Add a flow")

    @page("named/<str:name>/edit/", CHANGE, post=CHANGE)
    def edit(self, request: Request, name: str) -> HttpResponse:
        stored = StoredFlow.objects.get(name=name)
        return _editor(request, FlowDraft.of(stored.files, name=name, over=stored.version), title=f"Edit {name}")

    @action("named/<str:name>/remove/", "pipeline.delete_storedflow")
    def remove(self, request: Request, name: str) -> HttpResponse:
        remove_flow(name, by=request.user)
        return done(request, f"Removed {name}.", "admin:pipeline_storedflow_changelist")


def _source(name: str) -> dict[str, str]:
    try:
        return find_source(name)
    except BadInput:
        raise Http404 from None


def _editor(request: Request, draft: FlowDraft, *, title: str) -> HttpResponse:
    shown: dict[str, Any] = {}
    try:
        if request.method == "POST":
            draft = FlowDraft.typed_in(request)
            draft.take_uploads(request)
        if "save" in request.POST:
            stored = save_flow(draft.files(), by=request.user, name=draft.name, over=draft.over)
            return done(request, f"Saved {stored.name}.", "admin:pipeline_storedflow_change", stored.name)
        if draft.text or request.method == "POST":
            shown = _described(compile_files(draft.files()), draft)
    except BadInput as error:
        shown["problems"] = draft.remarks(str(error).splitlines())
    return render(request, "desk/flows/editor.html", title=title, help=HELP, draft=draft, **shown)


def _described(flow: Flow, draft: FlowDraft) -> dict[str, Any]:
    return {
        "flow": flow,
        "picture": mark_safe(svg(flow)),  # It escapes every text that it draws.
        "facts": flow_facts(flow),
        "steps": [(title_of(step.name), who(step), step_facts(flow, step)) for step in flow.steps],
        "notices": draft.remarks(list(flow.notices)),
    }
