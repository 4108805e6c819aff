"""Makes a post of the audited text, by code alone, and proves that its MDX is inert."""

from django.conf import settings

from pipeline.citations.audit import audit
from pipeline.citations.matching import judge_by_wording
from pipeline.models import Artifact, Configuration, Project, Review, Source, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.draft import PLAN
from pipeline.steps.schemas import ArticlePlan
from publishing.article import Article, Reference
from publishing.errors import BadArticle
from publishing.files import opening
from publishing.markdown import split_title
from publishing.mdx import article_body

MOST_TAGS = 8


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
    title, body = split_title(draft.text)
    article = Article(
        title=title or Project.title_for(assignment.brief),
        body=body,
        description=opening(body),
        author=_byline(assignment.project_id),
        references={source.cite_id: _reference(source) for source in assignment.sources},
        checked=_passed_its_audit(assignment, draft),
        offline=assignment.offline,
    )
    plan = next((ArticlePlan.model_validate_json(each.text) for each in assignment.inputs if each.name == PLAN), None)
    return _with_labels(article, plan, draft.text) if plan else article


def _with_labels(article: Article, plan: ArticlePlan, audited: str) -> Article:
    """The plan's words were never audited, so they are used only where they add no figure, quotation or link."""

    def is_safe(label: str) -> bool:
        as_heading = f"# {' '.join(label.split())}"
        return bool(label.strip()) and not audit(as_heading, {}, judge_by_wording, own_text=audited).claims

    labels = {"description": plan.description, "references_heading": plan.references_heading}
    safe = {name: label for name, label in labels.items() if is_safe(label)}
    return article.model_copy(update={**safe, "tags": tuple(filter(is_safe, plan.tags[:MOST_TAGS]))})


def _reference(source: Source) -> Reference:
    snapshot = source.snapshot
    return Reference(title=snapshot.title, url=source.url, publisher=snapshot.publisher, published=snapshot.published)


@in_transaction
def _byline(project_id: int) -> str:
    return Project.objects.get(pk=project_id).owner.get_full_name() or Configuration.current().publishing.author


@in_transaction
def _passed_its_audit(assignment: Assignment, draft: Artifact) -> bool:
    audits = [step.name for step in assignment.flow.steps if step.kind == "audit" and step.gate]
    latest = Review.objects.filter(artifact=draft, stage__step__in=audits, person=None).order_by("pk").last()
    return latest is not None and latest.verdict == Stage.Verdict.PASS
