"""Saving a post to the database, and writing it to the site. Either can be repeated safely."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from django.db import IntegrityError, transaction

from publishing import disk, index
from publishing.article import Article
from publishing.errors import BadArticle, SiteError
from publishing.mdx import article_body, front_matter
from publishing.models import Publication
from publishing.site import PREVIEW, Site
from publishing.slugs import free_slug, wanted_slug

_RACES_TO_LOSE = 100


def save_post(article: Article, site: Site, *, key: str) -> Publication:
    """Make the post for this key, or update it. A post keeps its first slug and date."""
    _refuse_offline(article.offline, site)
    if not _one_line(article.title):
        raise BadArticle("The article has no title. Give it one.")
    body = article_body(article, math=site.math)
    for _ in range(_RACES_TO_LOSE):
        with suppress(IntegrityError):  # Another writer took the key or the slug first.
            return _save(article, body, site, key)
    return _save(article, body, site, key)


def write_posts(publications: Sequence[Publication], site: Site) -> None:
    """Write each file, then the index, without using the database. Every refusal comes before the first write."""
    if not publications:
        return
    with disk.locked(site):
        with disk.using(site.index_file.parent):
            old = index.read(site.index_file)
        new = index.with_entries(old, [index.entry_for(post, site) for post in publications], site.index_file)
        with disk.using(site.posts_folder):
            for post in [post for post in publications if _needs_writing(post, site)]:
                disk.replace_file(site.post_file(post.slug), post.mdx.encode())
        if new != old:
            with disk.using(site.index_file.parent):
                disk.replace_file(site.index_file, index.encode(new))


@transaction.atomic
def mark_published(publications: Sequence[Publication]) -> None:
    """Record that these versions were written and deployed. A version saved since then still waits."""
    for post in publications:
        post.status = Publication.Status.PUBLISHED
        Publication.objects.filter(pk=post.pk, mdx=post.mdx).update(status=post.status)


@transaction.atomic
def _save(article: Article, body: str, site: Site, key: str) -> Publication:
    post = Publication.objects.select_for_update().filter(site=site.name, key=key).first()
    post = post or _new_post(article, site, key)
    before, old_path = (post.markdown, post.mdx), post.path
    _describe(post, article, site)
    if (post.markdown, _file(post, body)) != before:
        post.updated = max(_today(), post.date) if post.pk else post.date
        post.mdx = _file(post, body)
        post.status = Publication.Status.SAVED
        post.save()
        post.history.create(markdown=post.markdown, mdx=post.mdx)
    elif post.path != old_path:
        post.save(update_fields=["path"])
    return post


def _new_post(article: Article, site: Site, key: str) -> Publication:
    wanted = wanted_slug(article.slug, article.title)
    saved = Publication.objects.filter(site=site.name, slug__startswith=wanted).values_list("slug", flat=True)
    slug = free_slug(wanted, {name for name in _names_on(site) if name.startswith(wanted)}.union(saved.order_by()))
    day = article.published or _today()
    return Publication(site=site.name, key=key, slug=slug, date=day, updated=day)


def _names_on(site: Site) -> list[str]:
    with disk.using(site.posts_folder):
        files = os.listdir(site.posts_folder) if site.posts_folder.is_dir() else []  # noqa: PTH208 (far quicker)
    with disk.using(site.index_file.parent):
        listed = index.names_in_use(site.index_file)
    return [*listed, *(name.lower().removesuffix(".mdx").removesuffix(".md") for name in files)]


def _describe(post: Publication, article: Article, site: Site) -> None:
    post.title = _one_line(article.title)
    post.description = _one_line(article.description)
    post.author = _one_line(article.author)
    post.tags = list(dict.fromkeys(filter(None, map(_one_line, article.tags))))
    post.checked = article.checked
    post.offline = article.offline
    post.markdown = article.body.replace("\0", "\ufffd")  # PostgreSQL cannot store it.
    post.path = str(site.post_file(post.slug))


def _file(post: Publication, body: str) -> str:
    day = post.date.isoformat()
    values = {"title": post.title, "description": post.description, "slug": post.slug, "date": day}
    values |= {"updated": post.updated.isoformat(), "author": post.author}
    aliases = {"summary": post.description, "pubDate": day, "publishedAt": day}  # Astro's and Next.js's examples.
    flags = {"draft": False, "checked": post.checked} | ({"offline": True} if post.offline else {})
    return front_matter({**values, "tags": post.tags, **flags, **aliases, "pensieve": str(post.token)}) + "\n" + body


def _needs_writing(post: Publication, site: Site) -> bool:
    _refuse_offline(post.offline, site)
    file = site.post_file(post.slug)
    content = _content(file)
    if content is not None and str(post.token).encode() not in content:
        raise SiteError(f"{file} was not written for this post, so it is left alone. Move it away, then try again.")
    return content != post.mdx.encode()


def _content(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def _refuse_offline(offline: bool, site: Site) -> None:
    if offline and site.name != PREVIEW:
        raise BadArticle("An offline result can only be previewed. Write it again with a model to publish it.")


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x20\x85\u2028\u2029]+", " ", text).strip()


def _today() -> date:
    return datetime.now().astimezone().date()
