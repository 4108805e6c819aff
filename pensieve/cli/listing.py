"""The list of runs. It loads no action, and so starts sooner than any report on one run."""

from pensieve.cli.terminal import output, output_json, say
from pensieve.shapes import with_details
from pipeline.models import Run


def list_runs(limit: int | None, *, as_json: bool) -> None:
    if as_json:
        output_json([shape.model_dump() for shape in with_details(Run.objects.all()[:limit])])
        return
    runs = Run.objects.select_related("project").defer("frozen_flow")[:limit]
    for run in runs:
        status = f"{run.status}{' (offline)' if run.offline else ''}"
        output(f"{run.pk:>5}  {run.created_at:%Y-%m-%d %H:%M}  {run.flow:<16}  {status:<22}  {run.project}")
    if not runs:
        say('There are no runs yet. Start one: pensieve write "A TOPIC"')
