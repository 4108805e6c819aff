"""New project."""

from django.conf import settings
from django.http import HttpResponse

from pipeline.actions.flows import all_flows, triggered
from pipeline.actions.starting import Commission, start_run
from pipeline.admin.base import Request, done, errors_on, page, posted, render
from pipeline.admin.runs.frame import OVERVIEW
from pipeline.admin.runs.project_forms import OptionsForm, ProjectForm
from pipeline.errors import BadInput
from pipeline.flows.flow import Flow
from pipeline.models import Configuration, Program

START = "pipeline.add_run"
USUAL_FLOW = "research-blog"


class StartingPages:
    @page("add/", START, post=START)
    def add(self, request: Request) -> HttpResponse:
        flows = sorted((flow for flow in all_flows() if flow.listed), key=lambda flow: flow.name != USUAL_FLOW)
        options = _options(request, flows)
        chosen = name if (name := request.GET.get("flow", "")) in options else USUAL_FLOW
        form = ProjectForm(*posted(request), flows=flows, initial={"flow": chosen, "brief": request.GET.get("brief")})
        if form.is_valid():
            with errors_on(form):
                run = start_run(_commission(form, {flow.name: flow for flow in flows}, options), by=request.user)
                return done(request, "The project has started.", OVERVIEW, run.pk)
        return render(
            request,
            "desk/runs/add.html",
            title="New project",
            help="editing",
            form=form,
            options=options.values(),
            triggers=list(dict.fromkeys(trigger for flow in flows for trigger in flow.triggers)),
            has_model=settings.MODELS.configured,
        )


def _options(request: Request, flows: list[Flow]) -> dict[str, OptionsForm]:
    config, thresholds = Configuration.current(), Program.current().thresholds
    data, recipe = posted(request)[0], request.GET.get("recipe", "")
    return {flow.name: OptionsForm(data, flow, config, thresholds, recipe) for flow in flows}


def _commission(form: ProjectForm, flows: dict[str, Flow], options: dict[str, OptionsForm]) -> Commission:
    data = form.cleaned_data
    flow, brief = triggered(data["brief"]) or (flows[data["flow"]], data["brief"])
    if flow.name not in options:
        raise BadInput(f"The {flow.name} flow does not start a project. Choose another.")
    if not options[flow.name].is_valid():
        raise BadInput(f"An option of the {flow.name} flow cannot be used. It is marked below.")
    return Commission(
        flow,
        brief,
        draft=form.own_draft(),
        sources=form.sources(),
        offline=data["offline"],
        web=not data["no_web"],
        budget_usd=data["budget"],
        **options[flow.name].commissioned(),
    )
