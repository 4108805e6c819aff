"""What a project's past says about what is still to be learnt from it, and how far it can be trusted."""

from dataclasses import dataclass

from django.db.models import QuerySet

from memory.edits import Edit, edits_between, is_rewritten, telling
from memory.models import Note
from memory.prepared import prepared_values
from pipeline.models import Artifact, Call, Project, Stage
from pipeline.models.access import BUILT_IN
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment

MOST_EDITS = 40


@dataclass(frozen=True)
class History:
    title: str
    keeper_id: int | None  # Whose memory this project adds to. None for the shared part.
    read_outside_text: bool
    edited_texts: list[tuple[str, str]]

    def edits(self) -> list[Edit]:
        return telling([edit for texts in self.edited_texts for edit in edits_between(*texts)])[-MOST_EDITS:]


def has_news(assignment: Assignment) -> bool:
    """Whether the result has not been summarised yet, or has been rewritten since."""
    summarised = _summarised_text(assignment) if assignment.stage.cycle else None
    return summarised is None or is_rewritten(summarised, assignment.inputs[0].text)


@in_transaction
def history_of(assignment: Assignment) -> History:
    project = Project.objects.select_related("owner").get(pk=assignment.project_id)
    related = [passage.id for passage in assignment.memory.topics]
    return History(
        title=str(project),
        keeper_id=None if project.owner.username in BUILT_IN else project.owner_id,
        read_outside_text=bool(assignment.sources) or _read_outside(project, related),
        edited_texts=_edited_texts(assignment),
    )


def _read_outside(project: Project, related_notes: list[int]) -> bool:
    """Search results count though they never became sources, and so does the summary of a run that read any."""
    calls = _kinds_and_tasks(project.pk)
    if any(kind in (Call.Kind.SEARCH, Call.Kind.FETCH) for kind, _ in calls):
        return True
    if any(task == "search_topics" for _, task in calls):
        return bool(_second_hand(project.owner_id))
    return bool(related_notes and _second_hand(project.owner_id, *related_notes))


@prepared_values
def _kinds_and_tasks(project_id: int) -> QuerySet[Call, tuple[str, str]]:
    return Call.objects.filter(stage__run__project=project_id).values_list("kind", "task")


@prepared_values
def _second_hand(owner_id: int, *among: int) -> QuerySet[Note, tuple[int]]:
    notes = Note.objects.within_reach(owner_id).filter(from_outside=True)
    return (notes.filter(pk__in=among) if among else notes).values_list("pk")[:1]


@in_transaction
def _summarised_text(assignment: Assignment) -> str | None:
    if (stage := _last_to_ask(assignment, "extract")) is None:
        return None
    then = Artifact.objects.filter(project=assignment.project_id, created_at__lte=stage.finished_at).order_by("version")
    found = (then.filter(name=name).last() for name in assignment.flow.deliverable.names)
    return next((artifact.text for artifact in found if artifact), None)


def _edited_texts(assignment: Assignment) -> list[tuple[str, str]]:
    """Each version that a person made since edits were last studied, after the version before it."""
    artifacts = Artifact.objects.filter(project=assignment.project_id)
    edited = artifacts.filter(author__isnull=False, version__gt=1).order_by("pk")
    if stage := _last_to_ask(assignment, "preferences"):
        edited = edited.filter(created_at__gt=stage.finished_at)
    return [(artifacts.get(name=each.name, version=each.version - 1).text, each.text) for each in edited]


def _last_to_ask(assignment: Assignment, task: str) -> Stage | None:
    if not assignment.stage.cycle:
        return None
    done = Stage.objects.filter(run__project=assignment.project_id, status=Stage.Status.DONE, finished_at__isnull=False)
    return done.filter(step=assignment.stage.step, calls__task=task).last()
