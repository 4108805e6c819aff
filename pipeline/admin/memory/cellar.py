"""The Cellar at the desk, and memory's import and export."""

from collections.abc import Iterable

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from memory.bundles import MAX_BYTES, zipped
from memory.models import WAITING, Entry, Status
from memory.provenance import project_of
from pipeline.actions import memory as actions
from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, posted, render
from pipeline.admin.memory.forms import EntryForm, ImportForm, ScopedForm
from pipeline.admin.pages import download
from pipeline.models import Configuration, Run

VIEW, CHANGE = "memory.view_entry", "memory.change_entry"
TABS = {
    "active": Q(status=Status.ACTIVE),
    "waiting": Q(status__in=WAITING),
    "forgotten": Q(status=Status.FORGOTTEN),
}


@admin.register(Entry)
class EntryAdmin(DeskAdmin):
    @page("", VIEW, post=CHANGE)
    def changelist(self, request: Request) -> HttpResponse:
        form = EntryForm(*posted(request), user=request.user)
        if form.is_valid():
            with errors_on(form):
                actions.add_entry(**form.cleaned_data, by=request.user)
                return done(request, "Added to the Cellar.", "admin:memory_entry_changelist")
        entries = actions.visible_entries(request.user)
        tab = request.GET["show"] if request.GET.get("show") in TABS else "active"
        found = entries.filter(TABS[tab], *(Q(text__icontains=word) for word in search_words(request)))
        if request.GET.get("kind") in Entry.Kind.values:
            found = found.filter(kind=request.GET["kind"])
        shown = paginate(request, found.order_by("-pinned", "-pk"))
        return render(
            request,
            "desk/memory/cellar.html",
            title="Cellar",
            help="memory",
            form=form,
            tab=tab,
            kinds=Entry.Kind.choices,
            counts=entries.aggregate(**{name: Count("pk", filter=which) for name, which in TABS.items()}),
            page=shown,
            rows=_with_runs(shown),
            enabled=Configuration.current().memory.enabled,
        )

    @page("<int:pk>/", VIEW, post=CHANGE)
    def change(self, request: Request, pk: int) -> HttpResponse:
        entry = _entry(request, pk)
        initial = {"text": entry.text, "kind": entry.kind, "owner": entry.owner_id}
        form = EntryForm(*posted(request), user=request.user, initial=initial)
        if form.is_valid():
            with errors_on(form), transaction.atomic():
                actions.edit_entry(pk, text=form.cleaned_data["text"], kind=form.cleaned_data["kind"], by=request.user)
                if "owner" in form.changed_data:
                    actions.move_entry(pk, owner=form.cleaned_data["owner"], by=request.user)
                return done(request, "Saved.")
        rows = _with_runs([entry])
        return render(request, "desk/memory/entry.html", title="Edit an entry", help="memory", form=form, rows=rows)

    @action("<int:pk>/pin/", CHANGE)
    def pin(self, request: Request, pk: int) -> HttpResponse:
        actions.pin_entry(_entry(request, pk).pk, by=request.user)
        return done(request, "Pinned. It comes first, whatever the subject.")

    @action("<int:pk>/unpin/", CHANGE)
    def unpin(self, request: Request, pk: int) -> HttpResponse:
        actions.pin_entry(_entry(request, pk).pk, pinned=False, by=request.user)
        return done(request, "Unpinned.")

    @action("<int:pk>/approve/", CHANGE)
    def approve(self, request: Request, pk: int) -> HttpResponse:
        actions.approve_entry(_entry(request, pk).pk, by=request.user)
        return done(request, "It is now in force.")

    @action("<int:pk>/forget/", CHANGE)
    def forget(self, request: Request, pk: int) -> HttpResponse:
        actions.forget_entry(_entry(request, pk).pk, by=request.user)
        return done(request, "Forgotten. It will not be learnt again.")

    @page("files/", VIEW, post=CHANGE)
    def files(self, request: Request) -> HttpResponse:
        form = ImportForm(*posted(request), user=request.user)
        if form.is_valid():
            with errors_on(form, "uploads"):
                uploads = ((file.name, file.read(MAX_BYTES + 1)) for file in form.cleaned_data.pop("uploads"))
                tally = actions.import_memory(uploads, **form.cleaned_data, by=request.user)
                return done(request, f"Imported: {tally}.")
        scope = ScopedForm(user=request.user, auto_id="export_%s")
        return render(
            request, "desk/memory/files.html", title="Import and export", help="memory", form=form, scope=scope
        )

    @page("export/", VIEW)
    def export(self, request: Request) -> HttpResponse:
        if not (scope := ScopedForm(request.GET, user=request.user)).is_valid():
            raise PermissionDenied
        archive = zipped(actions.export_memory(**scope.cleaned_data, by=request.user))
        return download(archive, "application/zip", "memory.zip")


def search_words(request: Request) -> list[str]:
    return request.GET.get("q", "").replace("\0", "").split()[:10]


def _entry(request: Request, pk: int) -> Entry:
    return get_object_or_404(actions.visible_entries(request.user), pk=pk)


def _with_runs(entries: Iterable[Entry]) -> list[tuple[Entry, int | None, int | None]]:
    """Each entry with the project that it was learnt from, and that project's latest run."""
    projects = {entry: project_of(entry.origin) for entry in entries}
    runs = Run.objects.filter(project__in=[project or 0 for project in projects.values()] or [0]).order_by()
    latest = dict(runs.values_list("project").annotate(Max("pk")))
    return [(entry, project, latest.get(project)) for entry, project in projects.items()]
