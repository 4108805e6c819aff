import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django_q.models import OrmQ

from pipeline.actions.permissions import operator
from pipeline.actions.publishing import publish_run
from pipeline.actions.webhooks import ping_webhook, redeliver, save_webhook
from pipeline.engine.announcements import announce
from pipeline.errors import BadInput
from pipeline.models import Event, Project
from pipeline.models.webhooks import Delivery, Webhook
from pipeline.tasks import deliveries
from pipeline.tasks.deliveries import send_due
from pipeline.threads import side_by_side
from tests.support.loopback import Loopback, Response
from tests.support.mail_server import MailServer
from tests.support.newsroom import memo
from tests.support.people import person, signed_in

pytestmark = pytest.mark.usefixtures("newsroom")

MANUAL = Path(__file__).parents[2] / "docs" / "webhooks.md"
ONE_STEP = "name: one\ndeliverable: work.md\nsteps:\n  work:\n    prompt: work.md\n    approval: true\n"


@pytest.fixture
def receiver(settings):
    settings.DESK_URL = "https://desk.example.com"
    with Loopback(lambda request: Response(status=204)) as server:
        yield server


@pytest.fixture
def webhook(receiver):
    return save_webhook(name="Chat", url=f"{receiver.url}/hooks/token-in-the-path", by=operator())


def let_time_pass():
    Delivery.objects.update(due_at=F("due_at") - timedelta(days=2))


def test_a_run_that_waits_and_then_publishes_is_announced_with_the_manuals_signature(newsroom, receiver, webhook):
    run = newsroom.approve(newsroom.run(newsroom.flow(ONE_STEP), "A private brief"))
    newsroom.drive(publish_run(run.pk, by=operator()))
    assert receiver.received == []
    assert "pipeline.tasks.deliveries.send_due" in [task.func() for task in OrmQ.objects.all()]

    side_by_side(lambda _: send_due(), range(3))

    waiting, published = sorted(receiver.received, key=lambda request: request.json["created_at"])
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], example := {})
    assert example["is_from_pensieve"](waiting.headers, waiting.body, webhook.secret)
    assert not example["is_from_pensieve"](waiting.headers, published.body, webhook.secret)
    assert waiting.headers["X-Pensieve-Delivery"] == waiting.json["id"] != published.json["id"]
    assert (waiting.json["event"], waiting.json["run"]["halt_reason"]) == ("needs_editor", "approval")
    assert waiting.json["run"]["url"] == f"https://desk.example.com/admin/pipeline/run/{run.pk}/change/"
    assert (published.json["event"], published.json["post"]["url"]) == ("published", newsroom.posts[0]["url"])
    assert b"private brief" not in waiting.body + published.body
    shown = json.loads(re.search(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    assert [list(shown[part]) for part in ("run", "post")] == [list(published.json[part]) for part in ("run", "post")]
    assert list(shown) == list(published.json)


def test_a_webhook_gets_only_its_kinds_and_an_offline_run_is_marked(newsroom, receiver):
    save_webhook(name="Failures", url=f"{receiver.url}/failures", kinds=["failed"], by=operator())
    save_webhook(name="Off", url=f"{receiver.url}/off", active=False, by=operator())
    save_webhook(name="Titles", url=f"{receiver.url}/titles", with_titles=True, by=operator())

    newsroom.run(newsroom.flow(ONE_STEP), "Tides <!channel>", offline=True)
    send_due()

    (request,) = receiver.received
    assert (request.path, request.json["offline"], request.json["run"]["title"]) == (
        "/titles",
        True,
        "Tides <!channel>",
    )
    assert "offline preview" in request.json["text"] and "channel" not in request.json["text"]


def test_a_preview_is_not_announced_as_a_post(newsroom, receiver, webhook):
    newsroom.run(offline=True, web=False, sources=[memo(0)], parameters={"min_words": 20, "min_sources": 1})
    send_due()

    (request,) = receiver.received
    assert request.json["text"].startswith("An offline preview was written; nothing was published.")
    assert request.json["post"] == {"slug": None, "title": None, "url": None}


def test_with_nobody_to_tell_it_costs_one_query_and_a_rollback_takes_the_word_back(django_assert_num_queries, receiver):
    event = Event.objects.create(kind=Event.Kind.SUPPORT_LOST)
    with django_assert_num_queries(1):
        announce(event)
    save_webhook(name="Chat", url=receiver.url, by=operator())

    with transaction.atomic():
        announce(event)
        assert (Delivery.objects.count(), OrmQ.objects.count()) == (1, 1)
        transaction.set_rollback(True)

    assert (Delivery.objects.count(), OrmQ.objects.count()) == (0, 0)


def test_a_failure_is_retried_ever_later_then_given_up_and_can_be_sent_again(receiver, webhook, caplog):
    receiver.respond = lambda request: Response("Its own private words", status=503)
    delivery, waits = ping_webhook(webhook.pk, by=operator()), []
    for _ in range(9):
        send_due()
        send_due()  # Too early.
        delivery.refresh_from_db()
        waits.append(round((delivery.due_at - timezone.now()) / timedelta(minutes=1)))
        let_time_pass()
    assert (delivery.status, len(receiver.received), waits[:7]) == ("failed", 8, [1, 5, 30, 120, 360, 720, 1440])

    receiver.respond = lambda request: Response()
    redeliver(delivery.pk, by=operator())
    send_due()

    delivery.refresh_from_db()
    assert (delivery.status, delivery.results[0][1], len(delivery.log)) == ("delivered", "HTTP 200 OK", 9)
    assert len({(request.headers["X-Pensieve-Delivery"], request.body) for request in receiver.received}) == 1
    assert "503" in caplog.text
    assert not re.search("token-in-the-path|private words|whsec", caplog.text + json.dumps(delivery.log))


def test_a_delivery_whose_sender_died_is_sent_by_another(receiver, webhook):
    ping_webhook(webhook.pk, by=operator())
    deliveries._claim_batch()
    send_due()
    assert receiver.received == []

    let_time_pass()
    send_due()

    assert Delivery.objects.get().status == "delivered"


def test_more_than_a_batch_queues_the_next(receiver, webhook):
    Delivery.objects.bulk_create(Delivery(webhook=webhook, body="{}") for _ in range(deliveries.BATCH + 1))

    send_due()

    assert (len(receiver.received), OrmQ.objects.count()) == (deliveries.BATCH, 1)


def test_no_redirect_is_followed_and_a_private_address_is_refused(receiver, webhook, settings):
    receiver.respond = lambda request: Response(status=307, headers={"location": f"{receiver.url}/elsewhere"})
    delivery = ping_webhook(webhook.pk, by=operator())
    send_due()
    settings.FETCH_ALLOW = ()
    let_time_pass()
    send_due()

    delivery.refresh_from_db()
    assert len(receiver.received) == 1
    assert "private address" in delivery.results[0][1]
    assert "redirects are not followed" in delivery.results[1][1]
    with pytest.raises(BadInput, match="PENSIEVE_FETCH_ALLOW"):
        save_webhook(name="Local", url=receiver.url, by=operator())


def test_bad_webhooks_are_refused(receiver):
    for url in ("", "example.com", "file:///notes", "https://", "https://a.example:99999", "https://a.example/\0"):
        with pytest.raises(BadInput, match="Write the address"):
            save_webhook(name="Chat", url=url, by=operator())
    with pytest.raises(BadInput, match="Choose one or more"):
        save_webhook(name="Chat", url=receiver.url, kinds=["started"], by=operator())
    with pytest.raises(PermissionDenied):
        save_webhook(name="Chat", url=receiver.url, by=person("editor"))


def test_editors_are_mailed_one_by_one_and_a_title_adds_no_header(newsroom, settings, receiver):
    for name in ("researcher", "editor", "admin"):
        User.objects.filter(pk=person(name).pk).update(email=f"{name}@example.com")
    run = newsroom.start(newsroom.flow(ONE_STEP))
    Project.objects.update(title="Ebb & flöw\r\nBcc: other@example.com")

    with MailServer() as server:
        server.serve(settings)
        server.replies["RCPT"] = "450 later"
        newsroom.drive(run)
        send_due()
        del server.replies["RCPT"]
        let_time_pass()
        send_due()

    assert sorted(message["To"] for message in server.messages) == ["admin@example.com", "editor@example.com"]
    message = server.messages[0]
    assert message["Subject"].strip() == f"[Pensieve] Run {run.pk} needs an editor: Ebb & flöw Bcc: other@example.com"
    assert not any("other@" in command for command in server.commands) and not message["Bcc"]
    assert f"https://desk.example.com/admin/pipeline/run/{run.pk}/change/" in message.get_content()
    assert "Ebb & flöw" in message.get_content() and "Work waits for an editor's approval." in message.get_content()
    assert [result for _, result in Delivery.objects.first().results] == [
        "Accepted by the mail server",
        "The mail server refused the recipient",
    ]


def test_a_webhook_is_set_up_tested_and_removed_at_the_desk(receiver):
    client = signed_in("admin")

    def post(name, /, *pk, **data):
        return client.post(reverse(f"admin:pipeline_{name}", args=pk), data, follow=True).text

    details = {"name": "<b>Chat</b>", "kinds": ["failed"], "active": "on"}
    assert "Write the address" in post("webhook_add", **details, url="chat")
    first = post("webhook_add", **details, url=f"{receiver.url}/token-in-the-path")
    webhook = Webhook.objects.get()
    again = post("webhook_change", webhook.pk, **details, with_titles="on")
    assert webhook.secret in first and webhook.secret not in again
    assert "No worker is running" in post("webhook_ping", webhook.pk)
    send_due()
    lists = [client.get(reverse(f"admin:pipeline_{name}_changelist")).text for name in ("webhook", "delivery")]
    assert [request.path for request in receiver.received] == ["/token-in-the-path"]
    assert all("Delivered" in page and "&lt;b&gt;Chat" in page for page in lists)
    assert "token-in-the-path" not in "".join([first, again, *lists, *Event.objects.values_list("reason", flat=True)])
    assert "HTTP 204" in post("delivery_redeliver", Delivery.objects.get().pk)

    replaced = post("webhook_secret", webhook.pk)
    assert webhook.secret != Webhook.objects.get().secret and Webhook.objects.get().secret in replaced
    assert signed_in("editor").get(reverse("admin:pipeline_delivery_changelist")).status_code == 403
    assert "No webhooks yet" in post("webhook_delete", webhook.pk)
