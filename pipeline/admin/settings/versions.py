"""What the program and the configuration share: a text to edit or upload, and its history."""

import re
from collections.abc import Callable
from difflib import unified_diff
from itertools import pairwise
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.utils.text import Truncator

from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, render
from pipeline.admin.pages import download
from pipeline.admin.settings.forms import TextForm
from pipeline.errors import InvalidTransition
from pipeline.models import Configuration, Program
from pipeline.text_files import MAX_BYTES, decoded

VIEW, CHANGE = "pipeline.view_{model}", "pipeline.add_{model}"
CHANGED_MEANWHILE = "Someone saved another version while you were editing. See History, or save again to replace it."


class VersionedTextAdmin(DeskAdmin):
    model: type[Program] | type[Configuration]
    file_name: str
    save: Callable[..., object]
    title: str
    help: str
    example: str

    def url(self, name: str) -> str:
        return f"admin:pipeline_{self.opts.model_name}_{name}"

    def newest(self) -> int | None:
        return self.model.objects.values_list("pk", flat=True).last()

    def render(self, request: Request, template: str, **context: Any) -> HttpResponse:
        urls = {name: self.url(name) for name in ("history", "version", "restore", "download")}
        frame = f"desk/settings/{self.opts.model_name}_frame.html"
        context |= {"frame": frame, "example": self.example, "urls": urls, "tab": template}
        return render(request, f"desk/settings/{template}.html", title=self.title, help=self.help, **context)

    @page("edit/", CHANGE, post=CHANGE)
    def edit(self, request: Request) -> HttpResponse:
        newest = self.newest()
        if request.method != "POST":
            return self._editor(request, TextForm(initial={"text": self.model.current_text(), "version": newest}))
        typed = request.POST.copy()
        form = TextForm(typed, request.FILES)
        if form.is_valid():
            with errors_on(form), transaction.atomic():
                typed["text"] = text = self._given(form)
                typed["version"] = str(newest or "")  # Having been told of a conflict, they may overrule it.
                if form.cleaned_data["version"] != newest:
                    raise InvalidTransition(CHANGED_MEANWHILE)
                self.save(text, self.file_name, by=request.user)
                return done(request, "Saved. It applies to runs that start from now on.", self.url("changelist"))
        return self._editor(request, form)

    def _given(self, form: TextForm) -> str:
        file = form.cleaned_data["upload"]
        content = file.read(MAX_BYTES + 1) if file else form.cleaned_data["text"].encode()
        return decoded(content, file.name if file else self.file_name)

    def _editor(self, request: Request, form: TextForm) -> HttpResponse:
        form["text"].label = self.file_name
        if self.model is Configuration:  # A wrapped line would pass for one that is not indented.
            form.fields["text"].widget.attrs["wrap"] = "off"
        place = re.match(rf"{self.file_name}:(\d+):", next(map(str, form.non_field_errors()), ""))
        return self.render(request, "edit", form=form, line=place and place[1])

    @page("history/", VIEW)
    def history(self, request: Request) -> HttpResponse:
        versions = self.model.objects.select_related("author").defer("data").order_by("-pk")
        shown = paginate(request, versions)
        before = versions.filter(pk__lt=shown[-1].pk).first() if shown else None
        texts = [each.text for each in shown] + [before.text if before else ""]
        rows = [
            (each, _lines_only_in(new, old), _lines_only_in(old, new))
            for each, (new, old) in zip(shown, pairwise(texts), strict=True)
        ]
        return self.render(request, "history", page=shown, rows=rows, newest=self.newest())

    @page("history/<int:pk>/", VIEW)
    def version(self, request: Request, pk: int) -> HttpResponse:
        shown, before = self.model.objects.get(pk=pk), self.model.objects.filter(pk__lt=pk).last()
        lines = list(unified_diff((before.text if before else "").splitlines(), shown.text.splitlines()))[3:]
        changes = [(line[0], line[1:]) for line in lines]
        return self.render(request, "version", version=shown, changes=changes, newest=self.newest())

    @action("history/<int:pk>/restore/", CHANGE)
    def restore(self, request: Request, pk: int) -> HttpResponse:
        self.save(self.model.objects.get(pk=pk).text, self.file_name, by=request.user)
        return done(request, f"Version {pk} is in force again, as a new version.", self.url("history"))

    @page("download/", VIEW)
    def download(self, request: Request) -> HttpResponse:
        return download(self.model.current_text(), "text/plain", self.file_name)


def _lines_only_in(text: str, other: str) -> str:
    """Enough of them to know a version by."""
    known = set(map(str.strip, other.splitlines()))
    lines = (line.lstrip("-# ") for line in map(str.strip, text.splitlines()) if line not in known)
    return Truncator(" · ".join(filter(None, lines))[:200].replace(": · ", ": ")).chars(100)
