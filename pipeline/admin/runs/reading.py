"""A file as it will be published, with its reviews in the margin; and its versions, compared."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.safestring import SafeString

from pipeline.actions.editing import editable_names
from pipeline.admin.base import Request, page
from pipeline.admin.pages import download
from pipeline.admin.runs.diffs import compare
from pipeline.admin.runs.frame import VIEW, chosen_file, number_in, render_run, shown_run
from pipeline.admin.runs.reviews import Note, changes_in, opinions_of
from pipeline.admin.runs.texts import blocks_of, markdown_of, paragraphs_of, with_sources
from pipeline.engine.staleness import stale_files
from pipeline.models import Artifact, Review, Run


@dataclass(frozen=True)
class Row:
    html: SafeString
    number: str  # Empty for the references, which are no paragraph.
    notes: list[Note]
    locked: bool


class ReadingPages:
    @page("<int:pk>/files/", VIEW)
    def file(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        files = list(_without_texts(run.project.artifacts.current()).order_by("pk"))
        if not files:
            return render_run(request, run, "desk/runs/file.html", tab="file")
        file, with_images = chosen_file(request, run), "images" in request.GET
        stale = stale_files(run.project)
        response = render_run(
            request,
            run,
            "desk/runs/file.html",
            tab="file",
            files=[(each, each.name in stale) for each in files],
            stale=stale.get(file.name),
            **_standing(run, file),
            **_annotated(run, file, with_images),
        )
        if with_images:
            response["X-Remote-Images"] = "allow"
        return response

    @page("<int:pk>/files/markdown/", VIEW)
    def markdown(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        file = chosen_file(request, run)
        return download(with_sources(file, run), "text/markdown", f"{PurePosixPath(file.name).stem}.md")

    @page("<int:pk>/versions/", VIEW)
    def versions(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        file, files = chosen_file(request, run), run.project.artifacts
        other, origin = number_in(request.GET.get("against", "")), _origin(run, file)
        previous = files.filter(name=file.name, version=file.version - 1).first()
        is_polish = "origin" in request.GET and origin
        base = files.get(pk=other) if other else origin if is_polish else previous or origin
        stretches = compare(markdown_of(base), markdown_of(file)) if base else []
        return render_run(
            request,
            run,
            "desk/runs/versions.html",
            tab="file",
            versions=list(_without_texts(files.filter(name=file.name)).order_by("-version")),
            base=base,
            origin=origin,
            stretches=stretches,
            is_same=all(stretch.unchanged for stretch in stretches),
            changes=changes_in(file),
            **_standing(run, file),
        )


def _without_texts(files: QuerySet[Artifact]) -> QuerySet[Artifact]:
    shown = ("project", "name", "version", "created_at", "author__username", "stage__step")
    return files.select_related("author", "stage").only(*shown)


def _standing(run: Run, file: Artifact) -> dict[str, Any]:
    newest = run.project.artifacts.filter(name=file.name).order_by("version").values_list("version", flat=True).last()
    editable = file.name in editable_names(run)
    return {"file": file, "newest": newest, "editable": editable, "may_change": editable and file.version == newest}


def _annotated(run: Run, file: Artifact, with_images: bool) -> dict[str, Any]:
    blocks = blocks_of(markdown_of(file), run, remote_images=with_images)
    count = 0 if file.name.endswith(".json") else sum(not block.startswith("<section") for block in blocks)
    opinions, changes = opinions_of(file, run), changes_in(file)
    margins: dict[int, list[Note]] = defaultdict(list)
    for note in [*changes, *(note for opinion in opinions for note in opinion.notes)]:
        margins[note.paragraph if note.paragraph and 1 <= note.paragraph <= count else 0].append(note)
    locked = _locked(run, file)
    earlier = Review.objects.filter(artifact__project=run.project, artifact__name=file.name, artifact__lt=file.pk)
    return {
        "rows": [
            Row(block, str(number) if number <= count else "", margins.get(number, []), number in locked)
            for number, block in enumerate(blocks, 1)
        ],
        "opinions": opinions,
        "changes": changes,
        "general": margins.pop(0, []),
        "has_margin": bool(margins),
        "reviewed": None if opinions else earlier.order_by("pk").values_list("artifact__version", flat=True).last(),
        "has_images": any('class="unloaded-image"' in block for block in blocks),
    }


def _locked(run: Run, file: Artifact) -> set[int]:
    locks = {text for text in run.project.locked_paragraphs.values_list("text", flat=True) if text in file.text}
    texts = paragraphs_of(file.text).texts() if locks else []
    return {number for number, text in enumerate(texts, 1) if text in locks}


def _origin(run: Run, file: Artifact) -> Artifact | None:
    """The other file that this one is a revision of."""
    if not file.stage or run.plan.step(file.stage.step).kind != "revise":
        return None
    return run.project.artifacts.filter(pk__in=file.stage.inputs.get("artifacts", [])[:1]).first()
