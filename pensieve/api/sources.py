"""What a project draws on."""

from datetime import datetime

from django.contrib.auth.models import User
from ninja import File, Query, UploadedFile
from pydantic import AliasPath, Field

from pensieve.api import uploads
from pensieve.api.controls import CONTROL
from pensieve.api.given import Given, Id
from pensieve.api.paging import MAX_LIMIT, Page, found, paged
from pensieve.api.projects import VIEW, OfProject
from pensieve.api.routes import route
from pensieve.shapes import Maybe, Shape
from pipeline.actions import editing
from pipeline.actions.runs import find_run
from pipeline.models import Source


class SourcesIn(Given):
    sources: uploads.Sources = Field(min_length=1)


class UploadOut(Shape):
    upload: str = Field(description='Name it among any `sources` as `{"upload": ...}`.')
    title: str
    characters: int


class ProjectSourceOut(Shape):
    id: int
    project_id: int
    cite_id: str = Field(description="What drafts and claims call it, such as S3.")
    url: Maybe
    public: bool
    title: str = Field(validation_alias=AliasPath("snapshot", "title"))
    kind: str = Field(validation_alias=AliasPath("snapshot", "kind"))
    publisher: Maybe = Field(validation_alias=AliasPath("snapshot", "publisher"))
    published: Maybe = Field(validation_alias=AliasPath("snapshot", "published"))
    retrieved_at: datetime


class SourceTextOut(ProjectSourceOut):
    text: str = Field(validation_alias=AliasPath("snapshot", "text"))


@route("POST /uploads", "pipeline.add_topic", status=201, takes_files=True)
def upload_file(by: User, file: File[UploadedFile]) -> UploadOut:
    """Read a PDF, DOCX, HTML, Markdown or text file, for use as a source in later calls of yours."""
    upload, snapshot = uploads.store(file.name or "", file.read(), by)
    return UploadOut(upload=upload, title=snapshot.title, characters=len(snapshot.text))


@route("POST /runs/{run_id}/sources", CONTROL)
def add_sources(by: User, run_id: Id, body: SourcesIn) -> Page[ProjectSourceOut]:
    """Stages that start from now on have them. Returns all of the run's sources."""
    editing.add_sources(find_run(run_id).pk, uploads.read_sources(body.sources, by), by=by)
    return list_sources(by, OfProject(run_id=run_id, limit=MAX_LIMIT))


@route("GET /sources", VIEW)
def list_sources(by: User, query: Query[OfProject]) -> Page[ProjectSourceOut]:
    """Pages and documents, without their text."""
    sources = Source.objects.without_texts()
    return paged(sources.order_by("pk"), query, ProjectSourceOut)


@route("GET /sources/{source_id}", VIEW)
def get_source(by: User, source_id: Id) -> SourceTextOut:
    """With the stored text that claims are checked against."""
    return SourceTextOut.of(found(Source.objects.all(), source_id))


@route("POST /sources/{source_id}/make-public", CONTROL)
def make_source_public(by: User, source_id: Id) -> ProjectSourceOut:
    """Say that anyone may read an upload already, so that a post may quote it."""
    source = found(Source.objects.all(), source_id)
    return ProjectSourceOut.of(editing.make_source_public(source.project.runs.latest("pk").pk, source.number, by=by))
