"""Projects. One is made with its run, by `POST /runs`."""

from datetime import datetime
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery
from ninja import Query
from pydantic import Field

from pensieve.api.given import Id, Name
from pensieve.api.paging import Page, Paging, found, paged
from pensieve.api.routes import route
from pensieve.shapes import Maybe, Shape, Username
from pipeline.models import Project, Run

VIEW = "pipeline.view_run"


class ProjectFilter(Paging):
    LOOKUPS = {"q": "title__icontains", "owner": "owner__username"}

    flow: Name | None = None
    owner: Name | None = None
    q: Name | None = Field(default=None, description="Words in the title.")


class OfProject(Paging):
    """For what belongs to a project, and so to each of its runs."""

    LOOKUPS = {"run_id": "project__runs"}

    project_id: Id | None = None
    run_id: Id | None = None


class ProjectOut(Shape):
    id: int
    title: str
    brief: str
    owner: Username
    flow: str
    preset: Maybe
    parameters: dict[str, Any]
    run_id: int | None = Field(description="Of its newest run.")
    run_status: str | None
    created_at: datetime


@route("GET /projects", VIEW)
def list_projects(by: User, query: Query[ProjectFilter]) -> Page[ProjectOut]:
    """Newest first."""
    return paged(_projects(), query, ProjectOut)


@route("GET /projects/{project_id}", VIEW)
def get_project(by: User, project_id: Id) -> ProjectOut:
    return ProjectOut.of(found(_projects(), project_id))


def with_newest_run(rows: QuerySet[Any], project: str) -> QuerySet[Any]:
    newest = Run.objects.filter(project=OuterRef(project))[:1]
    columns = {"run_id": Subquery(newest.values("pk")), "run_status": Subquery(newest.values("status"))}
    return cast(QuerySet[Any], rows.annotate(**columns))


def _projects() -> QuerySet[Any]:
    return with_newest_run(Project.objects.select_related("owner").order_by("-pk"), "pk")
