"""The JSON that programs rely on. Fields may be added, but never renamed or removed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, Self

from django.conf import settings
from django.db.models import QuerySet
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from pipeline.flows.flow import EPILOGUE, Flow
from pipeline.models import Artifact, Call, Run, Stage
from pipeline.models.calls import TOKEN_FIELDS, Spending
from publishing.models import Publication

BATCH = 500


def without_folders(text: str) -> str:
    """Paths in a message, from the root of the site or the workspace. Where those are is the operator's affair."""
    if "/" in text:
        for root in sorted(map(str, (settings.SITE.root, settings.PREVIEW_SITE.root, settings.WORKSPACE)))[::-1]:
            text = text.replace(f"{root}/", "")
    return text


Message = Annotated[str, AfterValidator(without_folders)]
Maybe = Annotated[str | None, BeforeValidator(lambda value: str(value) if value else None)]
Username = Annotated[str, BeforeValidator(str)]


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)

    @classmethod
    def of(cls, row: Any) -> Self:
        return cls.many([row])[0]

    @classmethod
    def many(cls, rows: Sequence[Any]) -> list[Self]:
        return [cls.model_validate(row) for row in rows]


class StageOut(Shape):
    id: int
    step: str
    status: str = Field(json_schema_extra={"enum": [*Stage.Status.values]})
    verdict: Maybe
    message: Message
    metrics: dict[str, bool | int | float | str]


class DeliverableOut(Shape):
    name: str
    text: str


class PublicationOut(Shape):
    slug: str
    path: str
    title: str
    checked: bool


class UsageOut(Shape):
    calls: int
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="Null where a model's price is unknown.")


class RunOut(Shape):
    id: int
    project_id: int
    title: str
    flow: str
    status: str = Field(json_schema_extra={"enum": [*Run.Status.values]})
    halt_reason: Maybe
    message: Message
    offline: bool
    stages: list[StageOut]
    deliverable: DeliverableOut | None
    publication: PublicationOut | None
    usage: UsageOut
    created_at: str = Field(default="", json_schema_extra={"format": "date-time"})
    ended_at: str | None = Field(default=None, json_schema_extra={"format": "date-time"})

    @classmethod
    def many(cls, rows: Sequence[Run]) -> list[Self]:
        """In the same few queries however many there are, if they come with their projects."""
        stages, calls = _stages(rows), _calls(rows)
        deliverables, posts = _deliverables(rows), _posts(rows)
        return [
            cls.model_validate(
                {
                    **vars(run),
                    "title": run.project.title,
                    "stages": stages[run.pk],
                    "deliverable": deliverables[run.pk],
                    "publication": posts.get(run.publication_id),
                    "usage": _spending(calls[run.pk]),
                    "created_at": _stamp(run.created_at),
                    "ended_at": run.ended_at and _stamp(run.ended_at),
                }
            )
            for run in rows
        ]


def with_details(runs: QuerySet[Run]) -> Iterator[RunOut]:
    rows = runs.select_related("project").iterator(BATCH)
    while batch := list(islice(rows, BATCH)):
        yield from RunOut.many(batch)


def _stamp(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")


def _by_run(rows: Iterable[Any], key: str) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[key]].append(row)
    return grouped


def _stages(runs: Sequence[Run]) -> dict[int, list[Any]]:
    stages = Stage.objects.filter(run__in=[run.pk for run in runs]).values("run_id", *StageOut.model_fields)
    return _by_run((stage for stage in stages if stage["step"] != EPILOGUE), "run_id")


def _calls(runs: Sequence[Run]) -> dict[int, list[Any]]:
    calls = Call.objects.filter(stage__run__in=[run.pk for run in runs]).order_by()
    return _by_run(calls.values("stage__run_id", "model", "cost_usd", *TOKEN_FIELDS), "stage__run_id")


def _spending(calls: Sequence[dict[str, Any]]) -> Spending:
    """As `CallQuerySet.spending`, whose query takes longer to build than a run's calls take to add up."""
    return Spending(
        calls=sum(bool(call["model"]) for call in calls),
        known_cost_usd=sum(call["cost_usd"] or 0 for call in calls),
        unpriced_tokens=sum(call[field] for call in calls if call["cost_usd"] is None for field in TOKEN_FIELDS),
        **{field: sum(call[field] for call in calls) for field in TOKEN_FIELDS},
    )


def _deliverables(runs: Sequence[Run]) -> dict[int, dict[str, str] | None]:
    wanted = {run.pk: [(run.project_id, name) for name in _deliverable_names(run.frozen_flow)] for run in runs}
    versions = Artifact.objects.filter(project__in=[run.project_id for run in runs]).order_by("version")
    newest = {(project, name): pk for pk, project, name in versions.values_list("pk", "project_id", "name")}
    chosen = {run: next((newest[name] for name in names if name in newest), 0) for run, names in wanted.items()}
    ids = list(filter(None, chosen.values()))
    texts = {row["pk"]: row for row in Artifact.objects.filter(pk__in=ids).values("pk", "name", "text")} if ids else {}
    return {run: texts.get(pk) for run, pk in chosen.items()}  # type: ignore[misc]


@lru_cache(maxsize=64)  # Most runs share their plan with many others.
def _deliverable_names(frozen_flow: str) -> tuple[str, ...]:
    return Flow.model_validate_json(frozen_flow).deliverable.names


def _posts(runs: Sequence[Run]) -> dict[int | None, Any]:
    ids = [run.publication_id for run in runs if run.publication_id]
    posts = Publication.objects.filter(pk__in=ids).order_by().values("pk", *PublicationOut.model_fields) if ids else []
    return {post["pk"]: post for post in posts}
