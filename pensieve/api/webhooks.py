"""Webhooks, and the log of their deliveries."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.contrib.auth.models import User
from ninja import Query
from pydantic import Field

from pensieve.api.given import Given, Id, one_of
from pensieve.api.paging import Page, Paging, paged
from pensieve.api.routes import route
from pensieve.shapes import Maybe, Shape
from pipeline.actions import webhooks
from pipeline.models.webhooks import ANNOUNCED, Delivery, Webhook

CHANGE = "pipeline.change_webhook"


class WebhookIn(Given):
    name: str
    url: str = Field(default="", description="In a change, leave it out to keep the address.")
    kinds: list[Annotated[str, one_of(ANNOUNCED)]] = list(ANNOUNCED)
    with_titles: bool = False
    active: bool = True


class WebhookOut(Shape):
    id: int
    name: str
    host: str = Field(description="The rest of the address may hold a token, and is never shown.")
    kinds: list[str]
    with_titles: bool
    active: bool


class WebhookSecretOut(WebhookOut):
    secret: str = Field(description="It is not shown again.")


class DeliveryFilter(Paging):
    status: Annotated[str, one_of(Delivery.Status.values)] | None = None
    webhook_id: Id | None = None


class DeliveryOut(Shape):
    id: int
    key: UUID
    webhook_id: int | None
    recipient: Maybe
    kind: str
    status: str
    log: list[dict[str, Any]]
    created_at: datetime


@route("GET /webhooks", "pipeline.view_webhook")
def list_webhooks(by: User, query: Query[Paging]) -> Page[WebhookOut]:
    return paged(Webhook.objects.all(), query, WebhookOut)


@route("POST /webhooks", "pipeline.add_webhook", status=201)
def add_webhook(by: User, body: WebhookIn) -> WebhookSecretOut:
    return WebhookSecretOut.of(webhooks.save_webhook(**dict(body), by=by))


@route("PUT /webhooks/{webhook_id}", CHANGE)
def change_webhook(by: User, webhook_id: Id, body: WebhookIn) -> WebhookOut:
    return WebhookOut.of(webhooks.save_webhook(webhook_id, **dict(body), by=by))


@route("DELETE /webhooks/{webhook_id}", "pipeline.delete_webhook")
def delete_webhook(by: User, webhook_id: Id) -> None:
    webhooks.delete_webhook(webhook_id, by=by)


@route("POST /webhooks/{webhook_id}/secret", CHANGE)
def replace_secret(by: User, webhook_id: Id) -> WebhookSecretOut:
    return WebhookSecretOut.of(webhooks.replace_secret(webhook_id, by=by))


@route("POST /webhooks/{webhook_id}/ping", CHANGE)
def ping_webhook(by: User, webhook_id: Id) -> DeliveryOut:
    return DeliveryOut.of(webhooks.ping_webhook(webhook_id, by=by))


@route("GET /deliveries", "pipeline.view_delivery")
def list_deliveries(by: User, query: Query[DeliveryFilter]) -> Page[DeliveryOut]:
    return paged(Delivery.objects.select_related("recipient"), query, DeliveryOut)


@route("POST /deliveries/{delivery_id}/redeliver", "pipeline.change_delivery")
def redeliver(by: User, delivery_id: Id) -> DeliveryOut:
    return DeliveryOut.of(webhooks.redeliver(delivery_id, by=by))
