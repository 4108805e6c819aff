"""Makes a post of the audited text, by code alone, and proves that its MDX is inert."""

from django.conf import settings

from pipeline.models import Artifact, Review, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.posts.articles import article_from
from pipeline.steps.writing.draft import PLAN
from publishing.article import Article
from publishing.errors import BadArticle
from publishing.mdx import article_body


def format_post(assignment: Assignment) -> Outcome:
    article = _article(assignment)
    try:
        article_body(article, math=settings.SITE.math)
    except BadArticle as error:
        return Outcome(str(error), facts={"valid": False}, feedback=f"The draft cannot be published. {error}")
    artifacts = {assignment.step.writes: article.model_dump_json(indent=2)}
    return Outcome("The MDX is valid and inert.", artifacts, facts={"valid": True})


def _article(assignment: Assignment) -> Article:
    draft = assignment.inputs[0]
    plan = next((each for each in assignment.inputs if each.name == PLAN), None)
    article = article_from(
        draft.text, project_id=assignment.project_id, brief=assignment.brief, sources=assignment.sources, plan=plan
    )
    return article.model_copy(update={"checked": _passed_its_audit(assignment, draft), "offline": assignment.offline})


@in_transaction
def _passed_its_audit(assignment: Assignment, draft: Artifact) -> bool:
    audits = [step.name for step in assignment.flow.steps if step.kind == "audit" and step.gate]
    latest = Review.objects.filter(artifact=draft, stage__step__in=audits, person=None).order_by("pk").last()
    return latest is not None and latest.verdict == Stage.Verdict.PASS
