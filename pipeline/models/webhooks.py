"""Who is told when something happens, and whether the word reached them."""

import secrets
from datetime import datetime
from ipaddress import ip_network
from typing import Self
from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from pipeline.models.events import Event
from pipeline.web.addresses import Address, is_public, is_within

ANNOUNCED = {
    Event.Kind.NEEDS_EDITOR.value: "A run needs an editor",
    Event.Kind.FAILED.value: "A run fails",
    Event.Kind.PUBLISHED.value: "A post is published",
    Event.Kind.SUPPORT_LOST.value: "A source stops supporting a post",
}


def new_secret() -> str:
    return f"whsec_{secrets.token_urlsafe(32)}"


def may_receive(address: Address) -> bool:
    return is_public(address) or is_within(address, map(ip_network, settings.FETCH_ALLOW))


class Webhook(models.Model):
    name = models.CharField(max_length=100)
    url = models.TextField("address")
    secret = models.CharField(max_length=100, default=new_secret, editable=False)
    kinds = models.JSONField("events", default=list)
    with_titles = models.BooleanField(
        "include titles", default=False, help_text="A project's title comes from its brief, which may be private."
    )
    active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        """All of the address that is shown, since a chat service puts its token in the path."""
        return urlsplit(self.url).hostname or ""


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def due(self) -> Self:
        return self.filter(status=Delivery.Status.PENDING, due_at__lte=Now()).exclude(webhook__active=False)


class Delivery(models.Model):
    """One event on its way to one webhook, or by e-mail to one person."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    key = models.UUIDField("delivery id", default=uuid4, unique=True, editable=False)
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, blank=True, related_name="deliveries")
    recipient = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+")
    event = models.ForeignKey(Event, models.CASCADE, null=True, blank=True, related_name="deliveries")
    kind = models.CharField("event", max_length=30)
    body = models.TextField(blank=True, help_text="What a webhook is sent, the same on every try.")
    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    tries = models.PositiveSmallIntegerField(default=0, help_text="Since it was last asked for.")
    due_at = models.DateTimeField("next try", db_default=Now())
    log = models.JSONField(default=list, blank=True, help_text="The time and the result of each try.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["due_at"], condition=Q(status="pending"), name="pending_deliveries")]
        constraints = [
            models.CheckConstraint(
                condition=Q(webhook__isnull=False, recipient=None) | Q(webhook=None, recipient__isnull=False),
                name="one_destination",
            )
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"

    @property
    def results(self) -> list[tuple[datetime, str]]:
        """Newest first."""
        return [(datetime.fromisoformat(entry["at"]), entry["result"]) for entry in reversed(self.log)]
