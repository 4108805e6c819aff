"""An artifact as it will be published, with its reviews in the margin; and its versions, compared."""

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
from pipeline.admin.runs.frame import VIEW, chosen_artifact, number_in, render_run, shown_run
from pipeline.admin.runs.reviews import Note, changes_in, opinions_of
from pipeline.admin.runs.texts import blocks_of, markdown_of, paragraphs_of, with_sources
from pipeline.engine.staleness import stale_artifacts
from pipeline.models import Artifact, Review, Run


@dataclass(frozen=True)
class Row:
    html: SafeString
    number: str  # Empty for the references, which are no paragraph.
    notes: list[Note]
    locked: bool


class ReadingPages:
    @page("<int:pk>/artifacts/", VIEW)
    def artifact(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        artifacts = list(_without_texts(run.project.artifacts.current()).order_by("pk"))
        if not artifacts:
            return render_run(request, run, "desk/runs/artifact.html", tab="artifact")
        artifact, with_images = chosen_artifact(request, run), "images" in request.GET
        stale = stale_artifacts(run.project)
        response = render_run(
            request,
            run,
            "desk/runs/artifact.html",
            tab="artifact",
            artifacts=[(each, each.name in stale) for each in artifacts],
            stale=stale.get(artifact.name),
            **_standing(run, artifact),
            **_annotated(run, artifact, with_images),
        )
        if with_images:
            response["X-Remote-Images"] = "allow"
        return response

    @page("<int:pk>/artifacts/markdown/", VIEW)
    def markdown(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        artifact = chosen_artifact(request, run)
        return download(with_sources(artifact, run), "text/markdown", f"{PurePosixPath(artifact.name).stem}.md")

    @page("<int:pk>/versions/", VIEW)
    def versions(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        artifact, artifacts = chosen_artifact(request, run), run.project.artifacts
        other, origin = number_in(request.GET.get("against", "")), _origin(run, artifact)
        previous = artifacts.filter(name=artifact.name, version=artifact.version - 1).first()
        is_polish = "origin" in request.GET and origin
        base = artifacts.get(pk=other) if other else origin if is_polish else previous or origin
        stretches = compare(markdown_of(base), markdown_of(artifact)) if base else []
        return render_run(
            request,
            run,
            "desk/runs/versions.html",
            tab="artifact",
            versions=list(_without_texts(artifacts.filter(name=artifact.name)).order_by("-version")),
            base=base,
            origin=origin,
            stretches=stretches,
            is_same=all(stretch.unchanged for stretch in stretches),
            changes=changes_in(artifact),
            **_standing(run, artifact),
        )


def _without_texts(artifacts: QuerySet[Artifact]) -> QuerySet[Artifact]:
    shown = ("project", "name", "version", "created_at", "author__username", "stage__step")
    return artifacts.select_related("author", "stage").only(*shown)


def _standing(run: Run, artifact: Artifact) -> dict[str, Any]:
    newest = (
        run.project.artifacts.filter(name=artifact.name).order_by("version").values_list("version", flat=True).last()
    )
    editable = artifact.name in editable_names(run)
    return {
        "artifact": artifact,
        "newest": newest,
        "editable": editable,
        "may_change": editable and artifact.version == newest,
    }


def _annotated(run: Run, artifact: Artifact, with_images: bool) -> dict[str, Any]:
    blocks = blocks_of(markdown_of(artifact), run, remote_images=with_images)
    count = 0 if artifact.name.endswith(".json") else sum(not block.startswith("<section") for block in blocks)
    opinions, changes = opinions_of(artifact, run), changes_in(artifact)
    margins: dict[int, list[Note]] = defaultdict(list)
    for note in [*changes, *(note for opinion in opinions for note in opinion.notes)]:
        margins[note.paragraph if note.paragraph and 1 <= note.paragraph <= count else 0].append(note)
    locked = _locked(run, artifact)
    earlier = Review.objects.filter(
        artifact__project=run.project, artifact__name=artifact.name, artifact__lt=artifact.pk
    )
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


def _locked(run: Run, artifact: Artifact) -> set[int]:
    locks = {text for text in run.project.locked_paragraphs.values_list("text", flat=True) if text in artifact.text}
    texts = paragraphs_of(artifact.text).texts() if locks else []
    return {number for number, text in enumerate(texts, 1) if text in locks}


def _origin(run: Run, artifact: Artifact) -> Artifact | None:
    """The other artifact that this one is a revision of."""
    if not artifact.stage or run.plan.step(artifact.stage.step).kind != "revise":
        return None
    return run.project.artifacts.filter(pk__in=artifact.stage.inputs.get("artifacts", [])[:1]).first()
