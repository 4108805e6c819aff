from django.db import models

from pipeline.models.artifacts import Artifact
from pipeline.models.base import Record
from pipeline.models.runs import Stage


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
