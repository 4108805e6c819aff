from pipeline.models.artifacts import Artifact, ClaimCheck, Review
from pipeline.models.calls import Call
from pipeline.models.events import Event
from pipeline.models.runs import Project, Run, Stage
from pipeline.models.sources import Snapshot, Source
from pipeline.models.workspace import Configuration, Program, Topic

__all__ = [
    "Artifact",
    "Call",
    "ClaimCheck",
    "Configuration",
    "Event",
    "Program",
    "Project",
    "Review",
    "Run",
    "Snapshot",
    "Source",
    "Stage",
    "Topic",
]
