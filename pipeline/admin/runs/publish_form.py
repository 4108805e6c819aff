"""A post's details and its time."""

import hashlib
import json
import re
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django import forms
from django.utils import timezone

from pipeline.models import Run
from publishing.article import LONGEST

DETAILS = ("title", "description", "author", "tags", "slug", "correction")


class PublishForm(forms.Form):
    title = forms.CharField(label="Headline", required=False, max_length=LONGEST["title"])
    description = forms.CharField(required=False, max_length=LONGEST["description"], widget=forms.Textarea({"rows": 3}))
    author = forms.CharField(label="Byline", required=False, max_length=LONGEST["author"])
    tags = forms.CharField(required=False, max_length=1500, help_text="With commas between them.")
    slug = forms.CharField(required=False, max_length=LONGEST["slug"], help_text="The end of the post's address.")
    correction = forms.CharField(
        label="Note to readers",
        required=False,
        max_length=LONGEST["correction"],
        widget=forms.Textarea({"rows": 2}),
        help_text="If this update corrects something, say what. The note is dated, and stays on the post.",
    )
    time = forms.DateTimeField(
        label="Publish at", required=False, widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    )
    zone = forms.CharField(required=False, widget=forms.HiddenInput)  # The browser's.
    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, run: Run) -> None:
        details = run.project.post_details
        saved = {"tags": ", ".join(details.get("tags", ())), "time": run.publish_at, "seen": state_of(run)}
        super().__init__(data, initial=details | saved)
        self.set_time = run.publish_at
        if not run.publication:
            del self.fields["correction"]
        elif run.publication.released:
            self.fields["slug"].disabled = True
            self.fields["slug"].help_text = "A post keeps its address once it is out."

    def full_clean(self) -> None:
        with timezone.override(_zone(self.data.get("zone", ""))):
            super().full_clean()

    def clean_tags(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, re.split("[,，、]", self.cleaned_data["tags"])))))

    def clean_time(self) -> datetime | None:
        time: datetime | None = self.cleaned_data["time"]
        if self.set_time and time == self.set_time.replace(second=0, microsecond=0):
            return self.set_time
        if time and time < timezone.now():
            raise forms.ValidationError("That time has passed. Choose a later one, or clear it to publish at once.")
        return time

    def details(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in DETAILS if self.cleaned_data.get(name)}


def state_of(run: Run) -> str:
    """Stands for all that the page showed, so that nobody saves over or publishes what they have not seen."""
    text = run.deliverable()
    state = [run.project.post_details, str(run.publish_at), text and text.pk]
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()[:16]


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ValueError, OSError, ZoneInfoNotFoundError:
        return timezone.get_default_timezone()
