from typing import Self

from django.db import models

from pipeline.models.base import Record
from pipeline.models.runs import Project


class Snapshot(Record):
    """A page or document as it was read. Claims are checked against this, never against the live page."""

    digest = models.CharField(max_length=64, unique=True)
    title = models.TextField()
    text = models.TextField(help_text="All visible text.")
    main_text = models.TextField(blank=True, help_text="Without menus and comments. Empty when that is all of it.")
    kind = models.CharField(max_length=20)
    author = models.TextField(blank=True)
    publisher = models.TextField(blank=True)
    published = models.CharField(max_length=40, blank=True)

    def __str__(self) -> str:
        return self.title

    @property
    def readable_text(self) -> str:
        return self.main_text or self.text


class SourceQuerySet(models.QuerySet["Source"]):
    def without_texts(self) -> Self:
        """With their snapshots' titles and dates."""
        return self.select_related("snapshot").defer("snapshot__text", "snapshot__main_text")


class Source(models.Model):
    """A snapshot's place in a project, under the id that agents cite."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    number = models.PositiveIntegerField()
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="sources")
    url = models.TextField(blank=True, help_text="Empty for an upload.")
    requested_url = models.TextField(blank=True, help_text="Where it was looked for, before redirects.")
    public = models.BooleanField(help_text="Whether anyone may read it already.")
    retrieved_at = models.DateTimeField(auto_now_add=True)

    objects = SourceQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_source_per_id"),
            models.UniqueConstraint(fields=["project", "snapshot"], name="one_source_per_snapshot"),
        ]

    def __str__(self) -> str:
        return self.cite_id

    @property
    def cite_id(self) -> str:
        return f"S{self.number}"

    @property
    def readable_text(self) -> str:
        return self.snapshot.readable_text
