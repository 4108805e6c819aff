from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q

from memory.prepared import prepared_values
from pipeline.models.base import Record
from pipeline.models.runs import Project, Stage
from pipeline.models.writing import insert


class ArtifactQuerySet(models.QuerySet["Artifact"]):
    def current(self) -> ArtifactQuerySet:
        """The latest version under each name."""
        later = Artifact.objects.filter(
            project=OuterRef("project"), name=OuterRef("name"), version__gt=OuterRef("version")
        )
        return self.filter(~Exists(later))

    def add_version(self, project_id: int, name: str, text: str, **maker: Any) -> Artifact:
        latest = max((version for (version,) in _last_version(project_id, name)), default=0)
        text = text.replace("\0", "")  # PostgreSQL cannot store it, and no reader can see it.
        return insert(Artifact(project_id=project_id, name=name, version=latest + 1, text=text, **maker))


class Artifact(Record):
    """One version of a named text in a project. A name that ends in `.json` holds JSON."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="artifacts")
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField()
    text = models.TextField()
    stage = models.ForeignKey(Stage, models.CASCADE, null=True, blank=True, related_name="artifacts")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    written = models.TextField(blank=True, help_text="The sentences of it that its author wrote in this version.")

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


@prepared_values
def _last_version(project_id: int, name: str) -> models.QuerySet[Artifact, tuple[int]]:
    return Artifact.objects.filter(project=project_id, name=name).order_by("-version").values_list("version")[:1]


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


class LockedParagraph(Record):
    """Words that no agent may change, in whichever of the project's artifacts they stand."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="locked_paragraphs")
    text = models.TextField()
    locked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.text[:60]
