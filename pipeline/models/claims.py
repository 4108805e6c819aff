from django.conf import settings
from django.db import models

from pipeline.models.artifacts import Artifact
from pipeline.models.base import Record
from pipeline.models.runs import Project, Stage


class Vouch(Record):
    """An editor's word for one exact sentence with its citations, in whichever of the project's artifacts it stands."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="vouches")
    identity = models.CharField(max_length=64)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    reason = models.TextField()

    class Meta:
        verbose_name_plural = "vouches"
        constraints = [models.UniqueConstraint(fields=["project", "identity"], name="one_vouch_per_claim")]

    def __str__(self) -> str:
        return f"{self.by}: {self.reason[:60]}"


class ClaimCheck(Record):
    """One sentence in one audit. Only `vouch` is ever changed."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="claims")
    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="claims")
    text = models.TextField()
    line = models.PositiveIntegerField()
    paragraph = models.PositiveIntegerField(default=1, help_text="The top-level block that holds it, from 1.")
    verdict = models.CharField(max_length=20)
    note = models.TextField(blank=True)
    cites = models.JSONField(default=list, help_text="What it cites, as written: source ids, addresses and markers.")
    sources = models.JSONField(default=list, help_text="The ids of the sources that those lead to.")
    snapshots = models.JSONField(default=dict, help_text="The digest of each snapshot that it was checked against.")
    evidence = models.JSONField(default=list, help_text="Sentences: source, number, text and outside_main.")
    unretrieved = models.JSONField(default=list, help_text="What it cites that leads to no source.")
    unconfirmed = models.JSONField(default=list, help_text="Figures and quotations that code could not find.")
    borrowed = models.JSONField(default=list, help_text="Unquoted runs of a source's words: source and words.")
    leads = models.JSONField(
        null=True, blank=True, help_text="Other sources that carry or contradict it. Null if none was looked for."
    )
    identity = models.CharField(max_length=64, blank=True, help_text="Stands for the sentence with its citations.")
    vouch = models.ForeignKey(Vouch, models.SET_NULL, null=True, blank=True, related_name="claims")
    key = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="Stands for claim, context, snapshots, judge and prompt."
    )
    asked = models.JSONField(null=True, blank=True, help_text="The judge, and the words that it saw.")
    answer = models.JSONField(null=True, blank=True, help_text="What the judge said, before code had the last word.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.verdict}: {self.text[:60]}"

    @property
    def vouched(self) -> bool:
        return self.vouch_id is not None
