from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Max, Q

from pipeline.models.base import Record
from pipeline.models.runs import Project, Stage


class ArtifactQuerySet(models.QuerySet["Artifact"]):
    def newest(self, names: Iterable[str]) -> "Artifact | None":
        """The latest version under the first of these names that has one."""
        found = (self.filter(name=name).order_by("-version").first() for name in names)
        return next(filter(None, found), None)

    def add_version(self, project_id: int, name: str, text: str, **maker: Any) -> "Artifact":
        latest = self.filter(project_id=project_id, name=name).aggregate(latest=Max("version"))["latest"] or 0
        text = text.replace("\0", "")  # PostgreSQL cannot store it, and no reader can see it.
        return self.create(project_id=project_id, name=name, version=latest + 1, text=text, **maker)


class Artifact(Record):
    """One version of a project's file. A name that ends in `.json` holds JSON."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="artifacts")
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField()
    text = models.TextField()
    stage = models.ForeignKey(Stage, models.CASCADE, null=True, blank=True, related_name="artifacts")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")

    objects = ArtifactQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="one_artifact_per_version"),
            models.CheckConstraint(
                condition=Q(stage=None, author__isnull=False) | Q(stage__isnull=False, author=None),
                name="made_by_a_stage_or_a_person",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"


class Review(Record):
    """A judgement of one exact version. It says nothing of the next."""

    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="reviews")
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="reviews")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    verdict = models.CharField(max_length=20, choices=Stage.Verdict)
    score = models.FloatField(null=True, blank=True)
    summary = models.TextField(blank=True)
    findings = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Review {self.pk}: {self.verdict}"


class ClaimCheck(Record):
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="claims")
    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="claims")
    text = models.TextField()
    line = models.PositiveIntegerField()
    verdict = models.CharField(max_length=20)
    note = models.TextField(blank=True)
    sources = models.JSONField(default=list, help_text="What it cites: source ids and addresses.")
    snapshots = models.JSONField(default=dict, help_text="The digest of each snapshot that it was checked against.")
    evidence = models.JSONField(default=list)
    key = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="Stands for claim, context, snapshots, judge and prompt."
    )
    answer = models.JSONField(null=True, blank=True, help_text="What the judge said, before code had the last word.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.verdict}: {self.text[:60]}"
