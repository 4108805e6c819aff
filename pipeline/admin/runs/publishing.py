"""Publishing a run's result: its details, its time, its audit and its preview link."""

from contextlib import suppress
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse

from pipeline.actions import publishing
from pipeline.actions.runs import locked_run
from pipeline.admin.base import Request, action, done, errors_on, page
from pipeline.admin.runs.frame import CONTROL, OVERVIEW, VIEW, render_run, shown_run
from pipeline.admin.runs.publish_form import PublishForm, state_of
from pipeline.admin.runs.reviews import audit_of, changes_in
from pipeline.admin.runs.situation import timing
from pipeline.admin.runs.texts import OPENING, markdown_of, sources_of
from pipeline.errors import InvalidTransition
from pipeline.flows.endings import checks_facts
from pipeline.models import Artifact, Run, Source
from pipeline.steps.posts.articles import preview_of
from publishing.errors import BadArticle

PUBLISH = "admin:pipeline_run_publish"


class PublishingPages:
    @page("<int:pk>/publish/", VIEW, post=CONTROL)
    def publish(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        form = PublishForm(request.POST.copy() if request.method == "POST" else None, run)
        if form.is_valid():
            with errors_on(form):
                _save(request, pk, form)
                if "publish" in request.POST:
                    return done(request, "Publication has begun. Its steps are at the end of the flow.", OVERVIEW, pk)
                return done(request, "Saved. The details take effect when the post is next published.", PUBLISH, pk)
        is_overtaken = form.is_bound and form.data.get("seen") != state_of(run)
        if is_overtaken:  # The page now shows what changed.
            form.data["seen"] = state_of(run)  # type: ignore[index]
        context = _post_to_be(request, run, form)
        return render_run(request, run, "desk/runs/publish.html", tab="publish", is_overtaken=is_overtaken, **context)

    @action("<int:pk>/share/", CONTROL)
    def share(self, request: Request, pk: int) -> HttpResponse:
        publishing.share_preview(pk, by=request.user)
        return done(request, "Anyone with the link can now read the draft.", PUBLISH, pk)

    @action("<int:pk>/unshare/", CONTROL)
    def unshare(self, request: Request, pk: int) -> HttpResponse:
        publishing.share_preview(pk, by=request.user, revoke=True)
        return done(request, "The link no longer works.", PUBLISH, pk)


def private_sources(run: Run) -> list[Source]:
    return list(sources_of(run).filter(public=False))


@transaction.atomic
def _save(request: Request, pk: int, form: PublishForm) -> None:
    run = locked_run(pk)
    if form.cleaned_data["seen"] != state_of(run):
        raise InvalidTransition(
            "The text or its details changed after you opened this page. Look them over, then try again."
        )
    if form.details() != run.project.post_details:
        publishing.describe_post(pk, form.details(), by=request.user)
    if form.cleaned_data["time"] != run.publish_at:
        publishing.set_publication_time(pk, form.cleaned_data["time"], by=request.user)
    if "publish" in request.POST:
        publishing.publish_run(pk, by=request.user)


def _post_to_be(request: Request, run: Run, form: PublishForm) -> dict[str, Any]:
    artifact, token = run.deliverable(), run.project.share_token
    for name, usual in _usual_details(run, artifact).items():
        form.fields[name].widget.attrs["placeholder"] = usual
    return {
        "form": form,
        "artifact": artifact,
        "audit": audit_of(artifact, run) if artifact else None,
        "checks_facts": checks_facts(run.plan.steps),
        "polished": len(changes_in(artifact)) if artifact else 0,
        "private": private_sources(run),
        "timing": timing(run),
        "link": request.build_absolute_uri(reverse("preview", args=[token])) if token else "",
    }


def _usual_details(run: Run, artifact: Artifact | None) -> dict[str, str]:
    """What a field that is left empty comes to."""
    usual = {"slug": run.publication.slug if run.publication else "From the headline"}
    with suppress(BadArticle):
        if artifact:
            article = preview_of(run, Artifact(text=markdown_of(artifact)[:OPENING]))
            usual |= article.model_dump(include={"title", "description", "author"}) | {"tags": ", ".join(article.tags)}
    return usual
