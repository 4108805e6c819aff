"""The blog, for feed readers and search engines."""

import re
from datetime import UTC, date, datetime, time

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape
from django.utils.safestring import SafeString
from django.utils.xmlutils import SimplerXMLGenerator

from pensieve.pages.blog import address, blog_page, listed
from pipeline.flows.configuration import Blog
from publishing.models import Publication
from publishing.reading import ReadPost

POSTS_IN_THE_FEED = 20
MOST_IN_A_SITEMAP = 49_999  # The format allows 50,000 addresses, and one is the index.

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _WholePosts(Atom1Feed):
    def add_item_elements(self, handler: SimplerXMLGenerator, item: dict[str, str]) -> None:
        super().add_item_elements(handler, item)
        handler.addQuickElement("content", item["content"], {"type": "html", "xml:base": item["link"]})


@blog_page
def feed(request: HttpRequest, blog: Blog) -> HttpResponse:
    atom = _WholePosts(
        title=_xml(blog.title),
        link=request.build_absolute_uri(reverse("blog")),
        description="",
        subtitle=_xml(blog.description) or None,
        author_name=_xml(blog.title),
        language=settings.SITE.language,
        feed_url=request.build_absolute_uri(reverse("blog-feed")),
    )
    for post in listed()[:POSTS_IN_THE_FEED]:
        _add(atom, post, address(post.slug, request))
    return HttpResponse(atom.writeString("utf-8"), content_type=atom.content_type)


@blog_page
def sitemap(request: HttpRequest, blog: Blog) -> HttpResponse:
    index = request.build_absolute_uri(reverse("blog"))
    posts = listed().values_list("slug", "updated")[:MOST_IN_A_SITEMAP]
    entries = SafeString("\n".join(_sitemap_entry(escape(index), *post) for post in posts))
    return render(request, "blog/sitemap.xml", {"index": index, "entries": entries}, "application/xml")


def _sitemap_entry(index: str, slug: str, updated: date) -> str:
    """A template's loop takes a second over 10,000 posts. A slug holds nothing that needs escaping."""
    return f"<url><loc>{index}{slug}</loc><lastmod>{updated}</lastmod></url>"


def _add(atom: Atom1Feed, post: Publication, link: str) -> None:
    text = ReadPost(post.as_article(), settings.SITE.math, remote_images=True).plain_html
    atom.add_item(
        title=_xml(post.title),
        link=link,
        description=escape(_xml(post.description)),
        unique_id=post.token.urn,
        author_name=_xml(post.author) or None,
        pubdate=_midnight(post.date),
        updateddate=_midnight(post.updated),
        categories=[_xml(tag) for tag in post.tags],
        content=_xml(render_to_string("blog/corrections.html", {"corrections": post.dated_corrections}) + text),
    )


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
