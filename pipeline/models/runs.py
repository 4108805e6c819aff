from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from memory.prepared import prepared
from pipeline.flows.flow import EPILOGUE, Flow, PauseMode
from pipeline.flows.routing import Halt

if TYPE_CHECKING:
    from pipeline.models.artifacts import Artifact

HALT_CHOICES = [(halt.value, halt.value.replace("_", " ")) for halt in Halt]
PAUSE_CHOICES = [(mode.value, mode.value.replace("_", " ")) for mode in PauseMode]
CHARTED = ("verdict", "duration", "cost_usd", "unpriced_tokens", "run")

_thawed = lru_cache(maxsize=64)(Flow.model_validate_json)  # Runs that start together have the same plan.


class Project(models.Model):
    title = models.CharField(max_length=200, blank=True)
    brief = models.TextField(blank=True, help_text="What a person asked for. Empty when the scout chooses the topic.")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="projects")
    flow = models.CharField(max_length=60)
    preset = models.CharField(max_length=60, blank=True)
    parameters = models.JSONField(default=dict, blank=True)
    post_details = models.JSONField(default=dict, blank=True, help_text="The editor's headline, byline and the like.")
    share_token = models.UUIDField(null=True, unique=True, editable=False, help_text="Opens a preview to its holder.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title or f"Project {self.pk}"

    @staticmethod
    def title_for(brief: str) -> str:
        return brief.strip().partition("\n")[0].lstrip("# ").strip()[:200]

    def newest(self, names: Iterable[str]) -> Artifact | None:
        """The latest version under the first of these names that has one."""
        for name in names:
            for artifact in _latest_version(self.pk, name):
                artifact.project = self
                return artifact
        return None


@prepared
def _latest_version(project_id: int, name: str) -> models.QuerySet[Artifact]:
    return Project(pk=project_id).artifacts.filter(name=name).order_by("-version")[:1]


class RunQuerySet(models.QuerySet["Run"]):
    def under_way(self) -> Self:
        return self.filter(status__in=(Run.Status.READY, Run.Status.RUNNING))

    def claimable(self) -> Self:
        return self.under_way().filter(Q(lease=None) | Q(lease_ends__lt=Now()))


class Run(models.Model):
    class Status(models.TextChoices):
        READY = "ready"
        RUNNING = "running"
        PAUSED = "paused"
        NEEDS_EDITOR = "needs_editor"
        FAILED = "failed"
        CANCELLED = "cancelled"
        COMPLETED = "completed"
        REJECTED = "rejected"

    class Pace(models.TextChoices):
        NEXT = "next"
        ALL = "all"

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    flow = models.CharField(max_length=60)
    # Text, because PostgreSQL's JSON type reorders keys, and the order of a schema's fields guides the model.
    frozen_flow = models.TextField(editable=False)
    program = models.ForeignKey("Program", models.PROTECT, null=True, blank=True)
    tiers = models.JSONField(default=dict, help_text="The model behind each tier.")
    offline = models.BooleanField(default=False)
    web = models.BooleanField(default=True)
    budget_usd = models.FloatField()
    budget_tokens = models.PositiveBigIntegerField()
    pause_mode = models.CharField(max_length=30, choices=PAUSE_CHOICES, default=PauseMode.NONE.value)
    pace = models.CharField(max_length=10, choices=Pace, blank=True, help_text="Outranks the pause mode.")
    own_draft = models.BooleanField(default=False, help_text="The author brought the first draft.")
    scheduled_for = models.DateField(null=True, blank=True, unique=True, help_text="The day, for a daily run.")

    status = models.CharField(max_length=20, choices=Status, default=Status.READY)
    stop_as = models.CharField(
        max_length=20, choices=Status, blank=True, help_text="The status to take once the work in flight is saved."
    )
    halt_reason = models.CharField(max_length=20, choices=HALT_CHOICES, blank=True)
    message = models.TextField(blank=True)
    edges_taken = models.JSONField(default=dict)
    lease = models.UUIDField(null=True, editable=False)
    lease_ends = models.DateTimeField(null=True, editable=False)
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Drivers lost since the last saved result.")
    publication = models.ForeignKey("publishing.Publication", models.SET_NULL, null=True, blank=True)
    publish_at = models.DateTimeField(null=True, blank=True)
    publisher = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Who asked for publication, and so need not be asked to approve it.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["status"]),
            models.Index(fields=["status", "ended_at"]),
            models.Index(fields=["flow", "offline"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=~Q(status__in=["completed", "rejected"]), name="one_active_run"
            )
        ]
        permissions = [
            ("control_run", "Can pause, resume, approve and send back a run"),
            ("override_run", "Can publish, reject and skip review by hand"),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @cached_property
    def plan(self) -> Flow:
        return _thawed(self.frozen_flow)

    def amend(self, plan: Flow) -> None:
        """Only a person's override changes a frozen plan."""
        self.plan, self.frozen_flow = plan, plan.model_dump_json()

    @property
    def pauses(self) -> PauseMode:
        if self.pace == self.Pace.ALL:
            return PauseMode.NONE
        if self.pace == self.Pace.NEXT and self.pause_mode == PauseMode.NONE:
            return PauseMode.AFTER_EACH_STAGE
        return PauseMode(self.pause_mode)

    @property
    def has_ended(self) -> bool:
        return self.status in (self.Status.COMPLETED, self.Status.REJECTED)

    @property
    def is_under_way(self) -> bool:
        return self.status in (self.Status.READY, self.Status.RUNNING)

    def own_stages(self) -> StageQuerySet:
        """Without the epilogue, which is no step of the flow."""
        return self.stages.exclude(step=EPILOGUE)

    def deliverable(self) -> Artifact | None:
        return self.project.newest(self.plan.deliverable.names)


class StageQuerySet(models.QuerySet["Stage"]):
    def unfinished(self) -> Self:
        return self.exclude(status__in=(Stage.Status.DONE, Stage.Status.SKIPPED, Stage.Status.CANCELLED))


class Stage(models.Model):
    """One visit to a step."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        DONE = "done"
        SKIPPED = "skipped"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Verdict(models.TextChoices):
        PASS = "PASS"
        FAIL = "FAIL"
        REVISE = "REVISE"
        PUBLISHED = "PUBLISHED"
        DISCARDED = "DISCARDED"

    run = models.ForeignKey(Run, models.CASCADE, related_name="stages")
    step = models.CharField(max_length=100)
    agent = models.CharField(max_length=100)
    cycle = models.PositiveSmallIntegerField(default=0, help_text="Earlier visits to this step in the run.")
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    halt_reason = models.CharField(max_length=20, choices=HALT_CHOICES, blank=True)
    message = models.TextField(blank=True, help_text="What it is doing, what it did, or why it stopped.")
    live_text = models.TextField(blank=True, help_text="The text so far, while it is being written.")
    iterations = models.PositiveSmallIntegerField(default=0, help_text="Passes finished.")
    errors = models.PositiveSmallIntegerField(default=0, help_text="Passes that failed and were tried again.")
    metrics = models.JSONField(default=dict)
    inputs = models.JSONField(default=dict, help_text="What the latest pass was given, pinned so that it can replay.")
    feedback_received = models.JSONField(default=list, help_text="What a backward edge brought.")
    feedback = models.TextField(blank=True, help_text="What a backward edge from here carries.")
    discarded_calls = models.JSONField(default=list, help_text="Stored calls that must not be replayed.")
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    duration = models.DurationField(default=timedelta, help_text="Time at work, without pauses.")
    # Totals of its calls, so that lists and budgets need not read those.
    tokens = models.PositiveBigIntegerField(default=0)
    unpriced_tokens = models.PositiveBigIntegerField(default=0)
    cost_usd = models.FloatField(default=0, help_text="Of the calls whose price is known.")

    objects = StageQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        # The lab log's charts are summed from these without reading a row.
        indexes = [
            models.Index(fields=["step", "started_at", *CHARTED], name="stages_by_step"),
            models.Index(fields=["started_at", "step", *CHARTED], name="stages_by_time"),
        ]
        constraints = [models.UniqueConstraint(fields=["run", "step", "cycle"], name="one_stage_per_visit")]

    def __str__(self) -> str:
        return f"{self.step} of run {self.run_id}"
