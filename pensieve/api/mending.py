"""Repairs to single sentences, a new audit of them, and sources that changed after publication."""

from datetime import datetime

from django.contrib.auth.models import User
from ninja import Query
from pydantic import AliasPath, Field

from pensieve.api.artifacts import ArtifactTextOut, Replaces
from pensieve.api.given import Given, Id, Name, ReasonIn
from pensieve.api.paging import Page, Paging, found, listed, paged
from pensieve.api.projects import VIEW
from pensieve.api.routes import route
from pensieve.shapes import RunOut, Shape
from pipeline.actions import mending, posts, rechecks
from pipeline.models import Artifact


class SentenceOut(Shape):
    number: int
    text: str


class FileIn(Given):
    name: Name


class SentenceIn(FileIn):
    replaces: Replaces
    sentence: Id = Field(description="Its number among that version's sentences.")

    @property
    def spot(self) -> mending.Spot:
        return mending.Spot(self.name, self.replaces, self.sentence)


class RewordIn(SentenceIn):
    markdown: str


class CiteIn(SentenceIn):
    source: Id = Field(description="3 for the project's source S3.")
    alone: bool = Field(default=False, description="In place of the sentence's other citations.")


class FindingOut(Shape):
    id: int
    slug: str = Field(validation_alias=AliasPath("post", "slug"))
    url: str = Field(validation_alias=AliasPath("page", "url"))
    kind: str
    claims: list[str]
    was: str
    now: str
    problem: str
    status: str
    found_at: datetime


@route("GET /artifacts/{artifact_id}/sentences", VIEW)
def list_sentences(by: User, artifact_id: Id, query: Query[Paging]) -> Page[SentenceOut]:
    artifact = found(Artifact.objects.all(), artifact_id)
    pieces = mending.manuscript_of(artifact.project.runs.latest("pk"), artifact).pieces
    return listed([{"number": number, "text": piece.text} for number, piece in enumerate(pieces)], query, SentenceOut)


@route("POST /runs/{run_id}/reword", mending.EDIT)
def reword_sentence(by: User, run_id: Id, body: RewordIn) -> ArtifactTextOut:
    return ArtifactTextOut.of(mending.reword_sentence(run_id, body.spot, body.markdown, by=by))


@route("POST /runs/{run_id}/cut", mending.EDIT)
def cut_sentence(by: User, run_id: Id, body: SentenceIn) -> ArtifactTextOut:
    return ArtifactTextOut.of(mending.cut_sentence(run_id, body.spot, by=by))


@route("POST /runs/{run_id}/cite", mending.EDIT)
def cite_source(by: User, run_id: Id, body: CiteIn) -> ArtifactTextOut:
    return ArtifactTextOut.of(mending.cite_source(run_id, body.spot, body.source, alone=body.alone, by=by))


@route("POST /runs/{run_id}/audit", mending.CONTROL)
def audit_again(by: User, run_id: Id, body: FileIn) -> RunOut:
    """Audit an artifact as it stands. The run then waits or ends as it did before."""
    return RunOut.of(mending.audit_again(run_id, body.name, by=by))


@route("GET /findings", "publishing.view_publication")
def list_findings(by: User, query: Query[Paging]) -> Page[FindingOut]:
    """Published claims that have lost their support or their link, and that nobody has dealt with."""
    return paged(rechecks.open_findings(), query, FindingOut)


@route("POST /findings/{finding_id}/dismiss", posts.CHANGE)
def dismiss_finding(by: User, finding_id: Id, body: ReasonIn) -> FindingOut:
    return FindingOut.of(rechecks.dismiss_finding(finding_id, by=by, reason=body.reason))
