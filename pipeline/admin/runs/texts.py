"""A project's artifacts as HTML. Parsing is most of what a page costs, so the latest results are kept."""

import re
from functools import lru_cache

from django.conf import settings
from django.db.models import QuerySet
from django.utils.safestring import SafeString

from pipeline.models import Artifact, Run, Source
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.posts.articles import references_for
from pipeline.steps.readable import readable
from publishing.article import Reference
from publishing.errors import BadArticle
from publishing.html import render, render_blocks

OPENING = 5000  # Characters.
SHOWN_WHOLE = 1200  # Any more would push the stages off the page.
_SECTION = re.compile(r"(?<=\n\n)(?=## )")


def sources_of(run: Run) -> QuerySet[Source]:
    return run.project.sources.without_texts()


def references_of(run: Run) -> dict[str, Reference]:
    return references_for(sources_of(run))


def markdown_of(artifact: Artifact) -> str:
    return readable(artifact.name, artifact.text)


def with_sources(artifact: Artifact, run: Run) -> str:
    """Markdown that can leave the desk: an id such as [S3] means nothing elsewhere."""
    text = markdown_of(artifact).rstrip()
    named = set(re.findall(r"\bS\d+\b", text))
    lines = [
        f"- [{cite}] {each.title} {each.url}".rstrip() for cite, each in references_of(run).items() if cite in named
    ]
    return "\n".join([text, *(["", "## Sources", "", *lines] if lines else []), ""])


def blocks_of(markdown: str, run: Run, *, remote_images: bool = False) -> list[SafeString]:
    return _blocks(markdown, tuple(references_of(run).items()), settings.SITE.math, remote_images)


def opening_of(artifact: Artifact, run: Run) -> tuple[list[SafeString], bool]:
    """Its first paragraphs, and whether there is more."""
    markdown = markdown_of(artifact)
    if len(markdown) <= OPENING:
        return blocks_of(markdown, run), len(markdown) > SHOWN_WHOLE
    blocks = blocks_of(markdown[:OPENING].rpartition("\n")[0] or markdown[:OPENING], run)
    return [block for block in blocks if not block.startswith("<section")], True


def growing(markdown: str) -> list[SafeString]:
    """A text that is being written, of which only the sections that grew are parsed again."""
    return [_section(part, settings.SITE.math) for part in _SECTION.split(markdown)]


@lru_cache(maxsize=16)
def paragraphs_of(text: str) -> Paragraphs:
    try:
        return Paragraphs(text)
    except BadArticle:
        return Paragraphs("")


@lru_cache(maxsize=32)
def _blocks(
    markdown: str, references: tuple[tuple[str, Reference], ...], math: bool, remote_images: bool
) -> list[SafeString]:
    return render_blocks(markdown, dict(references), math=math, remote_images=remote_images)


@lru_cache(maxsize=256)
def _section(markdown: str, math: bool) -> SafeString:
    return render(markdown, math=math)
