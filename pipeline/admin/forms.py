"""Fields that several of the desk's forms share: sources, a file of text, a budget."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from pipeline.errors import BadInput
from pipeline.library.given import GivenSource, read_addresses, read_upload
from pipeline.web.documents import MAX_FILE_BYTES
from pipeline.web.readers.decoding import MAX_TEXT_BYTES, decode_text
from pipeline.web.readers.reading import Refusal

MOST_ADDRESSES = 50  # They are fetched while the person waits.


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile[bytes]]:
        return list(data or ())  # Each is checked as it is read, where the message can name it.


class BudgetField(forms.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1_000_000, label="Budget in dollars", required=False, **options)


class SourcesForm(forms.Form):
    addresses = forms.CharField(
        label="Web pages",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "https://…", "spellcheck": "false"}),
        help_text="One address a line. Each page is read now, and a copy is kept.",
    )
    uploads = ManyFilesField(label="Documents", required=False, help_text="PDF, DOCX, HTML, Markdown or text.")
    public = forms.BooleanField(
        label="Anyone may read these documents already",
        required=False,
        help_text="Otherwise they are private, and a post's evidence record quotes nothing from them.",
    )

    def clean_addresses(self) -> list[str]:
        addresses = list(dict.fromkeys(self.cleaned_data["addresses"].split()))
        if len(addresses) > MOST_ADDRESSES:
            raise forms.ValidationError(f"Give at most {MOST_ADDRESSES} addresses at a time.")
        return addresses

    def add_error(self, field: str | None, error: Any) -> None:
        super().add_error(field, error)
        if self.files and "uploads" not in self.errors:  # No page can fill a file field in again.
            super().add_error("uploads", "Nothing was saved, so choose your files again.")

    def sources(self) -> list[GivenSource]:
        return sources_in(self.cleaned_data)


def sources_in(data: dict[str, Any]) -> list[GivenSource]:
    uploads = [read_upload(file.name, file.read(MAX_FILE_BYTES + 1), public=data["public"]) for file in data["uploads"]]
    return [*uploads, *read_addresses(data["addresses"])]


def text_of(file: UploadedFile[bytes]) -> str:
    try:
        return decode_text(file.read(MAX_TEXT_BYTES + 1), "text/plain")
    except Refusal as refusal:
        raise BadInput(f"{file.name} cannot be read: {refusal}") from None
