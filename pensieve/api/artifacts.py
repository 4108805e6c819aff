"""A project's artifacts, their versions, and the reviews of those."""

from datetime import datetime
from typing import Annotated, Any

from django.contrib.auth.models import User
from ninja import Query
from pydantic import Field

from pensieve.api.given import Given, Id, Name, one_of
from pensieve.api.paging import Page, Paging, found, listed, paged
from pensieve.api.projects import VIEW, OfProject
from pensieve.api.routes import route
from pensieve.shapes import Maybe, Shape
from pipeline.actions import editing
from pipeline.actions.runs import find_run, newest_version
from pipeline.engine.staleness import stale_artifacts
from pipeline.models import Artifact, Review, Stage
from pipeline.steps.paragraphs import Paragraphs

EDIT = "pipeline.add_artifact"
Replaces = Annotated[Id, Field(description="The version that you read. If there is a newer one, nothing is saved.")]


class ArtifactFilter(OfProject):
    name: Name | None = None
    version: Id | None = None


class ArtifactOut(Shape):
    id: int
    project_id: int
    name: str
    version: int
    stage_id: int | None
    author: Maybe = Field(description="Null for a version that a stage made.")
    created_at: datetime


class ArtifactTextOut(ArtifactOut):
    text: str


class RunArtifactOut(ArtifactOut):
    editable: bool
    stale_since: str | None = Field(description="The artifact whose change has made this one stale.")


class ParagraphOut(Shape):
    number: int
    text: str
    locked: bool


class EditIn(Given):
    name: Name = Field(examples=["draft.md"])
    text: str
    replaces: Replaces


class RestoreIn(Given):
    name: Name
    version: Id
    replaces: Replaces


class LockIn(Given):
    name: Name
    version: Id = Field(description="The version in which you counted.")
    paragraph: Id = Field(description="Counted from 1, with headings.")
    locked: bool = True


class ReviewFilter(Paging):
    LOOKUPS = {"run_id": "stage__run"}

    run_id: Id | None = None
    artifact_id: Id | None = None
    verdict: Annotated[str, one_of(Stage.Verdict.values)] | None = None


class ReviewOut(Shape):
    id: int
    artifact_id: int = Field(description="The exact version that was judged.")
    stage_id: int
    person: Maybe = Field(description="Null for an agent.")
    verdict: str
    score: float | None
    summary: str
    findings: list[Any]
    created_at: datetime


@route("GET /artifacts", VIEW)
def list_artifacts(by: User, query: Query[ArtifactFilter]) -> Page[ArtifactOut]:
    """Every version, newest first and without its text."""
    return paged(Artifact.objects.select_related("author").defer("text", "written").order_by("-pk"), query, ArtifactOut)


@route("GET /artifacts/{artifact_id}", VIEW)
def get_artifact(by: User, artifact_id: Id) -> ArtifactTextOut:
    return ArtifactTextOut.of(found(Artifact.objects.all(), artifact_id))


@route("GET /artifacts/{artifact_id}/paragraphs", VIEW)
def list_paragraphs(by: User, artifact_id: Id, query: Query[Paging]) -> Page[ParagraphOut]:
    artifact = found(Artifact.objects.all(), artifact_id)
    locked = set(artifact.project.locked_paragraphs.values_list("text", flat=True))
    texts = [] if artifact.name.endswith(".json") else Paragraphs(artifact.text).texts()
    rows = [{"number": number, "text": text, "locked": text in locked} for number, text in enumerate(texts, 1)]
    return listed(rows, query, ParagraphOut)


@route("GET /runs/{run_id}/artifacts", VIEW)
def list_run_artifacts(by: User, run_id: Id, query: Query[Paging]) -> Page[RunArtifactOut]:
    """The newest version of each of the run's artifacts, without its text."""
    run = find_run(run_id)
    editable, stale = editing.editable_names(run), stale_artifacts(run.project)
    artifacts = run.project.artifacts.current().select_related("author").defer("text", "written").order_by("pk")
    rows = [
        dict(ArtifactOut.of(artifact), editable=artifact.name in editable, stale_since=stale.get(artifact.name))
        for artifact in artifacts
    ]
    return listed(rows, query, RunArtifactOut)


@route("GET /runs/{run_id}/artifacts/{path:name}", VIEW)
def read_artifact(by: User, run_id: Id, name: Name) -> ArtifactTextOut:
    """The newest version of one of the run's artifacts, such as draft.md."""
    return ArtifactTextOut.of(newest_version(find_run(run_id), name))


@route("POST /runs/{run_id}/edit", EDIT)
def edit_artifact(by: User, run_id: Id, body: EditIn) -> ArtifactTextOut:
    """Save a new version of an artifact, while the run is at rest. Checks that the old one passed are made again."""
    return ArtifactTextOut.of(editing.edit_artifact(run_id, **dict(body), by=by))


@route("POST /runs/{run_id}/restore", EDIT)
def restore_version(by: User, run_id: Id, body: RestoreIn) -> ArtifactTextOut:
    """Save an earlier version as the newest."""
    return ArtifactTextOut.of(editing.restore_version(run_id, **dict(body), by=by))


@route("POST /runs/{run_id}/lock", EDIT)
def lock_paragraph(by: User, run_id: Id, body: LockIn) -> ParagraphOut:
    """Keep every agent from changing a paragraph, or let them again."""
    text = editing.lock_paragraph(run_id, body.name, body.paragraph, version=body.version, locked=body.locked, by=by)
    return ParagraphOut(number=body.paragraph, text=text, locked=body.locked)


@route("GET /reviews", VIEW)
def list_reviews(by: User, query: Query[ReviewFilter]) -> Page[ReviewOut]:
    """By agents and by people, newest first."""
    return paged(Review.objects.select_related("person").order_by("-pk"), query, ReviewOut)


@route("GET /reviews/{review_id}", VIEW)
def get_review(by: User, review_id: Id) -> ReviewOut:
    return ReviewOut.of(found(Review.objects.all(), review_id))
