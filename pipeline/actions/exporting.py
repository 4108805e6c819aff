"""A project as plain files. The database stays the truth: nothing reads these back."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

from pipeline.engine.staleness import stale_artifacts
from pipeline.models import Run
from pipeline.steps.readable import readable

STAGE_FIELDS = ("step", "agent", "cycle", "status", "verdict", "iterations", "message", "started_at", "finished_at")


def exported_files(run: Run) -> dict[str, str]:
    project = run.project
    artifacts = list(project.artifacts.current().order_by("pk"))
    structured = [each for each in artifacts if each.name.endswith(".json") and each.name in _by_agents(run)]
    pages = {f"{each.name.removesuffix('.json')}.md": readable(each.name, each.text) for each in structured}
    sources = [
        f"- [{source.cite_id}] {', '.join(filter(None, [source.snapshot.title, source.url]))}\n"
        for source in project.sources.select_related("snapshot").only("project", "number", "url", "snapshot__title")
    ]
    deliverable = run.deliverable()
    status = {
        "run": run.pk,
        "title": project.title,
        "flow": run.flow,
        "preset": project.preset,
        "status": run.status,
        "halt_reason": run.halt_reason or None,
        "offline": run.offline,
        "deliverable": deliverable.name if deliverable else None,
        "stages": list(run.own_stages().values(*STAGE_FIELDS)),
        "versions": {each.name: each.version for each in artifacts},
        "stale": sorted(stale_artifacts(project)),
    }
    return {
        "brief.md": f"{project.brief}\n",
        **({"sources.md": "".join(sources)} if sources else {}),
        **pages,
        **{each.name: each.text for each in artifacts},
        "status.json": json.dumps(status, indent=2, ensure_ascii=False, default=lambda time: time.isoformat()) + "\n",
    }


def exported_zip(run: Run) -> bytes:
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in exported_files(run).items():
            archive.writestr(name, text)
    return content.getvalue()


def _by_agents(run: Run) -> set[str]:
    return {step.writes for step in run.plan.steps if step.output}
