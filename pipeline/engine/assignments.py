"""Hands a stage all that it needs, so that its work can go on without the database."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from uuid import UUID

from django.conf import settings

from pipeline.agents.agent import OFFLINE, Agent
from pipeline.agents.briefing import Feedback
from pipeline.agents.journal import Journal
from pipeline.agents.services import Services
from pipeline.agents.web import Web
from pipeline.engine import leases
from pipeline.engine.budgets import check_budgets
from pipeline.engine.pinning import artifacts_among, pinned_inputs
from pipeline.flows.configuration import Budgets
from pipeline.models import Artifact, Configuration, Program, Run, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, NeedsEditor

FRESH_SECONDS = 0.5


def assign(run: Run, stage: Stage, lease: UUID, services: Services) -> Assignment:
    step, project = run.plan.step(stage.step), run.project
    config = Configuration.current()
    pinned = pinned_inputs(run, stage, step, config.memory)
    wanted = list(filter(None, [*pinned.artifacts, pinned.previous, pinned.topic]))
    artifacts = {each.pk: each for each in artifacts_among(*wanted)} if wanted else {}
    inputs = [artifacts[pk] for pk in pinned.artifacts]
    program = Program.read(run.program)
    journal = Journal(stage, before_spending=_spending_check(run, lease, config.budget))
    by_people = [words for words in _written(pinned.by_people) if words]
    return Assignment(
        flow=run.plan,
        step=step,
        stage=stage,
        project_id=project.pk,
        owner_id=project.owner_id,
        config=config,
        offline=run.offline,
        today=pinned.today,
        program=program,
        brief=artifacts[pinned.topic].text if pinned.topic else project.brief,
        own_text="\n\n".join([project.brief, *pinned.editor_notes, *by_people]),
        editor_notes=pinned.editor_notes,
        feedback=[Feedback(**each) for each in stage.feedback_received if each["text"]],
        inputs=inputs,
        previous=artifacts.get(pinned.previous or 0),
        sources=list(project.sources.filter(pk__in=pinned.sources).select_related("snapshot"))
        if pinned.sources
        else [],
        queries=pinned.queries,
        files=pinned.files,
        locked=pinned.locked,
        memory=pinned.memory,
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


def _written(artifacts: list[int]) -> Iterable[str]:
    return (
        Artifact.objects.filter(pk__in=artifacts).order_by("pk").values_list("written", flat=True) if artifacts else ()
    )


def _spending_check(run: Run, lease: UUID, budgets: Budgets) -> Callable[[], None]:
    """The first call of a pass, if it follows at once, is cleared here and need not queue for the database."""
    cleared_until = []
    with suppress(NeedsEditor):
        check_budgets(run, budgets)
        cleared_until.append(time.monotonic() + FRESH_SECONDS)

    def check() -> None:
        with suppress(IndexError):
            if time.monotonic() < cleared_until.pop():
                return
        _may_spend(run, lease, budgets)

    return check


@in_transaction
def _may_spend(run: Run, lease: UUID, budgets: Budgets) -> None:
    leases.confirm(run.pk, lease)
    check_budgets(run, budgets)


@in_transaction
def _show(stage_id: int, lease: UUID, activity: str, text: str) -> None:
    stage = Stage.objects.filter(pk=stage_id, status=Stage.Status.RUNNING, run__lease=lease)
    stage.update(message=activity, live_text=text.replace("\0", ""))
