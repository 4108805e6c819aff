"""Gathers what a pass of a stage works from. That is pinned, so that after a crash it asks the same questions."""

import json
from datetime import date
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel

from pipeline.agents.agent import OFFLINE, Agent
from pipeline.agents.briefing import Feedback
from pipeline.agents.journal import Journal
from pipeline.agents.services import Services
from pipeline.agents.web import Web
from pipeline.engine import leases
from pipeline.engine.budgets import check_budgets
from pipeline.flows.flow import Step
from pipeline.models import Artifact, Event, Program, Run, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import QUERIES, TOPIC, Assignment


class Pinned(BaseModel):
    iteration: int
    today: date
    artifacts: list[int]
    previous: int | None
    topic: int | None
    queries: list[str]
    sources: list[int]
    editor_notes: list[str]


def assign(run: Run, stage: Stage, lease: UUID, services: Services) -> Assignment:
    step, project = run.plan.step(stage.step), run.project
    pinned = _pinned(run, stage, step)
    artifacts = Artifact.objects.in_bulk([*pinned.artifacts, pinned.previous or 0, pinned.topic or 0])
    inputs = [artifacts[pk] for pk in pinned.artifacts]
    program = Program.read(run.program)
    journal = Journal(stage, before_spending=lambda: _may_spend(run, lease))
    by_people = project.artifacts.filter(stage=None).values_list("text", flat=True)
    return Assignment(
        flow=run.plan,
        step=step,
        stage=stage,
        project_id=project.pk,
        offline=run.offline,
        today=pinned.today,
        program=program,
        brief=artifacts[pinned.topic].text if pinned.topic else project.brief,
        own_text="\n".join([project.brief, *pinned.editor_notes, *by_people]),
        editor_notes=pinned.editor_notes,
        feedback=[Feedback(**each) for each in stage.feedback_received if each["text"]],
        inputs=inputs,
        previous=artifacts.get(pinned.previous or 0),
        sources=list(project.sources.filter(pk__in=pinned.sources).select_related("snapshot")),
        queries=pinned.queries,
        agent=Agent(services.model, journal, OFFLINE if run.offline else run.tiers[step.model], step.effort),
        web=Web(
            services,
            journal,
            program.sources,
            pinned.today,
            enabled=run.web,
            search_model="" if run.offline else run.tiers["fast"],
            own_posts=settings.SITE.url and settings.SITE.url.rstrip("/") + settings.SITE.url_prefix,
        ),
        show=lambda activity, text: _show(stage.pk, lease, activity, text),
        confirm_lease=lambda: leases.confirm(run.pk, lease),
    )


def _pinned(run: Run, stage: Stage, step: Step) -> Pinned:
    if stage.inputs.get("iteration") == stage.iterations:
        return Pinned.model_validate(stage.inputs)
    artifacts = run.project.artifacts.only("pk", "project")
    previous = artifacts.newest([step.writes]) if stage.iterations or stage.feedback_received else None
    topic = None if run.project.brief else artifacts.newest([TOPIC])
    queries = artifacts.newest([QUERIES])
    pinned = Pinned(
        iteration=stage.iterations,
        today=timezone.localdate(),
        artifacts=[found.pk for wanted in step.reads if (found := artifacts.newest(wanted.names))],
        previous=previous.pk if previous else None,
        topic=topic.pk if topic else None,
        queries=json.loads(queries.text) if queries else [],
        sources=list(run.project.sources.values_list("pk", flat=True)),
        editor_notes=list(run.events.filter(kind=Event.Kind.SENT_BACK).values_list("reason", flat=True)),
    )
    stage.inputs = pinned.model_dump(mode="json")
    stage.save(update_fields=["inputs"])
    return pinned


@in_transaction
def _may_spend(run: Run, lease: UUID) -> None:
    leases.confirm(run.pk, lease)
    check_budgets(run)


@in_transaction
def _show(stage_id: int, lease: UUID, activity: str, text: str) -> None:
    stage = Stage.objects.filter(pk=stage_id, status=Stage.Status.RUNNING, run__lease=lease)
    stage.update(message=activity, live_text=text.replace("\0", ""))
