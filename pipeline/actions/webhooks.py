"""Setting up webhooks, and sending again what did not arrive."""

import json
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address

import httpx2
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from pipeline.actions.permissions import require_permission
from pipeline.actions.typed import require_words
from pipeline.engine.announcements import wake_a_sender
from pipeline.errors import BadInput, NotFound
from pipeline.models import Event
from pipeline.models.webhooks import ANNOUNCED, Delivery, Webhook, may_receive, new_secret

MAX_NAME = 100
MAX_URL = 2000
PING = "ping"


@transaction.atomic
def save_webhook(
    webhook_id: int | None = None,
    *,
    name: str,
    url: str,
    kinds: Collection[str] = tuple(ANNOUNCED),
    with_titles: bool = False,
    active: bool = True,
    by: User,
) -> Webhook:
    """With no id, makes a webhook. With an id and no address, the address stays."""
    require_permission(by, "pipeline.add_webhook" if webhook_id is None else "pipeline.change_webhook")
    webhook = Webhook() if webhook_id is None else _locked(webhook_id)
    webhook.name = " ".join(require_words(name, "the webhook a name").split())
    if len(webhook.name) > MAX_NAME or not webhook.name.isprintable():
        raise BadInput(f"A name may have {MAX_NAME} printable characters.")
    if not kinds or not set(kinds) <= set(ANNOUNCED):
        raise BadInput(f"Choose one or more of the events {', '.join(ANNOUNCED)}.")

    webhook.url = checked_address(url) if url.strip() or not webhook_id else webhook.url
    webhook.kinds = [kind for kind in ANNOUNCED if kind in kinds]
    webhook.with_titles, webhook.active = with_titles, active
    webhook.save()
    _record(webhook, f"{'Changed' if webhook_id else 'Added'}; it goes to {webhook.host}.", by)
    return webhook


@transaction.atomic
def replace_secret(webhook_id: int, *, by: User) -> Webhook:
    require_permission(by, "pipeline.change_webhook")
    webhook = _locked(webhook_id)
    webhook.secret = new_secret()
    webhook.save(update_fields=["secret"])
    _record(webhook, "Given a new secret.", by)
    return webhook


@transaction.atomic
def delete_webhook(webhook_id: int, *, by: User) -> None:
    require_permission(by, "pipeline.delete_webhook")
    webhook = _locked(webhook_id)
    _record(webhook, "Deleted, with its deliveries.", by)
    webhook.delete()


@transaction.atomic
def ping_webhook(webhook_id: int, *, by: User) -> Delivery:
    require_permission(by, "pipeline.change_webhook")
    delivery = Delivery(webhook=_active(_locked(webhook_id)), kind=PING)
    head = {"id": str(delivery.key), "event": PING, "created_at": timezone.now().isoformat(), "offline": False}
    delivery.body = json.dumps(head | {"text": "A test from Pensieve.", "run": None, "post": None})
    delivery.save()
    wake_a_sender()
    return delivery


@transaction.atomic
def redeliver(delivery_id: int, *, by: User) -> Delivery:
    """Send it now, with the same id and body, and with all its tries ahead of it again."""
    require_permission(by, "pipeline.change_delivery")
    delivery = Delivery.objects.select_for_update().filter(pk=delivery_id).first()
    if delivery is None:
        raise NotFound(f"There is no delivery {delivery_id}.")
    if delivery.webhook:
        _active(delivery.webhook)

    delivery.status, delivery.tries, delivery.due_at = Delivery.Status.PENDING, 0, Now()
    delivery.save(update_fields=["status", "tries", "due_at"])
    Event.objects.create(kind=Event.Kind.RETRIED, actor=by, subject=f"delivery {delivery.pk}")
    wake_a_sender()
    return delivery


def checked_address(url: str) -> str:
    """What a name stands for can change, so names are checked at each connection and not here."""
    try:
        address = httpx2.URL(url.strip())
        usable = address.scheme in ("http", "https") and address.host and 0 < (address.port or 1) < 65536
    except httpx2.InvalidURL, UnicodeError:
        usable = False
    if not usable or len(url) > MAX_URL or len(url.split()) > 1:
        raise BadInput(f"Write the address as https://HOST/PATH, in at most {MAX_URL} characters.")
    with suppress(ValueError):
        if not may_receive(ip_address("127.0.0.1" if address.host == "localhost" else address.host)):
            raise BadInput(f"{address.host} is a private address. Add its network to PENSIEVE_FETCH_ALLOW to use it.")
    return str(address)


def _locked(webhook_id: int) -> Webhook:
    try:
        return Webhook.objects.select_for_update(no_key=True).get(pk=webhook_id)
    except Webhook.DoesNotExist:
        raise NotFound(f"There is no webhook {webhook_id}.") from None


def _active(webhook: Webhook) -> Webhook:
    if not webhook.active:
        raise BadInput(f"The webhook {webhook} is not active. Turn it on first.")
    return webhook


def _record(webhook: Webhook, what: str, by: User) -> None:
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject=f"webhook {webhook}", reason=what)
