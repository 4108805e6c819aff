import socket
from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models.functions import Now

BEAT_SECONDS = 10


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gte=Now() - timedelta(seconds=3 * BEAT_SECONDS))

    def beat(self, name: str) -> None:
        """By the database's clock, which all hosts share."""
        if not self.filter(name=name).update(seen_at=Now()):
            self.exclude(pk__in=self.alive()).delete()
            self.create(name=name, seen_at=Now())


class Worker(models.Model):
    """A running cluster's sign of life."""

    name = models.CharField(max_length=300, unique=True, help_text="Its host and process.")
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def name_for(supervisor: int) -> str:
        return f"{socket.gethostname()}:{supervisor}"
