"""Tells webhooks and editors of an event. The word is stored with the event, so that no crash can part them."""

import json
import logging
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django_q.tasks import async_task

from pipeline.flows.routing import Halt
from pipeline.models import Event, Run
from pipeline.models.webhooks import ANNOUNCED, Delivery, Webhook
from publishing.models import Publication

logger = logging.getLogger(__name__)

HEADLINES: dict[str, str] = {
    Event.Kind.NEEDS_EDITOR: "{run} needs an editor",
    Event.Kind.FAILED: "{run} failed",
    Event.Kind.PUBLISHED: "A post was published",
    Event.Kind.SUPPORT_LOST: "A source no longer supports a published claim",
}


def announce(event: Event) -> None:
    """Call this in the event's transaction, once the run and its post are saved. Most kinds concern nobody."""
    transaction.on_commit(lambda: logger.info("Event: %s", event.kind, extra={"run_id": event.run_id}))
    if event.kind not in ANNOUNCED or _waits_only_for_its_date(event):
        return
    webhooks = [webhook for webhook in Webhook.objects.filter(active=True) if event.kind in webhook.kinds]
    editors = list(editors_to_mail()) if settings.MAIL_EDITORS else []
    if not webhooks and not editors:
        return
    deliveries = [Delivery(recipient=editor, event=event, kind=event.kind) for editor in editors]
    news = News(event)
    for webhook in webhooks:
        delivery = Delivery(webhook=webhook, event=event, kind=event.kind)
        delivery.body = json.dumps({"id": str(delivery.key), **news.payload(with_titles=webhook.with_titles)})
        deliveries.append(delivery)
    Delivery.objects.bulk_create(deliveries)
    wake_a_sender()


def wake_a_sender() -> None:
    async_task("pipeline.tasks.deliveries.send_due", save=False)


def editors_to_mail() -> QuerySet[User]:
    editors = User.objects.filter(Q(is_superuser=True) | Q(groups__name="editor"), is_active=True)
    return editors.exclude(email="").distinct()


def _waits_only_for_its_date(event: Event) -> bool:
    return event.kind == Event.Kind.NEEDS_EDITOR and event.run is not None and event.run.halt_reason == Halt.SCHEDULED


class News:
    """An event with its run and post, as outsiders are told of it."""

    def __init__(self, event: Event) -> None:
        self.event = event
        runs = Run.objects.select_related("project", "publication").defer("frozen_flow")
        self.run = runs.get(pk=event.run_id) if event.run_id else None
        self.post = self._post() if event.kind in (Event.Kind.PUBLISHED, Event.Kind.SUPPORT_LOST) else None
        self.offline = self.post.offline if self.post else bool(self.run and self.run.offline)

    @property
    def headline(self) -> str:
        """Holds nobody's words, so a chat service finds no mention or link to act on."""
        if self.offline and self.event.kind == Event.Kind.PUBLISHED:
            return "An offline preview was written; nothing was published"
        return HEADLINES[self.event.kind].format(run=self.run) + (" (offline preview)" if self.offline else "")

    @property
    def run_url(self) -> str | None:
        # Not `reverse`, which would load the whole desk into every worker.
        return (
            f"{settings.DESK_URL}/admin/pipeline/run/{self.run.pk}/change/" if self.run and settings.DESK_URL else None
        )

    @property
    def post_url(self) -> str | None:
        return settings.SITE.post_url(self.post.slug) if self.post and not self.offline else None

    def payload(self, *, with_titles: bool) -> dict[str, Any]:
        """Leaves out the event's reason, which may quote a draft or name a private document."""
        return {
            "event": self.event.kind,
            "created_at": self.event.created_at.isoformat(),
            "offline": self.offline,
            "text": " ".join(filter(None, [f"{self.headline}.", self.run_url])),
            "run": self.run and self._run_fields(self.run, with_titles),
            "post": self.post and self._post_fields(self.post, with_titles),
        }

    def _post(self) -> Publication | None:
        if self.run and self.run.publication:
            return self.run.publication
        return Publication.objects.filter(path=self.event.subject).first()

    def _run_fields(self, run: Run, with_titles: bool) -> dict[str, Any]:
        return {
            "id": run.pk,
            "project_id": run.project_id,
            "title": run.project.title if with_titles else None,
            "flow": run.flow,
            "status": run.status,
            "halt_reason": run.halt_reason or None,
            "url": self.run_url,
        }

    def _post_fields(self, post: Publication, with_titles: bool) -> dict[str, Any]:
        named = with_titles or not self.offline
        return {"slug": post.slug if named else None, "title": post.title if named else None, "url": self.post_url}
