"""The workspace's own flows."""

from django.conf import settings
from django.db import models

from pipeline.flows.catalog import compile_files
from pipeline.flows.flow import Flow


class StoredFlow(models.Model):
    """Kept as its author wrote it, and not compiled, so that a later release can still open it."""

    name = models.CharField(max_length=60, unique=True)
    files = models.JSONField(help_text="The flow's file, and the prompts and schemas that it names.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        verbose_name = "flow"

    def __str__(self) -> str:
        return self.name

    @property
    def version(self) -> str:
        return self.updated_at.isoformat()

    def compiled(self) -> Flow:
        return compile_files(self.files).model_copy(update={"name": self.name})
