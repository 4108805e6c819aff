from typing import Any

from django.db import models


class Record(models.Model):
    """A row that is written once. Reviews and verdicts point at such rows and rely on them not changing."""

    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A stored {self._meta.verbose_name} never changes. Make a new one.")
        super().save(*args, **kwargs)
