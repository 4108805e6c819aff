"""One large project for the desk's benchmark: a 20,000-word draft in 100 versions, 300 sources and 60 stages."""

import random
from datetime import timedelta
from functools import cache

from pipeline.actions.starting import Commission, start_run
from pipeline.admin.runs import texts
from pipeline.flows.catalog import builtin_flow
from pipeline.models import Artifact, Call, Review, Run, Snapshot, Source, Stage
from tests.support.library import facts
from tests.support.people import person

WORDS, SOURCES, VERSIONS, STAGES = 20_000, 300, 100, 60


@cache
def long_run():
    run = start_run(Commission(builtin_flow("research-blog"), "A long read"), by=person("editor"))
    stages = Stage.objects.bulk_create(
        Stage(run=run, step="drafting", cycle=cycle, status="done", verdict="PASS") for cycle in range(STAGES)
    )
    snapshots = Snapshot.objects.bulk_create(
        Snapshot(digest=f"long {n}", title=f"Report {n}", text="\n".join(facts(n, 200))) for n in range(SOURCES)
    )
    Source.objects.bulk_create(
        Source(project=run.project, number=n, snapshot=each, url=f"https://example.org/{n}", public=True)
        for n, each in enumerate(snapshots, 1)
    )
    for text in _versions():
        draft = Artifact.objects.add_version(run.project_id, "draft.md", text, stage=stages[-1])
    findings = [{"problem": "It repeats itself.", "repair": "Cut it.", "paragraph": n} for n in range(2, 200, 5)]
    Review.objects.create(artifact=draft, stage=stages[-1], verdict="REVISE", findings=findings)
    call = {"iteration": 0, "kind": "fetch", "request": "{}", "reply": "{}", "duration": timedelta()}
    Call.objects.bulk_create(Call(stage=stages[-1], task="fetch", **call) for _ in range(SOURCES))
    Run.objects.filter(pk=run.pk).update(status="paused")
    return run


def _versions():
    """Each rewrites four paragraphs, so that between the first and the last nearly all have changed."""
    chance = random.Random(1)

    def paragraph():
        source = chance.randrange(SOURCES)
        return " ".join(f"{sentence[:-1]} [S{source + 1}]." for sentence in facts(source, 4))

    paragraphs = [paragraph() for _ in range(WORDS // len(paragraph().split()))]
    for _ in range(VERSIONS):
        for place in chance.sample(range(len(paragraphs)), 4):
            paragraphs[place] = paragraph()
        yield "# A long read\n\n" + "\n\n".join(paragraphs)


def forget_rendered_texts():
    """So that a time is that of a first view."""
    for kept in vars(texts).values():
        if hasattr(kept, "cache_clear"):
            kept.cache_clear()
