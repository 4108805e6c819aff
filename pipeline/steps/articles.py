"""A project's draft as an article."""

from collections.abc import Iterable

from pipeline.models import Artifact, Configuration, Run, Source
from publishing.article import Article, Reference
from publishing.files import opening
from publishing.markdown import split_title


def references_for(sources: Iterable[Source]) -> dict[str, Reference]:
    return {source.cite_id: _reference(source) for source in sources}


def preview_of(run: Run, draft: Artifact) -> Article:
    project = run.project
    title, body = split_title(draft.text)
    sources = project.sources.select_related("snapshot").defer("snapshot__text", "snapshot__main_text")
    values = {
        "title": title or str(project),
        "description": opening(body),
        "author": project.owner.get_full_name() or Configuration.current().publishing.author,
    }
    details = {name: value for name, value in project.post_details.items() if value}
    return Article(**values | details, body=body, references=references_for(sources), offline=run.offline)


def _reference(source: Source) -> Reference:
    snapshot = source.snapshot
    return Reference(title=snapshot.title, url=source.url, publisher=snapshot.publisher, published=snapshot.published)
