"""API tokens, and the keys that make a request safe to repeat."""

from django.conf import settings
from django.db import models

OPERATOR, SCHEDULER = BUILT_IN = ("operator", "scheduler")  # Accounts that are no person's.


class Token(models.Model):
    name = models.CharField(max_length=100, blank=True, help_text="What it is for.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="tokens")
    role = models.CharField(max_length=20, help_text="The most that it may do, whatever its user may.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=20, editable=False, help_text="Enough of it to tell it from others.")
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.prefix}…"


class IdempotencyKey(models.Model):
    """Written in one transaction with what its request made."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64, help_text="Stands for the request.")
    made = models.BigIntegerField(default=0, help_text="The id of the run or topic.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_per_key")]

    def __str__(self) -> str:
        return self.key
