"""What a pass of a stage works from. That is pinned on the stage, so that after a crash it asks the same questions."""

import json
from datetime import date

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel

from memory.prepared import prepared, prepared_values
from memory.recall import recall
from memory.recollection import Recollection
from pipeline.flows.configuration import Memory
from pipeline.flows.flow import Step
from pipeline.models import Artifact, Event, Run, Source, Stage
from pipeline.steps.assignment import QUERIES, TOPIC
from pipeline.steps.paragraphs import locked_in


class Pinned(BaseModel):
    iteration: int
    today: date
    files: dict[str, int]  # The project's artifacts at the time.
    artifacts: list[int]  # Those that the step reads.
    previous: int | None
    topic: int | None
    queries: list[str]
    sources: list[int]
    editor_notes: list[str]
    by_people: list[int] = []
    locked: list[str]
    memory: Recollection


def pinned_inputs(run: Run, stage: Stage, step: Step, memory: Memory) -> Pinned:
    if stage.inputs.get("iteration") == stage.iterations:
        return Pinned.model_validate(stage.inputs)
    project = run.project
    versions = _versions(project.pk)
    files = {name: pk for name, pk, _ in versions}
    events = _editors_events(run.pk)
    inputs = _inputs(run, step, files)
    ever_locked = any(kind == Event.Kind.LOCKED for kind, _ in events)
    locked = list(project.locked_paragraphs.order_by("pk").values_list("text", flat=True)) if ever_locked else []
    own = files.get(step.writes)
    goes_on = stage.iterations or stage.feedback_received or (own and _alone_holds_locked(own, inputs, locked))
    topic = None if project.brief else files.get(TOPIC)
    pinned = Pinned(
        iteration=stage.iterations,
        today=timezone.localdate(),
        files=files,
        artifacts=inputs,
        previous=own if goes_on else None,
        topic=topic,
        queries=json.loads(_text(files[QUERIES])) if QUERIES in files else [],
        sources=[pk for (pk,) in _sources(project.pk)],
        editor_notes=[reason for kind, reason in events if kind == Event.Kind.SENT_BACK],
        by_people=[pk for _, pk, author in versions if author],
        locked=locked,
        memory=_recalled(_text(topic) if topic else project.brief, project.owner_id, step, memory),
    )
    stage.inputs = pinned.model_dump(mode="json")
    return pinned


def _inputs(run: Run, step: Step, files: dict[str, int]) -> list[int]:
    """A review that an editor has since switched off spoke of another draft."""
    outdated = {other.writes for other in run.plan.steps if other.reviews and not other.enabled}
    found = ([files[name] for name in wanted.names if name in files.keys() - outdated] for wanted in step.reads)
    return list(dict.fromkeys(choices[0] for choices in found if choices))


def _alone_holds_locked(artifact: int, inputs: list[int], locked: list[str]) -> bool:
    """Writing such a text afresh would lose an editor's words, so it is edited instead."""
    if not locked:
        return False
    return bool(locked_in(_text(artifact), locked).difference(*(locked_in(_text(each), locked) for each in inputs)))


def _recalled(about: str, owner_id: int, step: Step, memory: Memory) -> Recollection:
    if not memory.enabled or not (step.prompts or step.kind == "remember"):  # It is never evidence, so no judge has it.
        return Recollection()
    return recall(
        about,
        owner_id=owner_id,
        cellar_tokens=memory.max_cellar_tokens,
        identity_tokens=memory.max_identity_tokens if "identity" in step.memory else 0,
        topic_tokens=memory.max_topic_tokens if "topics" in step.memory else 0,
    )


def _text(artifact: int) -> str:
    return artifacts_among(artifact)[0].text


@prepared
def artifacts_among(*ids: int) -> QuerySet[Artifact]:
    return Artifact.objects.filter(pk__in=ids)


@prepared_values
def _versions(project_id: int) -> QuerySet[Artifact, tuple[str, int, int | None]]:
    return Artifact.objects.filter(project=project_id).order_by("pk").values_list("name", "pk", "author")


@prepared_values
def _editors_events(run_id: int) -> QuerySet[Event, tuple[str, str]]:
    kinds = (Event.Kind.SENT_BACK, Event.Kind.LOCKED)
    return Event.objects.filter(run=run_id, kind__in=kinds).values_list("kind", "reason")


@prepared_values
def _sources(project_id: int) -> QuerySet[Source, tuple[int]]:
    return Source.objects.filter(project=project_id).values_list("pk")
