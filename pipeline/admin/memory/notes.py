"""Identity and topic notes at the desk, with their history."""

from difflib import unified_diff
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from memory.identity import rules_for
from memory.models import WAITING, Note
from memory.rules import STOCK_PHRASES
from pipeline.actions import memory as actions
from pipeline.admin.base import DeskAdmin, Request, action, done, errors_on, page, paginate, posted, render
from pipeline.admin.memory.cellar import search_words
from pipeline.admin.memory.forms import NoteForm

VIEW, CHANGE = "memory.view_note", "memory.change_note"
PURPOSES = {
    "voice": "How you sound, and to whom you are speaking.",
    "style_guide": 'Spelling, numbers, structure. Code enforces lines such as: Use "to", not "in order to".',
    "biography": "Who the author is, and what they can speak of at first hand.",
    "banned_phrases": "One a line. The shared list starts as a stock of machine phrases; a personal one adds to it.",
    "sample": "An article in the author's own words. Writers are shown the three newest.",
    "topic": "What the desk knows of a subject. Research finds it by search, and never cites it.",
}


@admin.register(Note)
class NoteAdmin(DeskAdmin):
    @page("", VIEW)
    def changelist(self, request: Request) -> HttpResponse:
        notes = _previews(request)
        single = list(notes.exclude(kind__in=Note.TITLED).order_by("pk"))
        kinds = [
            (kind, PURPOSES[kind], [note for note in single if note.kind == kind])
            for kind in Note.Kind
            if kind not in Note.TITLED
        ]
        samples = paginate(request, notes.filter(kind=Note.Kind.SAMPLE).order_by("-pk"))
        rules = rules_for(request.user.pk)
        context = {"kinds": kinds, "page": samples, "rules": rules, "purposes": PURPOSES}
        return _tab(request, "identity", **context)

    @page("topics/", VIEW)
    def topics(self, request: Request) -> HttpResponse:
        matches = (Q(title__icontains=word) | Q(text__icontains=word) for word in search_words(request))
        found = _previews(request).filter(*matches, kind=Note.Kind.TOPIC)
        return _tab(request, "topics", page=paginate(request, found.order_by("-status", "-updated_at")))

    @page("add/", CHANGE, post=CHANGE)
    def add(self, request: Request) -> HttpResponse:
        if (kind := request.GET.get("kind", "topic")) not in PURPOSES:
            raise Http404
        is_shared = kind not in Note.TITLED and Note.objects.filter(kind=kind, owner=None).exists()
        stock = STOCK_PHRASES if kind == Note.Kind.BANNED_PHRASES and not is_shared else ""
        initial = {"text": stock, "owner": request.user.pk if is_shared else None}
        form = NoteForm(*posted(request), kind=kind, user=request.user, initial=initial)
        if form.is_valid():
            with errors_on(form):
                del form.cleaned_data["version"]
                note = actions.add_note(kind, **form.cleaned_data, by=request.user)
                return done(request, "Saved.", "admin:memory_note_change", note.pk)
        return _editor(request, kind, form, title=Note.Kind(kind).label)

    @page("<int:pk>/", VIEW, post=CHANGE)
    def change(self, request: Request, pk: int) -> HttpResponse:
        note = _note(request, pk)
        initial = {"title": note.title, "text": note.text, "version": note.version, "owner": note.owner_id}
        form = NoteForm(*posted(request), kind=note.kind, user=request.user, initial=initial)
        if form.is_valid():
            with errors_on(form), transaction.atomic():
                owner = form.cleaned_data.pop("owner")
                actions.edit_note(pk, **form.cleaned_data, by=request.user)
                if "owner" in form.changed_data:
                    actions.move_note(pk, owner=owner, by=request.user)
                return done(request, "Saved.", "admin:memory_note_change", pk)
        if is_overtaken := form.is_bound and form.cleaned_data.get("version") not in (None, note.version):
            form.data = request.POST.dict() | {"version": note.version}  # Having seen both, they may save again.
        versions = paginate(request, note.versions.select_related("author").defer("text"), 15)
        return _editor(request, note.kind, form, title=note.title, note=note, page=versions, is_overtaken=is_overtaken)

    @page("<int:pk>/versions/<int:number>/", VIEW)
    def version(self, request: Request, pk: int, number: int) -> HttpResponse:
        note = _note(request, pk)
        shown, before = note.versions.get(number=number), note.versions.filter(number__lt=number).first()
        lines = list(unified_diff(before.text.splitlines(), shown.text.splitlines(), n=0))[2:] if before else []
        changes = [(line[0] == "+", line[1:]) for line in lines if line[0] != "@" and line[1:].strip()]
        title = f"Version {number}"
        return render(request, "desk/memory/version.html", title=title, note=note, version=shown, changes=changes)

    @action("<int:pk>/versions/<int:number>/restore/", CHANGE)
    def restore(self, request: Request, pk: int, number: int) -> HttpResponse:
        actions.restore_note(_note(request, pk).pk, number, by=request.user)
        return done(request, f"Version {number} is restored.", "admin:memory_note_change", pk)

    @action("<int:pk>/approve/", CHANGE)
    def approve(self, request: Request, pk: int) -> HttpResponse:
        note = actions.approve_note(_note(request, pk).pk, by=request.user)
        return done(request, "Approved.", "admin:memory_note_change", note.pk)

    @action("<int:pk>/forget/", CHANGE)
    def forget(self, request: Request, pk: int) -> HttpResponse:
        note = _note(request, pk)
        actions.forget_note(pk, by=request.user)
        back = "topics" if note.kind == Note.Kind.TOPIC else "changelist"
        return done(request, f"{note.title} is forgotten.", f"admin:memory_note_{back}")


def _note(request: Request, pk: int) -> Note:
    return get_object_or_404(actions.visible_notes(request.user), pk=pk)


def _previews(request: Request) -> QuerySet[Note]:
    return actions.visible_notes(request.user).defer("text").annotate(opening=Left("text", 400))


def _tab(request: Request, tab: str, **context: Any) -> HttpResponse:
    flagged = actions.visible_notes(request.user).filter(status__in=WAITING).count()
    template = f"desk/memory/{tab}.html"
    return render(request, template, title="Voice and notes", help="memory", tab=tab, flagged=flagged, **context)


def _editor(request: Request, kind: str, form: NoteForm, **context: Any) -> HttpResponse:
    return render(
        request, "desk/memory/note.html", help="memory", kind=kind, purpose=PURPOSES[kind], form=form, **context
    )
