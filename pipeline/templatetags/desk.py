"""The desk's components, for `{% load desk %}`."""

from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any

from django import forms, template
from django.core.paginator import Page
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from pipeline.models import Event

register = template.Library()

_WORDS_BY_TONE = {
    "good": "completed done pass published supported vouched approved active delivered",
    "busy": "ready running scheduled",
    "warn": "needs_editor waiting paused revise partial uncited unreachable offline pending stale",
    "bad": "failed fail rejected unsupported contradicted",
}
TONES = {word: tone for tone, words in _WORDS_BY_TONE.items() for word in words.split()}
LABELS = {"ready": "Queued"}  # Beside an article's title, "Ready" would say that it is finished.


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<span class="material-symbols-outlined icon" aria-hidden="true">{}</span>', name)


@register.simple_tag
def badge(value: object, label: str = "", tone: str = "") -> SafeString:
    word = str(value or "").lower()
    if not word:
        return SafeString()
    tone = tone or TONES.get(word, "plain")
    return format_html('<span class="badge {}">{}</span>', tone, label or LABELS.get(word) or words(word))


@register.filter
def words(name: object) -> str:
    text = str(name).replace("_", " ")
    return text[:1].upper() + text[1:]


@register.filter
def dollars(amount: float | None) -> str:
    if amount is None:
        return "Unknown"
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


@register.filter
def duration(time: timedelta | float) -> str:
    seconds = time.total_seconds() if isinstance(time, timedelta) else time
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


@register.filter
def measures(metrics: dict[str, object]) -> str:
    """A stage's metrics on one line. Prose among them is cut short."""
    return " · ".join("\xa0".join([*name.split("_"), _measure(value)]) for name, value in metrics.items())


def _measure(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return Truncator(str(round(value, 2) if isinstance(value, float) else value)).chars(30)


@register.filter
def subject_of(event: Event) -> str:
    """A post is recorded by its file. Where that lies on the server is the operator's affair."""
    is_a_file = event.kind in (Event.Kind.PUBLISHED, Event.Kind.WITHDRAWN)
    return PurePath(event.subject).stem if is_a_file else event.subject


@register.simple_tag
def when(moment: datetime | None) -> SafeString:
    if not moment:
        return SafeString()
    exact = date_format(moment, "j M Y, H:i e")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, _ago(moment) or exact)


def _ago(moment: datetime) -> str:
    minutes = int((timezone.now() - moment).total_seconds() / 60)
    if minutes < 0:
        return ""
    if minutes < 60:
        return f"{minutes} min ago" if minutes else "just now"
    return f"{minutes // 60} h ago" if minutes < 24 * 60 else date_format(moment, "j M Y")


@register.inclusion_tag("desk/parts/field.html")
def field(bound: forms.BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("desk/parts/fields.html")
def fields(form: forms.BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("desk/parts/help_link.html")
def help_link(page: str, label: str = "Help") -> dict[str, Any]:
    return {"page": page, "label": label}


@register.inclusion_tag("desk/parts/empty.html")
def empty_state(symbol: str, title: str, text: str = "", url: str = "", label: str = "") -> dict[str, Any]:
    return {"symbol": symbol, "title": title, "text": text, "url": url, "label": label}


@register.inclusion_tag("desk/parts/pager.html", takes_context=True)
def pager(context: template.Context, page: Page[Any]) -> dict[str, Any]:
    return {"page": page, "request": context["request"]}


@register.inclusion_tag("desk/parts/post_button.html")
def post_button(url: str, label: str, style: str = "", symbol: str = "") -> dict[str, Any]:
    return {"url": url, "label": label, "style": style, "symbol": symbol}


@register.inclusion_tag("desk/parts/confirm_button.html", takes_context=True)
def confirm_button(
    context: template.Context, url: str, label: str, text: str = "", style: str = "", reason: bool = True
) -> dict[str, Any]:
    """A button whose dialog explains the action and, for one that takes a `ReasonForm`, asks why."""
    back = context["request"].get_full_path()
    return {"url": url, "label": label, "text": text, "style": style, "reason": reason, "back": back}
