"""Publishing what a run made: the post's details, its preview link, its time, and the audit that comes first."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pipeline.actions.controls import resume_run, take_current_models
from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import locked_run, require_not_publishing, set_going
from pipeline.actions.typed import typed
from pipeline.engine import moves
from pipeline.errors import BadInput, InvalidTransition
from pipeline.flows.catalog import builtin_flow
from pipeline.flows.configuration import configured
from pipeline.flows.endings import with_publication
from pipeline.flows.flow import Flow
from pipeline.flows.routing import Halt
from pipeline.models import Artifact, Configuration, Event, Program, Run, Stage
from pipeline.steps.readable import readable
from publishing.article import LONGEST


class PostDetails(BaseModel):
    """What is left empty comes from the article."""

    model_config = ConfigDict(extra="forbid")

    title: str = Field(default="", max_length=LONGEST["title"])
    description: str = Field(default="", max_length=LONGEST["description"])
    author: str = Field(default="", max_length=LONGEST["author"])
    tags: list[str] = Field(default=[], max_length=20)
    slug: str = Field(default="", max_length=LONGEST["slug"])
    correction: str = Field(
        default="", max_length=LONGEST["correction"], description="A note to readers, for an update."
    )


@transaction.atomic
def publish_run(run_id: int, *, by: User, artifact_id: int | None = None, hold: bool = False) -> Run:
    """Audit a completed run's result and publish it, or update its post. With `hold`, it then waits for approval."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    if run.status != Run.Status.COMPLETED:
        raise InvalidTransition(f"Run {run.pk} has not passed its own steps. Finish it, or ask an admin to force it.")

    text = begin_publication(run, by=by, artifact_id=artifact_id, forced=False, held=hold)
    run.events.create(kind=Event.Kind.PUBLICATION_ASKED, actor=by, subject=str(text))
    return run


def begin_publication(run: Run, *, by: User, artifact_id: int | None, forced: bool, held: bool) -> Artifact:
    """Drop whatever else the run was to do. The caller has locked it and checked the permission."""
    if not run.plan.listed:
        raise InvalidTransition(f"Run {run.pk} is a {run.flow}, and has no article of its own to publish.")
    if run.is_under_way and run.publisher_id:
        raise InvalidTransition(f"Run {run.pk} is already being published.")
    require_not_publishing(run)
    publication = publication_flow(run)
    text = _text_to_publish(run, artifact_id, publication.deliverable.names[0], by)

    moves.let_go(run)
    moves.give_up(run.stages.all())
    moves.take_back_post(run)
    run.amend(with_publication(run.plan, publication, text.name, forced=forced, held=held))
    added = {edge.key for edge in publication.edges}
    run.edges_taken = {key: count for key, count in run.edges_taken.items() if key not in added}
    run.publisher, run.pace = by, Run.Pace.ALL
    moves.queue(run, publication.starts[0])
    take_current_models(run)
    set_going(run)
    return text


@transaction.atomic
def describe_post(run_id: int, given: Mapping[str, Any], *, by: User) -> Run:
    """They take effect when the post is next published."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    require_not_publishing(run)
    try:
        details = PostDetails.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"The post's {problem['loc'][0]} cannot be used: {problem['msg']}.") from None
    texts = {name: typed(value, f"a post's {name}") for name, value in details if isinstance(value, str)}
    tags = [tag for each in details.tags if (tag := typed(each, "a tag", 60))]

    run.project.post_details = {name: value for name, value in (texts | {"tags": tags}).items() if value}
    run.project.save(update_fields=["post_details"])
    run.events.create(kind=Event.Kind.EDITED, actor=by, subject="the post's details")
    return run


@transaction.atomic
def set_publication_time(run_id: int, time: datetime | None, *, by: User) -> Run:
    """A time approves nothing: the post goes out when it has both come and passed every gate. None means at once."""
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)
    require_not_publishing(run)
    if time and not (time.tzinfo and 2000 < time.year < 2200):
        raise BadInput("Give the time in full, with its zone, as in 2030-05-01T09:00+02:00.")

    run.publish_at = time
    run.save(update_fields=["publish_at"])
    run.stages.filter(halt_reason=Halt.SCHEDULED).update(status=Stage.Status.QUEUED, halt_reason="")
    run.events.create(
        kind=Event.Kind.EDITED, actor=by, subject="the time of publication", reason=str(time or "At once.")
    )
    return resume_run(run_id, by=by) if run.halt_reason == Halt.SCHEDULED else run


@transaction.atomic
def share_preview(run_id: int, *, by: User, revoke: bool = False) -> Run:
    require_permission(by, "pipeline.control_run")
    run = locked_run(run_id)

    run.project.share_token = None if revoke else run.project.share_token or uuid4()
    run.project.save(update_fields=["share_token"])
    run.events.create(kind=Event.Kind.UNSHARED if revoke else Event.Kind.SHARED, actor=by)
    return run


def publication_flow(run: Run) -> Flow:
    """With today's configuration, and the thresholds that the run started under."""
    thresholds = Program.read(run.program).thresholds
    return configured(builtin_flow("publication"), Configuration.current(), thresholds, "", {})


def publishable_versions(run: Run) -> list[Artifact]:
    """Newest first."""
    return list(run.project.artifacts.filter(name__in=run.plan.deliverable.names).order_by("-pk"))


def _text_to_publish(run: Run, artifact_id: int | None, as_markdown: str, by: User) -> Artifact:
    """An older version is restored first, since steps read the newest."""
    versions = {each.pk: each for each in publishable_versions(run)}
    chosen = run.deliverable() if artifact_id is None else versions.get(artifact_id)
    if not chosen:
        raise (BadInput if versions else InvalidTransition)(f"Run {run.pk} has no such draft to publish.")
    if not chosen.name.endswith(".json"):
        newest = run.project.newest([chosen.name])
        return (
            chosen
            if chosen == newest
            else Artifact.objects.add_version(run.project_id, chosen.name, chosen.text, author=by)
        )
    page = run.project.newest([as_markdown])
    if page and page.pk > chosen.pk and artifact_id is None:  # It was made from this version, and may have been edited.
        return page
    text = readable(chosen.name, chosen.text, run.project.title)
    return Artifact.objects.add_version(run.project_id, as_markdown, text, author=by)
