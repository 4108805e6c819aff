from pipeline.models import access, installation, rechecks, turns, webhooks
from pipeline.models.artifacts import Artifact, LockedParagraph, Review
from pipeline.models.calls import Call
from pipeline.models.claims import ClaimCheck, Vouch
from pipeline.models.events import Event
from pipeline.models.flows import StoredFlow
from pipeline.models.runs import Project, Run, Stage
from pipeline.models.sources import Snapshot, Source
from pipeline.models.workers import Worker
from pipeline.models.workspace import Configuration, Program, Topic

__all__ = [
    "Artifact",
    "Call",
    "ClaimCheck",
    "Configuration",
    "Event",
    "LockedParagraph",
    "Program",
    "Project",
    "Review",
    "Run",
    "Snapshot",
    "Source",
    "Stage",
    "StoredFlow",
    "Topic",
    "Vouch",
    "Worker",
    "access",
    "installation",
    "rechecks",
    "turns",
    "webhooks",
]
