from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import attach, wake_a_worker
from pipeline.engine import moves
from pipeline.errors import BadInput
from pipeline.flows.configuration import configured
from pipeline.flows.flow import Flow
from pipeline.library.given import GivenSource
from pipeline.models import Configuration, Event, Program, Project, Run, Topic

MAX_BRIEF = 20_000


@dataclass(frozen=True)
class Commission:
    """All that a person can say about a new project."""

    flow: Flow
    brief: str = ""
    preset: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    sources: Sequence[GivenSource] = ()
    offline: bool = False
    web: bool = True
    budget_usd: float | None = None


@transaction.atomic
def start_run(commission: Commission, *, by: User) -> Run:
    """Make a project and its run. With no brief, the backlog's next topic is taken, if there is one."""
    require_permission(by, "pipeline.add_run")
    config, program = Configuration.current(), Program.objects.last()
    thresholds = Program.read(program).thresholds
    plan = configured(commission.flow, config, thresholds, commission.preset, commission.parameters)
    offline = commission.offline or not settings.MODELS.configured

    run = Run.objects.create(
        project=_new_project(commission, by, takes_from_backlog=not offline),
        flow=plan.name,
        frozen_flow=plan.model_dump_json(),
        program=program,
        tiers={} if offline else settings.MODELS.models(),
        offline=offline,
        web=commission.web,
        budget_usd=config.budget.run if commission.budget_usd is None else checked_budget(commission.budget_usd),
        budget_tokens=config.budget.run_tokens,
        pause_mode=plan.pause_mode,
    )
    run.events.create(kind=Event.Kind.STARTED, actor=by, subject=plan.name)
    attach(run, commission.sources, by=by)
    for step in plan.starts:
        moves.queue(run, step)
    wake_a_worker()
    return run


def checked_budget(dollars: float) -> float:
    if not 0 <= dollars <= 1_000_000:
        raise BadInput(f"{dollars:g} is not a budget. Give an amount in dollars, such as 2.50.")
    return dollars


def _new_project(commission: Commission, owner: User, *, takes_from_backlog: bool) -> Project:
    brief = commission.brief.replace("\0", "").strip()
    if len(brief) > MAX_BRIEF:
        raise BadInput(f"The brief is over {MAX_BRIEF:,} characters. Give the long part as a source.")
    if not brief and commission.flow.needs_brief:
        raise BadInput(f"The {commission.flow.name} flow needs a topic. Give one.")
    topic = None if brief else Topic.objects.select_for_update(skip_locked=True).filter(project=None).first()
    brief = topic.brief if topic else brief
    project = Project.objects.create(
        title=Project.title_for(brief),
        brief=brief,
        owner=owner,
        flow=commission.flow.name,
        preset=commission.preset,
        parameters=commission.parameters,
    )
    if topic and takes_from_backlog:  # An offline preview leaves the topic to be written.
        topic.project = project
        topic.save(update_fields=["project"])
    return project
