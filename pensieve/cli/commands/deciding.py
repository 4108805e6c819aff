"""An editor's answers, publication, and an admin's overrides."""

from datetime import datetime
from typing import Annotated

from typer import Option
lazy from django.contrib.auth.models import User
lazy from django.utils import timezone

from pensieve.cli.commands.app import AsJson, PublicSources, Reason, RunId, Sources, app
from pensieve.cli.opening import workspace
lazy from pensieve.cli import foreground, given, reports
lazy from pipeline.actions import overrides, publishing
lazy from pipeline.actions.answers import approve_run, send_back_run
lazy from pipeline.actions.overrides import reject_run
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.runs import find_run
lazy from pipeline.models import Run

Seen = Annotated[
    int | None,
    Option("--stage", metavar="ID", min=1, help="The stage at which you saw the run. If it has moved on, do nothing."),
]


@app.command()
def approve(run_id: RunId, reason: Reason, stage_id: Seen = None, as_json: AsJson = False) -> None:
    """Pass the gate at which a run waits, and go on."""
    with workspace():
        foreground.drive(lambda by: approve_run(run_id, by=by, reason=reason, stage_id=stage_id), as_json=as_json)


@app.command()
def send_back(
    run_id: RunId,
    note: Annotated[str, Option(metavar="TEXT", help="What should change.")],
    sources: Sources = None,
    public_sources: PublicSources = None,
    research: Annotated[bool, Option("--research", help="Begin with another round of research.")] = False,
    stage_id: Seen = None,
    as_json: AsJson = False,
) -> None:
    """Give a waiting run one more cycle, with a note."""
    with workspace():
        added = given.sources(sources, public_sources)
        foreground.drive(
            lambda by: send_back_run(run_id, by=by, note=note, sources=added, research=research, stage_id=stage_id),
            as_json=as_json,
        )


@app.command()
def reject(run_id: RunId, reason: Reason, stage_id: Seen = None, as_json: AsJson = False) -> None:
    """End a run for good."""
    with workspace():
        reports.show_run(reject_run(run_id, by=operator(), reason=reason, stage_id=stage_id), as_json=as_json)


@app.command()
def publish_run(
    run_id: RunId,
    title: Annotated[str | None, Option(metavar="TEXT", help="Another headline.")] = None,
    description: Annotated[str | None, Option(metavar="TEXT")] = None,
    author: Annotated[str | None, Option(metavar="NAME", help="The byline.")] = None,
    tags: Annotated[list[str] | None, Option("--tag", metavar="TAG", help="Repeatable.")] = None,
    slug: Annotated[str | None, Option(metavar="TEXT")] = None,
    correction: Annotated[str | None, Option(metavar="TEXT", help="A note to readers, for an update.")] = None,
    at: Annotated[
        datetime | None,
        Option(
            formats=["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z"], metavar="TIME", help="Not before then."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Audit a completed run's result and publish it, or update its post."""
    with workspace():
        typed = {"title": title, "description": description, "author": author, "tags": tags, "slug": slug}
        details = {name: value for name, value in (typed | {"correction": correction}).items() if value is not None}

        def publish(by: User) -> Run:
            if details:
                publishing.describe_post(run_id, find_run(run_id).project.post_details | details, by=by)
            if at:
                publishing.set_publication_time(run_id, at if at.tzinfo else timezone.make_aware(at), by=by)
            return publishing.publish_run(run_id, by=by)

        foreground.drive(publish, as_json=as_json)


@app.command()
def force_publish(
    run_id: RunId,
    reason: Reason,
    version: Annotated[int | None, Option(metavar="N", min=1, help="An earlier version of the draft.")] = None,
    stage_id: Seen = None,
    as_json: AsJson = False,
) -> None:
    """Publish a run's draft over the heads of its gates."""
    with workspace():
        chosen = given.draft_version(run_id, version) if version else None
        foreground.drive(
            lambda by: overrides.force_publish(run_id, by=by, reason=reason, artifact_id=chosen, stage_id=stage_id),
            as_json=as_json,
        )


@app.command()
def skip_review(run_id: RunId, reason: Reason, stage_id: Seen = None, as_json: AsJson = False) -> None:
    """Leave out a run's peer review, and go on."""
    with workspace():
        foreground.drive(
            lambda by: overrides.skip_review(run_id, by=by, reason=reason, stage_id=stage_id), as_json=as_json
        )
