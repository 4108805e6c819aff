"""The lab log: a row for each stage, and sums of those rows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import ceil
from typing import Any

from django.db.models import Avg, Count, F, Q, QuerySet, Sum, Value
from django.utils import timezone

from pipeline.actions.spreadsheets import as_csv
from pipeline.models import Run, Stage

MOST_PERIODS = 16
PASSING = (Stage.Verdict.PASS, Stage.Verdict.PUBLISHED)
COLUMNS = {
    "run": "run_id",
    "title": "run__project__title",
    "flow": "run__flow",
    "offline": "run__offline",
    "step": "step",
    "agent": "agent",
    "started": "started_at",
    "seconds": "duration",
    "tokens": "tokens",
    "cost_usd": "cost_usd",
    "unpriced_tokens": "unpriced_tokens",
    "metrics": "metrics",
    "cycle": "cycle",
    "status": "status",
    "verdict": "verdict",
}


@dataclass(frozen=True)
class LabFilter:
    run: int | None = None
    flow: str = ""
    step: str = ""
    agent: str = ""
    verdict: str = ""
    offline: bool | None = None
    since: date | None = None
    until: date | None = None  # That day included.

    def stages(self) -> QuerySet[Stage]:
        """Newest first."""
        own = {"run": self.run, "step": self.step, "agent": self.agent, "verdict": self.verdict}
        stages = Stage.objects.filter(**_given(own)).order_by("-pk")
        if of_run := _given({"flow": self.flow, "offline": self.offline}):
            # The sum keeps SQLite from going run by run, which reads whole rows where an index would do.
            stages = stages.alias(of=F("run") + 0).filter(of__in=Run.objects.filter(**of_run).values("pk"))
        if self.since:
            stages = stages.filter(started_at__gte=_midnight(self.since))
        if self.until:
            stages = stages.filter(started_at__lt=_midnight(self.until + timedelta(days=1)))
        return stages


@dataclass(frozen=True)
class Sums:
    label: str
    stages: int
    cost_usd: float  # Of the calls whose price is known.
    unpriced_tokens: int
    mean_duration: timedelta | None
    judged: int
    passed: int

    @property
    def pass_percent(self) -> float | None:
        return round(100 * self.passed / self.judged, 1) if self.judged else None


def with_runs(stages: QuerySet[Stage]) -> QuerySet[Stage]:
    """Only what the log shows, in one query."""
    return stages.select_related("run__project").only(*COLUMNS.values())


def export(stages: QuerySet[Stage]) -> Iterator[str]:
    rows = stages.values_list(*COLUMNS.values()).iterator(2000)
    return as_csv(list(COLUMNS), ([_cell(value) for value in row] for row in rows))


def by_step(stages: QuerySet[Stage]) -> list[Sums]:
    """The costliest first."""
    groups = stages.exclude(started_at=None).order_by().values_list("step").annotate(**_sums())
    return sorted((Sums(*group) for group in groups), key=lambda sums: -sums.cost_usd)


def over_time(stages: QuerySet[Stage]) -> tuple[int, list[Sums]]:
    """How many days a period has, and each period's sums under its first day."""
    times = stages.exclude(started_at=None).order_by("started_at").values_list("started_at", flat=True)
    if not (first := times.first()):
        return 1, []
    first_day, last_day = timezone.localdate(first), timezone.localdate(times.last())
    span = (last_day - first_day).days + 1
    days = ceil(span / MOST_PERIODS)
    days = days if days <= 3 else 7 * ceil(days / 7)
    # A range of the index for each period. Grouping by date would call Python for every row on SQLite.
    summed = stages.order_by().annotate(one_group=Value(1)).values_list("one_group").annotate(**_sums())
    periods = [_period(summed, first_day + timedelta(offset), days) for offset in range(0, span, days)]
    found = [Sums(day, *sums) for _, *sums, day in periods[0].union(*periods[1:], all=True).order_by()]
    return days, sorted(found, key=lambda sums: sums.label)


def _period(summed: QuerySet[Any, Any], day: date, days: int) -> Any:
    within = summed.filter(started_at__gte=_midnight(day), started_at__lt=_midnight(day + timedelta(days)))
    return within.annotate(day=Value(day.isoformat()))


def _sums() -> dict[str, Any]:
    """In the order of the fields of `Sums`."""
    return {
        "count": Count("*"),
        "dollars": Sum("cost_usd", default=0),
        "unpriced": Sum("unpriced_tokens", default=0),
        "mean": Avg("duration"),
        "judged": Count("verdict", filter=Q(verdict__gt="")),
        "passed": Count("verdict", filter=Q(verdict__in=PASSING)),
    }


def _given(conditions: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in conditions.items() if value not in (None, "")}


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())


def _cell(value: object) -> object:
    if isinstance(value, timedelta):
        return round(value.total_seconds(), 3)
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, float):
        return round(value, 6)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
