"""Choosing a topic from the program, when nobody gave one."""

from pipeline.agents.agent import Task
from pipeline.models import Project
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment
from pipeline.steps.schemas import TopicProposal
from publishing.models import Publication

RECENT = 300


def propose_topic(assignment: Assignment) -> TopicProposal:
    if not assignment.program.priorities:
        grounds = "No topic was given, the backlog is empty and the program has no priorities. Give a topic."
        return TopicProposal(grounds=grounds, topic=None)
    assignment.report("Choosing a topic")
    covered = "\n".join(f"- {title}" for title in _covered(assignment.project_id, assignment.offline))
    briefing = assignment.briefing(artifacts={"program": assignment.program.priorities, "already covered": covered})
    return TopicProposal(**assignment.ask(Task("propose", briefing, TopicProposal.answer_schema())).data)


@in_transaction
def _covered(project_id: int, offline: bool) -> list[str]:
    earlier = Project.objects.filter(pk__lt=project_id).exclude(title="").order_by("-pk")
    if not offline:
        earlier = earlier.exclude(runs__offline=True)  # A preview has told readers nothing.
    posts = Publication.objects.filter(status=Publication.Status.PUBLISHED)
    titles = [*posts.values_list("title", flat=True)[:RECENT], *earlier.values_list("title", flat=True)[:RECENT]]
    return list(dict.fromkeys(titles))
