from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission
from pipeline.actions.recipes import find_recipe
from pipeline.actions.runs import attach, wake_a_worker
from pipeline.actions.typed import storable, typed
from pipeline.engine import moves
from pipeline.errors import BadInput
from pipeline.flows.configuration import configured
from pipeline.flows.endings import STARTING_RECIPE, with_epilogue
from pipeline.flows.flow import Flow, PauseMode
from pipeline.library.given import GivenSource, kept
from pipeline.models import Artifact, Configuration, Event, Program, Project, Run, Topic
from publishing.headers import split_header
from publishing.markdown import split_title

MAX_DRAFT = 1_000_000


@dataclass(frozen=True)
class Commission:
    """All that a person can say about a new project."""

    flow: Flow
    brief: str = ""
    preset: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    sources: Sequence[GivenSource] = ()
    draft: str = ""  # The author's own.
    recipe: str = ""  # Its name, or the id of the run that left it.
    pause_mode: PauseMode | None = None
    offline: bool = False
    web: bool = True
    budget_usd: float | None = None
    owner: User | None = None  # Whose memory and byline it has, if not those of whoever starts it.


@transaction.atomic
def start_run(commission: Commission, *, by: User) -> Run:
    """Make a project and its run. With no brief, the backlog's next topic is taken, if there is one."""
    require_permission(by, "pipeline.add_run")
    has_a_subject = commission.brief.strip() or commission.draft.strip() or commission.flow.needs_brief
    backlog = Topic.objects.select_for_update(skip_locked=True).filter(project=None)
    topic = None if has_a_subject else backlog.first()
    run = open_run(commission, topic, by=by)
    if topic and run.offline:  # A preview leaves the topic to be written.
        Topic.objects.filter(pk=topic.pk).update(project=None)
    return run


def open_run(commission: Commission, topic: Topic | None, *, by: User) -> Run:
    """For an action that has checked its own permission."""
    config, program = Configuration.current(), Program.objects.last()
    recipe = find_recipe(commission.recipe, commission.flow) if commission.recipe else None
    parameters = (recipe.parameters if recipe else {}) | commission.parameters
    plan = configured(commission.flow, config, Program.read(program).thresholds, commission.preset, parameters)
    plan = with_epilogue(plan) if plan.listed and config.memory.enabled else plan
    offline = commission.offline or not settings.MODELS.configured
    budgets = (commission.budget_usd, plan.budget_usd, config.budget.run)

    project = _new_project(commission, plan, parameters, topic, commission.owner or by)
    if recipe:
        Artifact.objects.add_version(project.pk, STARTING_RECIPE, recipe.text, author=by)
    run = Run.objects.create(
        project=project,
        flow=plan.name,
        frozen_flow=plan.model_dump_json(),
        program=program,
        tiers={} if offline else settings.MODELS.models(),
        offline=offline,
        web=commission.web,
        own_draft=bool(commission.draft.strip()),
        budget_usd=checked_budget(next(dollars for dollars in budgets if dollars is not None)),
        budget_tokens=config.budget.run_tokens,
        pause_mode=commission.pause_mode or plan.pause_mode,
    )
    run.events.create(kind=Event.Kind.STARTED, actor=by, subject=plan.name)
    attach(run, [*(topic.sources if topic else ()), *kept(commission.sources)], by=by)
    for step in plan.starts:
        moves.queue(run, step)
    wake_a_worker()
    return run


def checked_budget(dollars: float) -> float:
    if not 0 <= dollars <= 1_000_000:
        raise BadInput(f"{dollars:g} is not a budget. Give an amount in dollars, such as 2.50.")
    return dollars


def _new_project(
    commission: Commission, plan: Flow, parameters: dict[str, Any], topic: Topic | None, owner: User
) -> Project:
    draft = _checked_draft(commission.draft, plan)
    brief = topic.brief if topic else typed(commission.brief, "a brief; give the long part as a source")
    if not brief and draft:
        brief = split_title(draft)[0] or Project.title_for(draft)
    if not brief and plan.needs_brief:
        raise BadInput(f"The {plan.name} flow needs a topic. Give one.")
    project = Project.objects.create(
        title=Project.title_for(brief),
        brief=brief,
        owner=owner,
        flow=plan.name,
        preset=commission.preset,
        parameters=parameters,
    )
    if draft and plan.own_draft:
        Artifact.objects.add_version(project.pk, plan.own_draft.name, draft, author=owner, written=draft)
    if topic:
        topic.project = project
        topic.save(update_fields=["project"])
    return project


def _checked_draft(draft: str, plan: Flow) -> str:
    if not typed(draft, "a draft", MAX_DRAFT):
        if plan.needs_draft:
            raise BadInput(f"With these settings the {plan.name} flow works on a draft of yours. Give one.")
        return ""
    if not plan.own_draft:
        raise BadInput(f"The {plan.name} flow takes no draft. Give it as a source, or choose a flow that does.")
    header, body = split_header(storable(draft))
    if not (header and plan.listed):
        return storable(draft)
    # Agents would take front matter for prose.
    return f"# {header['title']}\n\n{body.lstrip()}" if header.get("title") and not split_title(body)[0] else body
