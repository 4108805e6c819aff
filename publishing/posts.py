"""Saving a post to the database, and writing it to the site. Either can be repeated safely."""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from django.db import IntegrityError, transaction

from publishing import disk, index
from publishing.article import Article
from publishing.errors import BadArticle
from publishing.exports import Transact, directly, export
from publishing.mdx import article_body, correction_notices, front_matter
from publishing.models import WITHDRAWN, Publication, Tag
from publishing.post_files import files_of, is_marked, refuse_offline
from publishing.site import Site
from publishing.slugs import free_slug, wanted_slug

LONGEST_TAG = 200

_RACES_TO_LOSE = 100


def save_post(article: Article, site: Site, *, key: str) -> Publication:
    """Make the post for this key, or update it, withdrawn or not. Once it is out, it keeps its slug and date."""
    refuse_offline(article.offline, site)
    if not _one_line(article.title):
        raise BadArticle("The article has no title. Give it one.")
    body = article_body(article, math=site.math)
    for _ in range(_RACES_TO_LOSE):
        with suppress(IntegrityError):  # Another writer took the key or the slug first.
            return _save(article, body, site, key)
    return _save(article, body, site, key)


def write_posts(publications: Sequence[Publication], site: Site, transact: Transact = directly) -> None:
    """Write or remove these posts, and any others in which the site's folder lags behind the database."""
    if publications:
        with disk.locked(site):
            export(publications, site, transact)


@transaction.atomic
def mark_published(publications: Sequence[Publication]) -> None:
    """Record that these states were written and deployed. One saved since then still waits."""
    for post in publications:
        done = Publication.Status.WITHDRAWN if post.is_withdrawn else Publication.Status.PUBLISHED
        alike = WITHDRAWN if post.is_withdrawn else (Publication.Status.SAVED, done)
        same = Publication.objects.filter(pk=post.pk, revision=post.revision, status__in=alike)
        same.update(status=done, replaced=None)
        post.status = done


def add_to_history(post: Publication, note: str) -> None:
    post.history.create(markdown=post.markdown, mdx=post.mdx, note=note)
    post.tagged.all().delete()
    Tag.objects.bulk_create(Tag(publication=post, name=name) for name in post.tags)


@transaction.atomic
def _save(article: Article, body: str, site: Site, key: str) -> Publication:
    post = Publication.objects.select_for_update().filter(site=site.name, key=key).first()
    post = post or Publication(site=site.name, key=key, date=article.published or _today())
    post.updated = post.updated or post.date
    before = (post.markdown, post.mdx)
    if _may_take_a_slug(post, article, site):
        post.slug = _free_slug(post, article, site)
    _describe(post, article, site)
    note = _one_line(article.correction)
    changed = (post.markdown, _file(post, body)) != before or _is_new_note(note, post)
    if changed:
        _revise(post, body, note)
    _stamp(post, site)
    post.save()
    if changed:
        add_to_history(post, note)
    return post


def _may_take_a_slug(post: Publication, article: Article, site: Site) -> bool:
    if not post.pk:
        return True
    with disk.using(site.posts_folder):  # A crash may have left its file there.
        return bool(article.slug) and not post.released and not is_marked(site.post_file(post.slug), post)


def _free_slug(post: Publication, article: Article, site: Site) -> str:
    wanted = wanted_slug(article.slug, article.title)
    others = Publication.objects.filter(site=site.name, slug__startswith=wanted).exclude(key=post.key)
    saved = others.order_by().values_list("slug", flat=True)
    return free_slug(wanted, _names_on(site, wanted).union(saved))


def _names_on(site: Site, start: str) -> set[str]:
    with disk.using(site.posts_folder):
        files = os.listdir(site.posts_folder) if site.posts_folder.is_dir() else []  # noqa: PTH208 (far quicker)
    with disk.using(site.index_file.parent):
        listed = index.names_in_use(site.index_file)
    names = (name for name in (*listed, *map(str.lower, files)) if name.startswith(start))
    return {name.removesuffix(".mdx").removesuffix(".md").removesuffix(".record.json") for name in names}


def _describe(post: Publication, article: Article, site: Site) -> None:
    post.title = _one_line(article.title)
    post.description = _one_line(article.description)
    post.author = _one_line(article.author)
    post.tags = list(dict.fromkeys(filter(None, (_one_line(tag)[:LONGEST_TAG] for tag in article.tags))))
    post.checked = article.checked
    post.offline = article.offline
    post.markdown = article.body.replace("\0", "\ufffd")  # PostgreSQL cannot store it.
    post.references = {source: reference.model_dump() for source, reference in article.references.items()}
    post.references_heading = _one_line(article.references_heading)
    post.record = article.record.model_dump(mode="json") if article.record else None
    post.path = str(site.post_file(post.slug))


def _is_new_note(note: str, post: Publication) -> bool:
    """A note may come without a change to the text, but an attempt that is repeated must not add it again."""
    return bool(note) and note != post.history.values_list("note", flat=True).last()


def _revise(post: Publication, body: str, note: str) -> None:
    if post.released:
        post.updated = max(_today(), post.date)
        correction = {"date": post.updated.isoformat(), "note": note}
        if note and correction not in post.corrections:
            post.corrections = [*post.corrections, correction]
    post.mdx = _file(post, body)


def _stamp(post: Publication, site: Site) -> None:
    revision = hashlib.sha256(b"".join(files_of(post, site).values())).hexdigest()[:12]
    if revision != post.revision or post.is_withdrawn:
        post.revision, post.status = revision, Publication.Status.SAVED


def _file(post: Publication, body: str) -> str:
    day = post.date.isoformat()
    values = {"title": post.title, "description": post.description, "slug": post.slug, "date": day}
    values |= {"updated": post.updated.isoformat(), "author": post.author}
    aliases = {"summary": post.description, "pubDate": day, "publishedAt": day}  # Astro's and Next.js's examples.
    flags = {"draft": False, "checked": post.checked} | ({"offline": True} if post.offline else {})
    header = front_matter({**values, "tags": post.tags, **flags, **aliases, "pensieve": str(post.token)})
    return f"{header}\n{correction_notices(post.corrections)}{body}"


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x20\x85\u2028\u2029]+", " ", text).strip()


def _today() -> date:
    return datetime.now().astimezone().date()
