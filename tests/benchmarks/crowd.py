"""A busy workspace, made in bulk: a year of research-blog runs with their stages, calls, events, drafts and posts."""

import json
import random
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from pipeline.flows.catalog import builtin_flow
from pipeline.models import Artifact, Call, Event, Project, Run, Stage, Topic
from publishing.models import Publication
from tests.support.people import person

BATCH = 500
SUBJECTS = ["grid storage", "heat pumps", "tidal power", "carbon prices", "rail freight", "urban trees", "night trains"]
ANGLES = ["What {} really costs", "Why {} stalled", "The case against {}", "Ten years of {}", "Who pays for {}?"]
STOPS = {
    "needs_editor": ("approval", "The post would be public at once, and unattended publishing is off."),
    "failed": ("model_error", "The model service is overloaded. Try again later."),
}
STATUSES = {"completed": 80, "rejected": 8, "needs_editor": 5, "failed": 2, "paused": 2, "cancelled": 1, "running": 2}
PARAGRAPH = "Storage costs fell by a fifth last year, and the queue for a grid connection grew longer. " * 6
DRAFT = "\n\n".join([PARAGRAPH] * 18)


def fill(projects, stages_each=10, *, days=365, seed=1):
    """Adds to what is there. The same arguments give the same rows."""
    chance, now = random.Random(seed), timezone.now()
    starts = [now - timedelta(days=days * (1 - n / projects), minutes=stages_each) for n in range(1, projects + 1)]
    owners = [person("editor"), person("admin")]
    with transaction.atomic():
        for first in range(0, projects, BATCH):
            _batch(starts[first : first + BATCH], stages_each, owners, chance)
        _backdate()
        topics = [_title(chance) for _ in range(projects // 20)]
        researcher = person("researcher")
        Topic.objects.bulk_create(Topic(title=title, proposed_by=researcher) for title in topics)
    if connection.vendor == "postgresql":  # As its autovacuum soon would. Nothing does so for SQLite.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")


def _title(chance):
    return chance.choice(ANGLES).format(chance.choice(SUBJECTS))


def _batch(starts, stages_each, owners, chance):
    flow = builtin_flow("research-blog")
    frozen = flow.model_dump_json()
    projects = Project.objects.bulk_create(
        Project(title=(title := _title(chance)), brief=title, owner=chance.choice(owners), flow=flow.name)
        for _ in starts
    )
    runs = [_run(project, frozen, start, chance) for project, start in zip(projects, starts, strict=True)]
    Publication.objects.bulk_create(run.publication for run in runs if run.publication)
    Run.objects.bulk_create(runs)
    stages = Stage.objects.bulk_create(
        _stage(run, flow.steps, number, start, number == stages_each - 1, chance)
        for run, start in zip(runs, starts, strict=True)
        for number in range(stages_each)
    )
    Call.objects.bulk_create(map(_call, stages))
    Artifact.objects.bulk_create(
        Artifact(project=each, name="draft.md", version=1, text=f"# {each.title}\n\n{DRAFT}", author=each.owner)
        for each in projects
    )
    Event.objects.bulk_create(Event(run=run, kind="started", actor=run.project.owner, subject=run.flow) for run in runs)
    Event.objects.bulk_create(Event(run=stage.run, kind="stage_finished", subject=stage.step) for stage in stages)


def _run(project, frozen, start, chance):
    status = chance.choices(list(STATUSES), list(STATUSES.values()))[0]
    halt_reason, message = STOPS.get(status, ("", ""))
    return Run(
        project=project,
        flow=project.flow,
        frozen_flow=frozen,
        budget_usd=3,
        budget_tokens=1_000_000,
        status=status,
        halt_reason=halt_reason,
        message=message,
        ended_at=start + timedelta(minutes=5) if status in ("completed", "rejected") else None,
        publication=_post(project, start.date()) if status == "completed" else None,
    )


def _post(project, day):
    slug, text = f"post-{project.pk}", {"markdown": DRAFT, "mdx": DRAFT, "title": project.title}
    place = {"site": "live", "key": slug, "slug": slug, "path": f"{slug}.mdx"}
    return Publication(**text, **place, date=day, updated=day, checked=True, released=True, status="published")


def _stage(run, steps, number, start, is_last, chance):
    cycle, place = divmod(number, len(steps))
    weight, at_work = 1 + place * 3 % 7, is_last and run.status == "running"
    return Stage(
        run=run,
        step=steps[place].name,
        agent=steps[place].agent or steps[place].name,
        cycle=cycle,
        status="running" if at_work else "done",
        verdict="" if at_work else chance.choices(["PASS", "REVISE", "FAIL"], [20, weight, 1])[0],
        message="Checking 12 of 31 claims" if at_work else "1,812 words, from 7 sources.",
        metrics={"words": chance.randint(1200, 2400), "sources": chance.randint(3, 12)},
        inputs={"artifacts": {"draft.md": 1}, "memory": PARAGRAPH},
        started_at=start + timedelta(seconds=30 * number),
        finished_at=None if at_work else start + timedelta(seconds=30 * number + 29),
        duration=timedelta(seconds=weight * chance.uniform(2, 8)),
        tokens=(tokens := weight * chance.randint(800, 2400)),
        cost_usd=tokens * 5e-6,
    )


def _call(stage):
    texts = {"request": json.dumps({"system": PARAGRAPH}), "reply": json.dumps({"text": PARAGRAPH, "stop": "end"})}
    costs = {"input_tokens": stage.tokens, "cost_usd": stage.cost_usd, "duration": stage.duration}
    model = "anthropic:claude-sonnet-5-6"
    return Call(stage=stage, iteration=1, kind="model", task=stage.step, model=model, key="k", **texts, **costs)


def _backdate():
    """Django stamps new rows with the present time, whatever they are given."""
    began = Stage.objects.order_by("pk").values("started_at")
    Call.objects.filter(key="k").update(created_at=Subquery(began.filter(pk=OuterRef("stage"))))
    Run.objects.filter(stages__calls__key="k").update(created_at=Subquery(began.filter(run=OuterRef("pk"))[:1]))
