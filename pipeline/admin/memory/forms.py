from typing import Any

from django import forms
from django.contrib.auth.models import User

from memory.models import MAX_ENTRY, MAX_TITLE, Entry, Note
from pipeline.admin.forms import ManyFilesInput


class ScopedForm(forms.Form):
    """Its `owner` is None for the shared memory. Only an admin is offered other people's."""

    owner = forms.ModelChoiceField(User.objects.none(), required=False, label="Whose", empty_label="Shared")

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        owner: Any = self.fields.pop("owner")
        people = User.objects.order_by("username")
        owner.queryset = people.filter(is_staff=True) if user.is_superuser else people.filter(pk=user.pk)
        owner.queryset |= people.filter(pk=self.initial.get("owner") or 0)
        owner.label_from_instance = lambda person: "Only mine" if person == user else f"Only for {person}"
        self.fields["owner"] = owner


class EntryForm(ScopedForm):
    text = forms.CharField(label="One sentence", widget=forms.Textarea({"rows": 3, "maxlength": MAX_ENTRY}))
    kind = forms.ChoiceField(choices=Entry.Kind.choices, initial=Entry.Kind.PREFERENCE)


class NoteForm(ScopedForm):
    title = forms.CharField(max_length=MAX_TITLE)
    text = forms.CharField(required=False, widget=forms.Textarea({"rows": 18, "class": "code"}))
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, kind: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if kind not in Note.TITLED:
            del self.fields["title"]


class FilesField(forms.FileField):
    widget = ManyFilesInput({"accept": ".md,.markdown,.txt,.zip"})

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file) for file in data or [None]]


class ImportForm(ScopedForm):
    uploads = FilesField(
        label="Files", allow_empty_file=True, help_text="Markdown files, or a ZIP archive such as an export."
    )
    others = forms.ChoiceField(
        label="A file whose name does not say what it is",
        choices=[(Note.Kind.TOPIC, "is a topic note"), (Note.Kind.SAMPLE, "is a writing sample")],
    )
