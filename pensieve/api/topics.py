"""The backlog."""

from datetime import datetime
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from ninja import Query
from pydantic import Field

from pensieve.api.given import Given, Id, Name
from pensieve.api.paging import Page, Paging, found, paged
from pensieve.api.projects import with_newest_run
from pensieve.api.repeats import Key, once
from pensieve.api.routes import ANYONE, route
from pensieve.api.uploads import Sources, read_sources
from pensieve.shapes import RunOut, Shape, Username
from pipeline.actions import topics
from pipeline.library.given import GivenSource
from pipeline.models import Topic

Tier = Annotated[int, Field(ge=1, le=3, description="1 is taken first.")]


class TopicIn(Given):
    title: str = Field(max_length=topics.MAX_TITLE)
    notes: str = ""
    tier: Tier = 2
    sources: Sources = []
    start: bool = Field(default=True, description="False leaves it in the backlog.")


class TierIn(Given):
    tier: Tier


class TopicFilter(Paging):
    LOOKUPS = {"waiting": "project__isnull", "q": "title__icontains"}

    waiting: bool | None = Field(default=None, description="True for those that no project has taken.")
    tier: Tier | None = None
    q: Name | None = Field(default=None, description="Words in the title.")


class TopicOut(Shape):
    id: int
    title: str
    notes: str
    tier: int
    proposed_by: Username
    project_id: int | None
    run_id: int | None
    run_status: str | None
    created_at: datetime


@route("POST /topics", "pipeline.add_topic", status=201)
def inject_topic(by: User, body: TopicIn, idempotency_key: Key = "") -> TopicOut:
    """Add a topic, and start the workspace's daily flow on it unless `start` is false."""

    def inject(sources: list[GivenSource]) -> Topic:
        return topics.inject_topic(**body.but(sources=sources), by=by)

    return get_topic(by, once(by, idempotency_key, body, Topic, lambda: read_sources(body.sources, by), inject).pk)


@route("GET /topics", ANYONE)
def list_topics(by: User, query: Query[TopicFilter]) -> Page[TopicOut]:
    """In the order in which they are taken. A researcher sees their own."""
    return paged(_topics(by), query, TopicOut)


@route("GET /topics/{topic_id}", ANYONE)
def get_topic(by: User, topic_id: Id) -> TopicOut:
    return TopicOut.of(found(_topics(by), topic_id))


@route("PATCH /topics/{topic_id}", "pipeline.change_topic")
def change_tier(by: User, topic_id: Id, body: TierIn) -> TopicOut:
    return get_topic(by, topics.change_tier(topic_id, body.tier, by=by).pk)


@route("DELETE /topics/{topic_id}", "pipeline.delete_topic")
def drop_topic(by: User, topic_id: Id) -> None:
    topics.drop_topic(topic_id, by=by)


@route("POST /topics/{topic_id}/start", "pipeline.add_run", status=201)
def start_topic(by: User, topic_id: Id) -> RunOut:
    """Start the daily flow on a topic from the backlog."""
    return RunOut.of(topics.start_topic(topic_id, by=by))


def _topics(by: User) -> QuerySet[Any]:
    return with_newest_run(topics.visible_topics(by).select_related("proposed_by"), "project")
