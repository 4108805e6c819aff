"""Keeps what was read as snapshots, and gives each its id in a project."""

import hashlib
from collections.abc import Sequence
from typing import TypedDict

from django.db.models import QuerySet

from memory.prepared import prepared
from pipeline.models import Project, Snapshot, Source
from pipeline.models.connections import in_transaction
from pipeline.web.documents import Document


class KeptSource(TypedDict):
    snapshot_id: int
    url: str
    requested_url: str
    public: bool


@in_transaction
def keep(document: Document) -> Snapshot:
    digest = hashlib.sha256(document.model_dump_json().encode()).hexdigest()
    return Snapshot.objects.get_or_create(digest=digest, defaults=document.model_dump())[0]


@in_transaction
def add_sources(project_id: int, wanted: Sequence[KeptSource]) -> list[Source]:
    """Adding a snapshot again gives the source that it already is, so a replayed stage gets the same ids."""
    project = Project.objects.select_for_update(no_key=True).get(pk=project_id)
    numbers = dict(project.sources.values_list("snapshot", "number"))
    last, new = max(numbers.values(), default=0), []
    for each in wanted:
        if each["snapshot_id"] not in numbers:
            numbers[each["snapshot_id"]] = last = last + 1
            new.append(Source(project=project, number=last, **each))
    Source.objects.bulk_create(new)
    held = project.sources.filter(snapshot__in=[each["snapshot_id"] for each in wanted]).select_related("snapshot")
    by_snapshot = {source.snapshot_id: source for source in held}
    return [by_snapshot[each["snapshot_id"]] for each in wanted]


@in_transaction
def read_snapshot(snapshot_id: int) -> Snapshot:
    return _snapshot(snapshot_id)[0]


@prepared
def _snapshot(snapshot_id: int) -> QuerySet[Snapshot]:
    return Snapshot.objects.filter(pk=snapshot_id)
