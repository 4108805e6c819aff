from django.conf import settings
from django.db import models

from pipeline.models.base import Record
from pipeline.models.runs import Run


class Event(Record):
    """The audit trail. Each entry is written in the transaction of the change that it tells of."""

    class Kind(models.TextChoices):
        STARTED = "started"
        RESUMED = "resumed"
        RECOVERED = "recovered"
        STAGE_FINISHED = "stage_finished"
        WENT_OFFLINE = "went_offline"
        STOP_ASKED = "stop_asked"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        NEEDS_EDITOR = "needs_editor"
        FAILED = "failed"
        COMPLETED = "completed"
        APPROVED = "approved"
        SENT_BACK = "sent_back"
        REJECTED = "rejected"
        RETRIED = "retried"
        EDITED = "edited"
        LOCKED = "locked"
        UNLOCKED = "unlocked"
        VOUCHED = "vouched"
        SOURCE_ADDED = "source_added"
        SOURCE_MADE_PUBLIC = "source_made_public"
        REVIEW_SKIPPED = "review_skipped"
        PUBLICATION_ASKED = "publication_asked"
        PUBLICATION_FORCED = "publication_forced"
        PUBLISHED = "published"
        WITHDRAWN = "withdrawn"
        SUPPORT_LOST = "support_lost"
        SHARED = "shared"
        UNSHARED = "unshared"
        MEMORY_CHANGED = "memory_changed"
        ACCESS_CHANGED = "access_changed"
        TOPIC_ADDED = "topic_added"
        TOPIC_CHANGED = "topic_changed"
        SETTINGS_CHANGED = "settings_changed"

    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="events")
    kind = models.CharField(max_length=30, choices=Kind)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty for the engine.",
    )
    subject = models.TextField(blank=True, help_text="The step, post or setting concerned.")
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}".strip()
