from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Count, F, Q, Sum

from pipeline.models.base import Record
from pipeline.models.runs import Stage
from pipeline.models.texts import unpacked

TOKEN_FIELDS = ("input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens")
TOKENS = F("input_tokens") + F("cache_write_tokens") + F("cache_read_tokens") + F("output_tokens")


@dataclass(frozen=True)
class Spending:
    calls: int
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int
    known_cost_usd: float
    unpriced_tokens: int

    @property
    def cost_usd(self) -> float | None:
        """None where a price is unknown, so that it is never taken for free."""
        return None if self.unpriced_tokens else round(self.known_cost_usd, 6)


class CallQuerySet(models.QuerySet["Call"]):
    def spending(self) -> Spending:
        totals = self.aggregate(
            calls=Count("pk", filter=~Q(model="")),
            known_cost_usd=Sum("cost_usd", default=0),
            unpriced_tokens=Sum(TOKENS, filter=Q(cost_usd=None), default=0),
            **{f"all_{field}": Sum(field, default=0) for field in TOKEN_FIELDS},
        )
        return Spending(**{name.removeprefix("all_"): total for name, total in totals.items()})


class Call(Record):
    """One finished model call, search or fetch. A resumed stage replays it."""

    class Kind(models.TextChoices):
        MODEL = "model"
        SEARCH = "search"
        FETCH = "fetch"
        TOOL = "tool"

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="calls")
    iteration = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    task = models.CharField(max_length=100)
    model = models.CharField(max_length=200, blank=True)
    key = models.CharField(max_length=64)
    request = models.TextField(help_text="JSON, with its long texts stored apart. `asked` gives the whole.")
    # JSON as text: a replayed turn must reach the model with its keys in their first order.
    reply = models.TextField()
    error = models.TextField(blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cost_usd = models.FloatField(null=True, help_text="Empty where the price is unknown.")
    duration = models.DurationField()

    objects = CallQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["created_at", "cost_usd"]),
            models.Index(fields=["created_at"], condition=Q(cost_usd=None), name="unpriced_calls"),
        ]

    def __str__(self) -> str:
        return f"{self.kind}: {self.task}"

    @property
    def tokens(self) -> int:
        return sum(getattr(self, field) for field in TOKEN_FIELDS)

    def asked(self) -> Any:
        return unpacked(self.request)
