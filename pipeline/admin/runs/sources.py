"""A project's sources, and the stored copy of each."""

from django.http import HttpResponse

from pipeline.actions.editing import add_sources, make_source_public
from pipeline.admin.base import Request, action, done, errors_on, page, paginate, posted
from pipeline.admin.forms import SourcesForm
from pipeline.admin.runs.frame import CONTROL, VIEW, number_in, render_run, shown_run
from pipeline.admin.runs.texts import sources_of
from pipeline.errors import BadInput

SOURCES = "admin:pipeline_run_sources"
PART = 200_000  # Characters of a snapshot on one page.


class SourcePages:
    @page("<int:pk>/sources/", VIEW, post=CONTROL)
    def sources(self, request: Request, pk: int) -> HttpResponse:
        run, form = shown_run(pk), SourcesForm(*posted(request))
        if form.is_valid():
            with errors_on(form):
                if not (given := form.sources()):
                    raise BadInput("Give an address, or choose a document.")
                add_sources(pk, given, by=request.user)
                return done(request, "Added. Stages that start from now on will have them.", SOURCES, pk)
        shown = paginate(request, sources_of(run))
        return render_run(request, run, "desk/runs/sources.html", tab="sources", form=form, page=shown)

    @page("<int:pk>/sources/<int:number>/", VIEW)
    def source(self, request: Request, pk: int, number: int) -> HttpResponse:
        run = shown_run(pk)
        source = run.project.sources.select_related("snapshot").get(number=number)
        start, text = number_in(request.GET.get("from", "")) or 0, source.readable_text
        return render_run(
            request,
            run,
            "desk/runs/source.html",
            tab="sources",
            source=source,
            text=text[start : start + PART],
            rest=start + PART if start + PART < len(text) else 0,
        )

    @action("<int:pk>/sources/<int:number>/public/", CONTROL)
    def make_public(self, request: Request, pk: int, number: int) -> HttpResponse:
        source = make_source_public(pk, number, by=request.user)
        return done(request, f"{source} is now marked as public.", SOURCES, pk)
