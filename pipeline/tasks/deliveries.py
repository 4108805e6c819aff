"""Sends what `announce` stored. A delivery arrives at least once, under an id by which to tell a repeat."""

import logging
from datetime import timedelta

from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from pipeline import logs
from pipeline.engine.announcements import wake_a_sender
from pipeline.models.connections import in_transaction
from pipeline.models.webhooks import Delivery
from pipeline.tasks.couriers import Undelivered, post_webhook, send_mail
from pipeline.threads import side_by_side

logger = logging.getLogger(__name__)

WAITS = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360, 720, 1440)]
CLAIM = timedelta(minutes=2)  # After this, a try that reported nothing is taken to have died.
BATCH = 16
LOGGED_TRIES = 50


def send_due() -> None:
    """Safe to call at any time, from any machine. It takes one batch, so that it never holds a worker for long."""
    side_by_side(_try, _claim_batch(), at_once=BATCH)


@in_transaction
def _claim_batch() -> list[Delivery]:
    due = Delivery.objects.due().order_by("due_at", "pk").select_for_update(skip_locked=True, of=["self"])
    found = list(due.values_list("pk", flat=True)[: BATCH + 1])
    if len(found) > BATCH:
        wake_a_sender()
    batch = Delivery.objects.filter(pk__in=found[:BATCH])
    batch.update(tries=F("tries") + 1, due_at=Now() + CLAIM)
    return list(batch.select_related("webhook", "recipient", "event"))


def _try(delivery: Delivery) -> None:
    logs.run_id.set(delivery.event.run_id if delivery.event else None)
    try:
        result = post_webhook(delivery, delivery.webhook) if delivery.webhook else send_mail(delivery)
    except Undelivered as failure:
        logger.warning("%s, try %s: %s", delivery, delivery.tries, failure)
        _record(delivery, str(failure), arrived=False)
    except Exception as error:
        logger.exception("%s could not be sent", delivery)
        _record(delivery, f"Pensieve met a fault of its own ({type(error).__name__}). See the log.", arrived=False)
    else:
        _record(delivery, result, arrived=True)


@in_transaction
def _record(claimed: Delivery, result: str, *, arrived: bool) -> None:
    delivery = Delivery.objects.select_for_update().filter(pk=claimed.pk).first()
    if delivery is None:
        return  # Its webhook was deleted meanwhile.
    delivery.log = [*delivery.log, {"at": timezone.now().isoformat(), "result": result}][-LOGGED_TRIES:]
    if delivery.due_at == claimed.due_at:  # Or else it has been asked for again, and that try decides.
        if arrived or delivery.tries > len(WAITS):
            delivery.status = Delivery.Status.DELIVERED if arrived else Delivery.Status.FAILED
        else:
            delivery.due_at = Now() + WAITS[delivery.tries - 1]
    delivery.save()
