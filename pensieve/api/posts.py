"""Posts on the live site."""

import datetime
from typing import Annotated, Any

from django.conf import settings
from django.contrib.auth.models import User
from ninja import Query
from pydantic import Field, computed_field

from pensieve.api.given import Given, Name, ReasonIn, one_of
from pensieve.api.paging import Page, Paging, paged
from pensieve.api.routes import route
from pensieve.shapes import Shape
from pipeline.actions import posts
from publishing.article import LONGEST
from publishing.models import Publication
from publishing.site import LIVE

VIEW = "publishing.view_publication"


class PostFilter(Paging):
    LOOKUPS = {"tag": "tagged__name", "q": "title__icontains"}

    status: Annotated[str, one_of(Publication.Status.values)] | None = None
    tag: Name | None = None
    q: Name | None = Field(default=None, description="Words in the title.")


class PostOut(Shape):
    id: int
    slug: str
    title: str
    description: str
    author: str
    tags: list[str]
    date: datetime.date
    updated: datetime.date
    status: str
    checked: bool
    revision: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        return settings.SITE.post_url(self.slug)


class PostTextOut(PostOut):
    markdown: str
    mdx: str
    corrections: list[dict[str, str]]
    record: dict[str, Any] | None = Field(description="Its claims and their evidence, as readers get them.")


class PostVersionOut(Shape):
    id: int
    markdown: str
    note: str
    created_at: datetime.datetime = Field(validation_alias="created")


class CorrectionIn(Given):
    replaces: Name = Field(min_length=1, description="The `revision` that you read.")
    note: str = Field(default="", max_length=LONGEST["correction"], description="To readers. A typo needs none.")
    markdown: str | None = None
    title: str | None = Field(default=None, max_length=LONGEST["title"])
    description: str | None = Field(default=None, max_length=LONGEST["description"])


@route("GET /posts", VIEW)
def list_posts(by: User, query: Query[PostFilter]) -> Page[PostOut]:
    """Newest first."""
    live = Publication.objects.filter(site=LIVE).defer("markdown", "mdx", "record", "references")
    return paged(live, query, PostOut)


@route("GET /posts/{slug}", VIEW)
def get_post(by: User, slug: Name) -> PostTextOut:
    """With its text, and the record of its claims."""
    return PostTextOut.of(posts.find_post(slug))


@route("GET /posts/{slug}/versions", VIEW)
def list_post_versions(by: User, slug: Name, query: Query[Paging]) -> Page[PostVersionOut]:
    return paged(posts.find_post(slug).history.defer("mdx"), query, PostVersionOut)


@route("POST /posts/{slug}/correct", posts.CHANGE)
def correct_post(by: User, slug: Name, body: CorrectionIn) -> PostTextOut:
    """Publish a new version without any model. What is left out stays as it is."""
    correction = posts.Correction(body=body.markdown, **body.model_dump(exclude={"markdown"}))
    return get_post(by, posts.correct_post(slug, correction, by=by).slug)


@route("POST /posts/{slug}/withdraw", posts.CHANGE)
def withdraw_post(by: User, slug: Name, body: ReasonIn) -> PostTextOut:
    return get_post(by, posts.withdraw_post(slug, by=by, reason=body.reason).slug)


@route("POST /posts/{slug}/republish", posts.CHANGE)
def republish_post(by: User, slug: Name, body: ReasonIn) -> PostTextOut:
    return get_post(by, posts.republish_post(slug, by=by, reason=body.reason).slug)


@route("POST /posts/{slug}/deploy", posts.CHANGE)
def deploy_post(by: User, slug: Name) -> PostTextOut:
    """Repeat the writing and deployment of a change that did not get through."""
    return get_post(by, posts.deploy_post(slug, by=by).slug)
