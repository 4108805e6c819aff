"""One try at one delivery. Each says how it went in words that hold no token and none of the reply."""

import smtplib
from email.utils import parseaddr

import httpx2
from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from pipeline.engine.announcements import News, editors_to_mail
from pipeline.models.connections import in_transaction
from pipeline.models.webhooks import Delivery, Webhook, may_receive
from pipeline.web.connections import NoAnswer, new_client, time_limit
from publishing.deploy import signed_headers

WEBHOOK_SECONDS = 10.0


class Undelivered(Exception):
    pass


def post_webhook(delivery: Delivery, webhook: Webhook) -> str:
    body = delivery.body.encode()
    headers = signed_headers(body, webhook.secret)
    headers |= {"X-Pensieve-Delivery": str(delivery.key), "X-Pensieve-Event": delivery.kind}
    try:
        with (
            new_client(settings.CONTACT, permits=may_receive) as client,
            time_limit(WEBHOOK_SECONDS),
            client.stream("POST", webhook.url, content=body, headers=headers) as reply,
        ):
            result = f"HTTP {reply.status_code} {httpx2.codes.get_reason_phrase(reply.status_code)}".strip()
    except NoAnswer as error:
        raise Undelivered(str(error)) from None
    if not reply.is_success:
        raise Undelivered(f"{result} (redirects are not followed)" if reply.is_redirect else result)
    return result


def send_mail(delivery: Delivery) -> str:
    message = _compose(delivery)
    try:
        message.send()
    except OSError as error:
        raise Undelivered(mail_trouble(error)) from None
    return "Accepted by the mail server"


def mail_trouble(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server refused the name or password"
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return "The mail server refused the recipient"
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server answered {error.smtp_code}"
    return f"The mail server cannot be used ({error})"


@in_transaction
def _compose(delivery: Delivery) -> EmailMessage:
    editor = editors_to_mail().filter(pk=delivery.recipient_id or 0).first()
    if not settings.MAIL_EDITORS:
        raise Undelivered("This worker has no PENSIEVE_MAIL_URL")
    if not editor or not delivery.event:
        raise Undelivered("The recipient is no longer an editor with an address")
    news = News(delivery.event)
    title = " ".join((news.post.title if news.post else news.run.project.title if news.run else "").split())
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    return EmailMessage(
        subject=": ".join(filter(None, [f"[Pensieve] {news.headline}", title[:120]])),
        body=render_to_string("mail/announcement.txt", {"news": news, "title": title, "desk": settings.DESK_URL}),
        to=[editor.email],
        headers={"Message-ID": f"<{delivery.key}@{domain}>", "Auto-Submitted": "auto-generated"},
    )
