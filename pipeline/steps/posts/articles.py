"""A project's draft as an article."""

from collections.abc import Iterable

from pipeline.citations.audit import audit
from pipeline.citations.matching import judge_by_wording
from pipeline.models import Artifact, Configuration, Project, Run, Source
from pipeline.models.connections import in_transaction
from pipeline.steps.readable import readable
from pipeline.steps.schemas import ArticlePlan
from pipeline.steps.writing.draft import PLAN
from publishing.article import Article, Reference
from publishing.files import opening
from publishing.markdown import split_title

MOST_TAGS = 8


def article_from(
    text: str, *, project_id: int, brief: str, sources: Iterable[Source], plan: Artifact | None
) -> Article:
    title, body = split_title(text)
    article = Article(
        title=title or Project.title_for(brief),
        body=body,
        description=opening(body),
        author=_byline(project_id),
        references=references_for(sources),
    )
    return _with_labels(article, ArticlePlan.model_validate_json(plan.text), text) if plan else article


def preview_of(run: Run, draft: Artifact) -> Article:
    """What publishing this draft would show, with the editor's headline, byline and the like."""
    project = run.project
    article = article_from(
        readable(draft.name, draft.text, project.title),
        project_id=project.pk,
        brief=str(project),
        sources=project.sources.without_texts(),
        plan=project.newest([PLAN]),
    )
    return Article.model_validate(dict(article) | project.post_details | {"offline": run.offline})


def references_for(sources: Iterable[Source]) -> dict[str, Reference]:
    return {source.cite_id: _reference(source) for source in sources}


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
