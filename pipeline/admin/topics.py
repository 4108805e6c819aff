"""Inject Topic, the backlog, and what became of each topic."""

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpResponse

from pipeline.actions import topics
from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, posted, render
from pipeline.admin.forms import SourcesForm
from pipeline.admin.runs.frame import OVERVIEW, number_in
from pipeline.models import Configuration, Run, Topic

LIST = "admin:pipeline_topic_changelist"
TIERS = {1: "Tier 1: write it soon", 2: "Tier 2: worth writing", 3: "Tier 3: when there is time"}
SHELVES = {"": "All", "backlog": "Backlog", "taken": "Taken up"}
OF_A_RUN = ("project", "status", "halt_reason", "message", "offline", "publication__slug", "publication__status")


class TopicForm(SourcesForm):
    title = forms.CharField(label="Topic", max_length=topics.MAX_TITLE, widget=forms.TextInput({"autofocus": True}))
    notes = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="The angle, the reader, what you know already. The writers are given all of it.",
    )
    tier = forms.TypedChoiceField(choices=TIERS.items(), coerce=int, initial=2, widget=forms.RadioSelect)
    field_order = ["title", "notes", "tier"]


@admin.register(Topic)
class TopicAdmin(DeskAdmin):
    @page("", "pipeline.view_topic")
    def changelist(self, request: Request) -> HttpResponse:
        shelf = shelf if (shelf := request.GET.get("show", "")) in SHELVES else ""
        found = topics.visible_topics(request.user).select_related("proposed_by").defer("sources")
        found = found.filter(project__isnull=shelf == "backlog") if shelf else found
        shown = paginate(request, found if shelf == "backlog" else found.order_by("-pk"))
        runs = Run.objects.filter(project__in=[topic.project_id for topic in shown if topic.project_id])
        latest = {run.project_id: run for run in runs.select_related("publication").only(*OF_A_RUN).order_by("pk")}
        rows = [(topic, latest.get(topic.project_id or 0)) for topic in shown]
        is_readable = bool(settings.SITE.url) or Configuration.current().blog.public
        return render(
            request,
            "desk/topics/list.html",
            title="Topics",
            help="editing",
            page=shown,
            rows=[(topic, run, _address(run) if is_readable else "") for topic, run in rows],
            shelves=SHELVES,
            shelf=shelf,
            tiers=TIERS,
        )

    @page("add/", "pipeline.add_topic", post="pipeline.add_topic")
    def add(self, request: Request) -> HttpResponse:
        form, start = TopicForm(*posted(request)), "start" in request.POST
        if form.is_valid():
            with errors_on(form):
                told = {name: form.cleaned_data[name] for name in ("title", "notes", "tier")}
                topics.inject_topic(**told, sources=form.sources(), start=start, by=request.user)
                return done(
                    request, "Work on the topic has started." if start else "The topic is in the backlog.", LIST
                )
        return render(request, "desk/topics/add.html", title="Inject Topic", help="editing", form=form)

    @action("<int:pk>/start/", "pipeline.add_run")
    def start(self, request: Request, pk: int) -> HttpResponse:
        run = topics.start_topic(pk, by=request.user)
        return done(request, "The project has started.", OVERVIEW, run.pk)

    @action("<int:pk>/tier/", "pipeline.change_topic")
    def tier(self, request: Request, pk: int) -> HttpResponse:
        topic = topics.change_tier(pk, number_in(request.POST.get("tier", "")) or 0, by=request.user)
        return done(request, f"“{topic}” is now in tier {topic.tier}.")

    @action("<int:pk>/drop/", "pipeline.delete_topic")
    def drop(self, request: Request, pk: int) -> HttpResponse:
        topics.drop_topic(pk, by=request.user)
        return done(request, "The topic is dropped.")


def _address(run: Run | None) -> str:
    post = run.publication if run and not run.offline else None
    return settings.SITE.post_url(post.slug) if post and post.status == post.Status.PUBLISHED else ""
