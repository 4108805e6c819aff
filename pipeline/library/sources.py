"""Keeps what was read as snapshots, and gives each its id in a project."""

import hashlib
from typing import TypedDict

from django.db.models import Max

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
def add_source(project_id: int, snapshot_id: int, *, url: str = "", requested_url: str = "", public: bool) -> Source:
    """Adding a snapshot again gives the source that it already is, so a replayed stage gets the same ids."""
    project = Project.objects.select_for_update(no_key=True).get(pk=project_id)
    number = (project.sources.aggregate(last=Max("number"))["last"] or 0) + 1
    details = {"number": number, "url": url, "requested_url": requested_url, "public": public}
    source = project.sources.get_or_create(snapshot_id=snapshot_id, defaults=details)[0]
    return project.sources.select_related("snapshot").get(pk=source.pk)


@in_transaction
def read_snapshot(snapshot_id: int) -> Snapshot:
    return Snapshot.objects.get(pk=snapshot_id)
