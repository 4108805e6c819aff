"""From a run to its post."""

from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from pydantic import AwareDatetime, Field

from pensieve.api.controls import CONTROL, PublishIn
from pensieve.api.given import Given, Id
from pensieve.api.projects import VIEW
from pensieve.api.routes import route
from pensieve.shapes import RunOut, Shape
from pipeline.actions import publishing
from pipeline.actions.publishing import PostDetails
from pipeline.actions.runs import find_run

THE_NEWEST = PublishIn()


class TimeIn(Given):
    publish_at: AwareDatetime | None = Field(default=None, description="Null means at once.")


class PlannedPostOut(Shape):
    details: PostDetails
    publish_at: datetime | None
    preview_url: str | None = Field(description="Opens the draft to whoever has it.")


@route("POST /runs/{run_id}/publish", CONTROL)
def publish_run(by: User, run_id: Id, body: PublishIn = THE_NEWEST) -> RunOut:
    """Audit a completed run's result and publish it, or update its post."""
    return RunOut.of(publishing.publish_run(run_id, **dict(body), by=by))


@route("GET /runs/{run_id}/post", VIEW)
def get_planned_post(by: User, run_id: Id) -> PlannedPostOut:
    run = find_run(run_id)
    link = run.project.share_token and settings.DESK_URL + reverse("preview", args=[run.project.share_token])
    details = PostDetails.model_validate(run.project.post_details)
    return PlannedPostOut(details=details, publish_at=run.publish_at, preview_url=link or None)


@route("PUT /runs/{run_id}/post/details", CONTROL)
def describe_post(by: User, run_id: Id, body: PostDetails) -> PlannedPostOut:
    """They take effect when the post is next published."""
    return get_planned_post(by, publishing.describe_post(run_id, dict(body), by=by).pk)


@route("PUT /runs/{run_id}/post/time", CONTROL)
def set_publication_time(by: User, run_id: Id, body: TimeIn) -> PlannedPostOut:
    """A time approves nothing: the post goes out when it has come and every gate is passed."""
    return get_planned_post(by, publishing.set_publication_time(run_id, body.publish_at, by=by).pk)


@route("PUT /runs/{run_id}/post/preview", CONTROL)
def share_preview(by: User, run_id: Id) -> PlannedPostOut:
    return get_planned_post(by, publishing.share_preview(run_id, by=by).pk)


@route("DELETE /runs/{run_id}/post/preview", CONTROL)
def revoke_preview(by: User, run_id: Id) -> None:
    publishing.share_preview(run_id, by=by, revoke=True)
