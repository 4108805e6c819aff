"""Webhooks, and the log of what was sent to them and to editors."""

import json

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponse

from pipeline.actions import webhooks
from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, posted, render
from pipeline.errors import BadInput
from pipeline.models.webhooks import ANNOUNCED, Delivery, Webhook
from pipeline.models.workers import Worker

UNSEEN_SECRET = "unseen_webhook_secret"  # In the session: the webhook whose secret its next page shows.
WEBHOOK_PAGE, DELIVERY_PAGE = "admin:pipeline_webhook_change", "admin:pipeline_delivery_change"


class WebhookForm(forms.Form):
    name = forms.CharField(max_length=webhooks.MAX_NAME)
    url = forms.CharField(
        label="Address",
        max_length=webhooks.MAX_URL,
        widget=forms.URLInput({"placeholder": "https://", "autocomplete": "off"}),
        help_text="Only its host is shown again, since the rest may hold a token.",
    )
    kinds = forms.MultipleChoiceField(
        label="Send it when", choices=ANNOUNCED.items(), initial=list(ANNOUNCED), widget=forms.CheckboxSelectMultiple
    )
    with_titles = forms.BooleanField(
        label="Include titles of unpublished work",
        required=False,
        help_text="A project’s title comes from its brief, which may be private.",
    )
    active = forms.BooleanField(required=False, initial=True)

    def clean_url(self) -> str:
        try:
            return webhooks.checked_address(url) if (url := self.cleaned_data["url"]) else ""
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(Webhook)
class WebhookAdmin(DeskAdmin):
    @page("", "pipeline.view_webhook")
    def changelist(self, request: Request) -> HttpResponse:
        latest = Delivery.objects.filter(webhook=OuterRef("pk")).values("status")[:1]
        found = Webhook.objects.annotate(latest=Subquery(latest))
        return _render(request, "webhooks", "Webhooks", webhooks=found, mail_is_on=settings.MAIL_EDITORS)

    @page("add/", "pipeline.add_webhook", post="pipeline.add_webhook")
    def add(self, request: Request) -> HttpResponse:
        form = WebhookForm(*posted(request))
        if form.is_valid():
            with errors_on(form):
                webhook = webhooks.save_webhook(**form.cleaned_data, by=request.user)
                request.session[UNSEEN_SECRET] = webhook.pk
                return done(request, "The webhook was added.", WEBHOOK_PAGE, webhook.pk)
        return _render(request, "new_webhook", "New webhook", form=form)

    @page("<int:pk>/change/", "pipeline.view_webhook", post="pipeline.change_webhook")
    def change(self, request: Request, pk: int) -> HttpResponse:
        webhook = Webhook.objects.get(pk=pk)
        form = WebhookForm(*posted(request), initial=forms.model_to_dict(webhook, exclude=["url"]))
        form.fields["url"].required, form.fields["url"].label = False, "New address"
        form.fields["url"].help_text = f"Leave it empty to keep the present one, at {webhook.host}."
        if form.is_valid():
            with errors_on(form):
                webhooks.save_webhook(pk, **form.cleaned_data, by=request.user)
                return done(request, "The webhook was saved.", WEBHOOK_PAGE, pk)
        secret = webhook.secret if request.session.pop(UNSEEN_SECRET, None) == pk else ""
        recent = _deliveries().filter(webhook=webhook)[:10]
        return _render(request, "webhook", webhook.name, webhook=webhook, form=form, secret=secret, deliveries=recent)

    @action("<int:pk>/ping/", "pipeline.change_webhook")
    def ping(self, request: Request, pk: int) -> HttpResponse:
        return done(request, "A test is queued.", DELIVERY_PAGE, webhooks.ping_webhook(pk, by=request.user).pk)

    @action("<int:pk>/secret/", "pipeline.change_webhook")
    def secret(self, request: Request, pk: int) -> HttpResponse:
        request.session[UNSEEN_SECRET] = webhooks.replace_secret(pk, by=request.user).pk
        return done(request, "The old secret signs nothing more.", WEBHOOK_PAGE, pk)

    @action("<int:pk>/delete/", "pipeline.delete_webhook")
    def delete(self, request: Request, pk: int) -> HttpResponse:
        webhooks.delete_webhook(pk, by=request.user)
        return done(request, "The webhook was deleted.", "admin:pipeline_webhook_changelist")


@admin.register(Delivery)
class DeliveryAdmin(DeskAdmin):
    @page("", "pipeline.view_delivery")
    def changelist(self, request: Request) -> HttpResponse:
        deliveries, status, webhook = _deliveries(), request.GET.get("status", ""), request.GET.get("webhook", "")
        if status in Delivery.Status.values:
            deliveries = deliveries.filter(status=status)
        if webhook.isdecimal() and len(webhook) < 18:
            deliveries = deliveries.filter(webhook=int(webhook))
        shown = {"deliveries": paginate(request, deliveries), "chosen": status, "statuses": Delivery.Status.values}
        return _render(request, "deliveries", "Deliveries", **shown)

    @page("<int:pk>/change/", "pipeline.view_delivery")
    def change(self, request: Request, pk: int) -> HttpResponse:
        delivery = _deliveries().get(pk=pk)
        body = delivery.body and json.dumps(json.loads(delivery.body), indent=2, ensure_ascii=False)
        return _render(request, "delivery", str(delivery), delivery=delivery, body=body)

    @action("<int:pk>/redeliver/", "pipeline.change_delivery")
    def redeliver(self, request: Request, pk: int) -> HttpResponse:
        webhooks.redeliver(pk, by=request.user)
        return done(request, "It is queued again, with the same id.", DELIVERY_PAGE, pk)


def _deliveries() -> QuerySet[Delivery]:
    return Delivery.objects.select_related("webhook", "recipient", "event")


def _render(request: Request, template: str, title: str, **context: object) -> HttpResponse:
    stalled = Delivery.objects.due().exists() and not Worker.objects.alive().exists()
    shared = {"title": title, "help": "webhooks", "stalled": stalled}
    return render(request, f"desk/hooks/{template}.html", status=200, **shared, **context)
