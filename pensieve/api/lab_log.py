"""The lab log: a row for each stage of every run."""

from datetime import date, datetime
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from ninja import Query
from pydantic import AliasPath, Field

from pensieve.api.given import Id, Name, one_of
from pensieve.api.paging import Page, Paging, listed, paged
from pensieve.api.routes import Csv, route
from pensieve.api.runs import Seconds
from pensieve.shapes import Maybe, Shape
from pipeline.actions import lab_log
from pipeline.models import Stage

VIEW = "pipeline.view_stage"
Day = Annotated[date, Field(gt=date(1970, 1, 1), lt=date(3000, 1, 1))]


class LabQuery(Paging):
    run_id: Id | None = None
    flow: Name | None = None
    step: Name | None = None
    agent: Name | None = None
    verdict: Annotated[str, one_of(Stage.Verdict.values)] | None = None
    offline: bool | None = None
    since: Day | None = None
    until: Day | None = Field(default=None, description="That day included.")

    def lookups(self) -> dict[str, Any]:
        return {}  # `stages` has applied them, as the desk does.

    def stages(self) -> QuerySet[Stage]:
        return lab_log.LabFilter(run=self.run_id, **self.model_dump(exclude={"run_id", "limit", "offset"})).stages()


class LabRowOut(Shape):
    id: int
    run_id: int
    title: str = Field(validation_alias=AliasPath("run", "project", "title"))
    flow: str = Field(validation_alias=AliasPath("run", "flow"))
    offline: bool = Field(validation_alias=AliasPath("run", "offline"))
    step: str
    agent: str
    cycle: int
    status: str
    verdict: Maybe
    started_at: datetime | None
    seconds: Seconds = Field(validation_alias="duration")
    tokens: int
    cost_usd: float = Field(description="Of the calls whose price is known.")
    unpriced_tokens: int
    metrics: dict[str, bool | int | float | str]


class StepSumsOut(Shape):
    step: str = Field(validation_alias="label")
    stages: int
    cost_usd: float
    unpriced_tokens: int
    mean_seconds: Seconds = Field(validation_alias="mean_duration")
    judged: int
    passed: int


@route("GET /lab-log", VIEW)
def read_lab_log(by: User, query: Query[LabQuery]) -> Page[LabRowOut]:
    """Newest first."""
    return paged(lab_log.with_runs(query.stages()), query, LabRowOut)


@route("GET /lab-log/steps", VIEW)
def sum_lab_log(by: User, query: Query[LabQuery]) -> Page[StepSumsOut]:
    """Sums for each step, the costliest first."""
    return listed(lab_log.by_step(query.stages()), query, StepSumsOut)


@route("GET /lab-log/export", VIEW)
def export_lab_log(by: User, query: Query[LabQuery]) -> Csv:
    """Every row that matches, whatever `limit` and `offset` are."""
    return Csv("".join(lab_log.export(query.stages())))
