"""The JSON that programs rely on. Fields may be added, but never renamed or removed."""

from collections.abc import Iterator
from typing import Self

from django.db.models import QuerySet
from pydantic import BaseModel

from pipeline.flows.flow import EPILOGUE
from pipeline.models import Call, Run
from publishing.models import Publication


class StageOut(BaseModel):
    step: str
    status: str
    verdict: str | None
    message: str
    metrics: dict[str, bool | int | float | str]


class DeliverableOut(BaseModel):
    name: str
    text: str


class PublicationOut(BaseModel):
    slug: str
    path: str
    title: str
    checked: bool

    @classmethod
    def of(cls, post: Publication) -> Self:
        return cls.model_validate(post, from_attributes=True)


class UsageOut(BaseModel):
    calls: int
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int
    cost_usd: float | None


class RunOut(BaseModel):
    id: int
    project_id: int
    title: str
    flow: str
    status: str
    halt_reason: str | None
    message: str
    offline: bool
    stages: list[StageOut]
    deliverable: DeliverableOut | None
    publication: PublicationOut | None
    usage: UsageOut

    @classmethod
    def of(cls, run: Run) -> Self:
        deliverable = run.deliverable()
        stages = [stage for stage in run.stages.all() if stage.step != EPILOGUE]
        return cls(
            id=run.pk,
            project_id=run.project_id,
            title=run.project.title,
            flow=run.flow,
            status=run.status,
            halt_reason=run.halt_reason or None,
            message=run.message,
            offline=run.offline,
            stages=[StageOut(**vars(stage) | {"verdict": stage.verdict or None}) for stage in stages],
            deliverable=DeliverableOut(name=deliverable.name, text=deliverable.text) if deliverable else None,
            publication=PublicationOut.of(run.publication) if run.publication else None,
            usage=UsageOut.model_validate(Call.objects.filter(stage__run=run).spending(), from_attributes=True),
        )


def with_details(runs: QuerySet[Run]) -> Iterator[RunOut]:
    return map(RunOut.of, runs.select_related("project", "publication").prefetch_related("stages").iterator(100))
