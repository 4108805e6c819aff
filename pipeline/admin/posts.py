"""Posts at the desk: what is out, its versions and its record, and how to correct or withdraw it."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Q
from django.http import HttpResponse

from memory.provenance import project_of
from pipeline.actions import posts
from pipeline.admin.base import (
    DeskAdmin,
    ReasonForm,
    Request,
    action,
    done,
    errors_on,
    page,
    paginate,
    posted,
    render,
)
from pipeline.models import Configuration, Event, Run
from publishing.article import LONGEST
from publishing.html import render as render_article
from publishing.models import WITHDRAWN, Publication
from publishing.reading import ReadPost
from publishing.site import LIVE, PREVIEW

VIEW = "publishing.view_publication"
WITHDRAWAL = (
    "The post, its record and its index entry leave the site now. Its versions are kept, and you can publish it again."
)
POST = "admin:publishing_publication_change"
STATES = {
    Publication.Status.SAVED: ("Not deployed", "warn"),
    Publication.Status.PUBLISHED: ("Published", "good"),
    Publication.Status.WITHDRAWING: ("Withdrawal not deployed", "warn"),
    Publication.Status.WITHDRAWN: ("Withdrawn", "plain"),
}


class CorrectionForm(forms.Form):
    title = forms.CharField(label="Headline", max_length=LONGEST["title"])
    description = forms.CharField(required=False, max_length=LONGEST["description"], widget=forms.Textarea({"rows": 2}))
    body = forms.CharField(
        label="Text",
        widget=forms.Textarea({"rows": 18, "class": "code"}),
        help_text="No model is asked. A sentence that you change is no longer shown as checked.",
    )
    note = forms.CharField(
        label="Note to readers",
        required=False,
        max_length=LONGEST["correction"],
        widget=forms.Textarea({"rows": 2}),
        help_text="Say what was wrong. It is dated and stays on the post for good. A typo needs none.",
    )
    replaces = forms.CharField(widget=forms.HiddenInput)


@admin.register(Publication)
class PostAdmin(DeskAdmin):
    @page("", VIEW)
    def changelist(self, request: Request) -> HttpResponse:
        shown, words = request.GET.get("show", ""), request.GET.get("q", "").replace("\0", "").strip()
        found = Publication.objects.filter(site=PREVIEW if shown == "previews" else LIVE)
        found = found.filter(status__in=WITHDRAWN) if shown == "withdrawn" else found
        found = found.filter(title__icontains=words) if words else found
        rows = paginate(request, found.only("slug", "title", "author", "date", "updated", "status", "checked", "site"))
        return render(
            request,
            "desk/posts/list.html",
            title="Posts",
            help="publishing",
            public=Configuration.current().blog.public,
            page=rows,
            rows=[(post, _state(post)) for post in rows],
            shown=shown,
            words=words,
        )

    @page("<int:pk>/", VIEW, name="change")
    def post(self, request: Request, pk: int) -> HttpResponse:
        post = Publication.objects.get(pk=pk)
        events = Event.objects.filter(kind__in=(Event.Kind.PUBLISHED, Event.Kind.WITHDRAWN), subject=post.path)
        return render(
            request,
            "desk/posts/post.html",
            title=post.title,
            help="publishing",
            post=post,
            state=_state(post),
            withdrawal=WITHDRAWAL,
            read=ReadPost(post.as_article(), settings.SITE.math),
            versions=post.history.defer("markdown", "mdx"),
            events=events.select_related("actor").reverse()[:20],
            run=Run.objects.filter(Q(publication=post) | Q(project=project_of(post.key) or 0)).only("pk").first(),
        )

    @page("<int:pk>/versions/<int:version>/", VIEW)
    def version(self, request: Request, pk: int, version: int) -> HttpResponse:
        post = Publication.objects.get(pk=pk)
        shown = post.history.get(pk=version)
        html = render_article(shown.markdown, post.as_article().references, math=settings.SITE.math)
        title = f"Version {post.history.filter(pk__lte=version).count()}"
        return render(request, "desk/posts/version.html", title=title, post=post, version=shown, html=html)

    @page("<int:pk>/correct/", posts.CHANGE, post=posts.CHANGE)
    def correct(self, request: Request, pk: int) -> HttpResponse:
        post = _live(pk)
        text = {"title": post.title, "description": post.description, "body": post.markdown.strip()}
        form = CorrectionForm(*posted(request), initial={**text, "replaces": post.revision})
        if form.is_valid():
            with errors_on(form):
                posts.correct_post(post.slug, posts.Correction(**form.cleaned_data), by=request.user)
                return done(request, "The new version is published.", POST, pk)
        return render(
            request, "desk/posts/correct.html", title="Correct the post", help="publishing", post=post, form=form
        )

    @action("<int:pk>/withdraw/", posts.CHANGE, form=ReasonForm, label="Withdraw the post", warning=WITHDRAWAL)
    def withdraw(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        posts.withdraw_post(_live(pk).slug, by=request.user, reason=data["reason"])
        return done(request, "The post is withdrawn.", POST, pk)

    @action("<int:pk>/republish/", posts.CHANGE, form=ReasonForm, label="Publish the post again")
    def republish(self, request: Request, data: dict[str, Any], pk: int) -> HttpResponse:
        posts.republish_post(_live(pk).slug, by=request.user, reason=data["reason"])
        return done(request, "The post is published again.", POST, pk)

    @action("<int:pk>/deploy/", posts.CHANGE)
    def deploy(self, request: Request, pk: int) -> HttpResponse:
        posts.deploy_post(_live(pk).slug, by=request.user)
        return done(request, "The site is up to date.", POST, pk)


def _live(pk: int) -> Publication:
    return Publication.objects.get(pk=pk, site=LIVE)


def _state(post: Publication) -> tuple[str, str]:
    return ("Offline preview", "plain") if post.site == PREVIEW else STATES[Publication.Status(post.status)]
