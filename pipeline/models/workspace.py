"""What steers every run: the program, the configuration and the backlog."""

from django.conf import settings
from django.db import models

from memory.prepared import prepared
from pipeline.flows.configuration import Config
from pipeline.flows.program import ResearchProgram
from pipeline.models.base import Record
from pipeline.models.runs import Project


class SettingsVersion(Record):
    """The newest row is in force, and the others are its history."""

    text = models.TextField(blank=True, help_text="As its author wrote it.")
    data = models.JSONField(help_text="As it was understood.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    @classmethod
    def current_text(cls) -> str:
        return cls._default_manager.values_list("text", flat=True).last() or ""


class Program(SettingsVersion):
    @classmethod
    def current(cls) -> ResearchProgram:
        return cls.read(cls.objects.last())

    @staticmethod
    def read(version: Program | None) -> ResearchProgram:
        return ResearchProgram.model_validate(version.data if version else {})


class Configuration(SettingsVersion):
    @classmethod
    def current(cls) -> Config:
        return Config.model_validate(next((version.data for version in _last_configuration()), {}))


@prepared
def _last_configuration() -> models.QuerySet[Configuration]:
    return Configuration.objects.only("data").order_by("-pk")[:1]


class Topic(models.Model):
    """An entry in the backlog, until a project takes it."""

    title = models.CharField(max_length=200)
    notes = models.TextField(blank=True)
    tier = models.PositiveSmallIntegerField(choices=[(tier, f"Tier {tier}") for tier in (1, 2, 3)], default=2)
    sources = models.JSONField(default=list, blank=True, help_text="Snapshots, each with where it came from.")
    proposed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="topics")
    project = models.OneToOneField(Project, models.SET_NULL, null=True, blank=True, related_name="topic")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["tier", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def brief(self) -> str:
        return f"{self.title}\n\n{self.notes}".strip()
