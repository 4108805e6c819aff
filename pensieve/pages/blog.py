"""The blog, for those with no site of their own. It reads the database, so any machine can serve it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.paginator import InvalidPage, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_safe

from pensieve.policy import REMOTE_IMAGES
from pipeline.flows.configuration import Blog
from pipeline.models import Configuration
from publishing.models import Publication
from publishing.post_files import record_json
from publishing.reading import ReadPost
from publishing.site import LIVE

POSTS_A_PAGE = 20
SUMMARY_FIELDS = ("slug", "title", "description", "author", "tags", "date", "updated")

View = Callable[..., HttpResponse]


class Withdrawn(Exception):
    pass


def blog_page(view: Callable[..., HttpResponse]) -> View:
    """Passes the blog's settings to the view. Until the blog is public, only editors find anything."""

    @require_safe
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        blog = Configuration.current().blog
        if not blog.public and not request.user.has_perm("publishing.view_publication"):
            return notice(request, 404, "Not found", "There is nothing at this address.")
        try:
            response = view(request, blog, **arguments)
        except Http404:
            response = notice(request, 404, "Not found", "There is no post at this address.", blog)
        except Withdrawn:
            response = notice(request, 410, "Withdrawn", "The editors have withdrawn this post.", blog)
        if not blog.public:
            add_never_cache_headers(response)
        return response

    return guarded


def front_door(request: HttpRequest) -> HttpResponse:
    if not Configuration.current().blog.public:
        return redirect("admin:index")
    return index(request) if settings.SITE.post_route("") == "/" else redirect("blog")


@blog_page
def index(request: HttpRequest, blog: Blog) -> HttpResponse:
    tag = request.GET.get("tag", "").replace("\0", "")
    try:
        page = Paginator(listed(tag).values_list("pk", flat=True), POSTS_A_PAGE).page(request.GET.get("page") or 1)
    except InvalidPage:
        raise Http404 from None
    posts = Publication.objects.filter(pk__in=list(page)).only(*SUMMARY_FIELDS)
    if tag and not posts:
        raise Http404
    return show(request, "blog/index.html", blog=blog, page=page, posts=posts, tag=tag)


@blog_page
def post(request: HttpRequest, blog: Blog, slug: str) -> HttpResponse:
    found = _standing(slug)
    read = ReadPost(found.as_article(), settings.SITE.math, remote_images=True)
    response = show(request, "blog/post.html", blog=blog, post=found, read=read, address=address(found.slug, request))
    response[REMOTE_IMAGES] = "yes"
    return response


def with_a_slash(request: HttpRequest, slug: str) -> HttpResponse:
    return redirect("blog-post", slug)


@blog_page
def record(request: HttpRequest, blog: Blog, slug: str) -> HttpResponse:
    return HttpResponse(record_json(_standing(slug)), content_type="application/json; charset=utf-8")


def listed(tag: str = "") -> QuerySet[Publication]:
    posts = Publication.objects.standing()
    return posts.filter(tagged__name=tag) if tag else posts


def address(slug: str, request: HttpRequest) -> str:
    """Where a post is at home: on the real site, if there is one."""
    return (
        settings.SITE.post_url(slug) if settings.SITE.url else request.build_absolute_uri(settings.SITE.post_url(slug))
    )


def show(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, template, {"language": settings.SITE.language, **context}, status=status)


def notice(request: HttpRequest, status: int, title: str, advice: str, blog: Blog | None = None) -> HttpResponse:
    return show(request, "blog/notice.html", status, blog=blog, title=title, advice=advice)


def _standing(slug: str) -> Publication:
    found = Publication.objects.filter(site=LIVE, slug=slug, released=True).first()
    if not found:
        raise Http404
    if found.is_withdrawn:
        raise Withdrawn
    return found
