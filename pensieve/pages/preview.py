"""A project's text for whoever holds its link. It shows what the post would, and nothing of the sources' text."""

from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from pensieve.pages.blog import notice, show
from pipeline.models import Run
from pipeline.steps.posts.articles import preview_of
from publishing.reading import ReadPost


@require_safe
@never_cache
def preview(request: HttpRequest, token: UUID) -> HttpResponse:
    response = _page(request, token)
    response["X-Robots-Tag"] = "noindex, nofollow"
    response["Referrer-Policy"] = "no-referrer"  # The address is the key.
    return response


def _page(request: HttpRequest, token: UUID) -> HttpResponse:
    run = Run.objects.filter(project__share_token=token).select_related("project").first()
    if not run:
        return notice(request, 404, "No such preview", "This link has been revoked. Ask the editor for a new one.")
    draft = run.deliverable()
    if not draft:
        return notice(request, 404, "Nothing to read yet", "There is no article to show. Come back later.")
    if run.offline and run.project.sources.filter(public=False).exists():
        advice = "This text was made offline by quoting documents that are not public, so it cannot be shared."
        return notice(request, 404, "Nothing to read yet", advice)
    article = preview_of(run, draft)
    return show(request, "blog/preview.html", post=article, read=ReadPost(article, settings.SITE.math))
