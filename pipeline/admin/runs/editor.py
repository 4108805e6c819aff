"""Changing an artifact: the editor with its preview, restoring a version, and locking a paragraph."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect

from memory.words import count_words
from pipeline.actions import editing
from pipeline.actions.controls import pause_run
from pipeline.actions.runs import newest_version
from pipeline.actions.starting import MAX_DRAFT
from pipeline.admin.base import Request, action, errors_on, page, posted, render
from pipeline.admin.runs.diffs import compare
from pipeline.admin.runs.frame import EDIT, artifact_url, chosen_artifact, number_in, render_run, shown_run
from pipeline.admin.runs.reviews import opinions_of
from pipeline.admin.runs.texts import blocks_of, markdown_of, paragraphs_of, sources_of
from pipeline.errors import BadInput
from pipeline.models import Artifact, Run
from pipeline.steps.readable import readable


class TextForm(forms.Form):
    text = forms.CharField(strip=False, widget=forms.Textarea({"rows": 24}))
    replaces = forms.IntegerField(widget=forms.HiddenInput)


class EditorPages:
    @page("<int:pk>/edit/", EDIT, post=EDIT)
    def edit(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        artifact = newest_version(run, chosen_artifact(request, run).name)
        form = TextForm(*posted(request), initial={"text": artifact.text, "replaces": artifact.version})
        if form.is_valid():
            with errors_on(form):
                if "pause" not in request.POST:
                    return _save(request, run, artifact.name, **form.cleaned_data)
                pause_run(pk, by=request.user)
            run = shown_run(pk)
        return render_run(
            request, run, "desk/runs/editor.html", tab="artifact", **_at_the_editor(request, run, artifact, form)
        )

    @action("<int:pk>/proof/", EDIT)
    def proof(self, request: Request, pk: int) -> HttpResponse:
        text = request.POST.get("text", "")[:MAX_DRAFT].replace("\r\n", "\n")
        markdown = readable(request.GET.get("artifact", ""), text)
        blocks = blocks_of(markdown, shown_run(pk))
        return render(request, "desk/runs/proof.html", blocks=blocks, words=count_words(markdown))

    @action("<int:pk>/restore/", EDIT)
    def restore(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        old = chosen_artifact(request, run)
        new = editing.restore_version(pk, old.name, old.version, replaces=_given(request, "replaces"), by=request.user)
        messages.success(request, f"Version {new.version} now has the text of version {old.version}.")
        return HttpResponseRedirect(artifact_url("artifact", run, old.name))

    @action("<int:pk>/lock/", EDIT)
    def lock(self, request: Request, pk: int) -> HttpResponse:
        run, locked = shown_run(pk), "lock" in request.POST
        artifact, number = chosen_artifact(request, run), _given(request, "lock" if locked else "unlock")
        editing.lock_paragraph(pk, artifact.name, number, version=artifact.version, by=request.user, locked=locked)
        return HttpResponseRedirect(f"{artifact_url('artifact', run, artifact.name)}#p{number}")


def _given(request: Request, name: str) -> int:
    if (number := number_in(request.POST.get(name, ""))) is None:
        raise BadInput("The form came incomplete. Load the page again, and retry.")
    return number


def _save(request: Request, run: Run, name: str, text: str, replaces: int) -> HttpResponse:
    saved = editing.edit_artifact(run.pk, name, text, replaces=replaces, by=request.user)
    messages.success(
        request, "Nothing had changed." if saved.version == replaces else f"Saved as version {saved.version}."
    )
    return HttpResponseRedirect(artifact_url("artifact", run, name, saved=1))


def _at_the_editor(request: Request, run: Run, artifact: Artifact, form: TextForm) -> dict[str, Any]:
    text = (form["text"].value() or "").replace("\r\n", "\n")
    artifact = newest_version(run, artifact.name)
    is_conflict = form.is_bound and form.cleaned_data.get("replaces", artifact.version) != artifact.version
    wanted = number_in(request.GET.get("paragraph", ""))
    theirs = markdown_of(artifact)
    return {
        "form": form,
        "artifact": artifact,
        "text": text,
        "editable": artifact.name in editing.editable_names(run),
        "stretches": compare(theirs, readable(artifact.name, text[:MAX_DRAFT])) if is_conflict else None,
        "theirs": theirs,
        "schema": editing.schema_of(run, artifact.name) if artifact.name.endswith(".json") else None,
        "notes": [note for opinion in opinions_of(artifact, run) for note in opinion.notes],
        "sources": sources_of(run).values_list("number", "snapshot__title"),
        "start_at": "".join(paragraphs_of(artifact.text).texts()[wanted - 1 : wanted]) if wanted else "",
        "status": 409 if is_conflict else 200,
    }
