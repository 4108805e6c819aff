"""Bringing a site's folder into line with the database, which several machines with a folder each may share.

An entry in the index names the revision of its post's files and is written after them. So the index alone tells
which posts this folder lacks or holds an old state of, whether another machine or a crash left it so.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import islice
from typing import Any, Protocol

from publishing import disk, index
from publishing.errors import SiteError
from publishing.models import WITHDRAWN, Publication
from publishing.post_files import content_of, files_of, is_marked, refuse_offline
from publishing.site import Site

_SLUGS_IN_A_QUERY = 900


class Transact(Protocol):
    """Wraps each use of the database, for callers whose thread has no connection of its own."""

    def __call__[**Arguments, Result](
        self, function: Callable[Arguments, Result], /
    ) -> Callable[Arguments, Result]: ...


def directly[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    return function


def export(asked: Sequence[Publication], site: Site, transact: Transact) -> list[Publication]:
    """Write the present state of these posts and of all that lag, and return them. Call it under the site's lock.

    Every refusal comes before the first write. Someone else's file stops only a post that was asked for.
    """
    for post in asked:
        refuse_offline(post.offline, site)
    with disk.using(site.index_file.parent):
        entries = index.read(site.index_file)
    listed = {slug: entry for entry in entries if (slug := index.slug_of(entry))}
    wanted = {post.slug for post in asked}
    with disk.using(site.posts_folder):
        lagging = _lagging(transact(_states)(site), listed, site)
        due = transact(posts_named)(wanted | lagging, site)
        posts = [post for post in due if _is_due(post, listed.get(post.slug), site, asked=post.slug in wanted)]
    _write(posts, entries, listed, site)
    if first_time := [post.slug for post in posts if not post.released]:
        transact(_mark_released)(first_time, site)
    for post in asked:
        post.released = True
    return posts


def posts_named(slugs: Collection[str], site: Site) -> list[Publication]:
    batches = (Publication.objects.filter(site=site.name, slug__in=batch) for batch in _batches(slugs))
    return sorted((post for batch in batches for post in batch.order_by()), key=lambda post: post.pk)


def _states(site: Site) -> list[tuple[str, str, str]]:
    posts = Publication.objects.filter(site=site.name, released=True)
    return list(posts.values_list("slug", "revision", "status"))


def _lagging(states: Sequence[tuple[str, str, str]], listed: Mapping[str, index.Entry], site: Site) -> set[str]:
    def lags(slug: str, revision: str, status: str) -> bool:
        if status in WITHDRAWN:
            return slug in listed or site.post_file(slug).exists() or site.record_file(slug).exists()
        return slug not in listed or listed[slug].get("revision") != revision

    return {state[0] for state in states if lags(*state)}


def _is_due(post: Publication, entry: index.Entry | None, site: Site, *, asked: bool) -> bool:
    files = (site.post_file(post.slug), site.record_file(post.slug))
    is_listed = entry is not None and index.is_entry_of(post.slug, entry)
    if post.is_withdrawn:
        return asked or is_listed or any(is_marked(file, post) for file in files)
    foreign = next((file for file in files if file.exists() and not is_marked(file, post)), None)
    if asked and foreign:
        raise SiteError(f"{foreign} was not written for this post, so it is left alone. Move it away, then try again.")
    if asked and entry and not is_listed:
        raise SiteError(f"{site.index_file} lists another post as {post.slug!r}. Rename that one, then try again.")
    return not foreign and (is_listed or not entry)


def _write(posts: Sequence[Publication], old: Sequence[Any], listed: Mapping[str, index.Entry], site: Site) -> None:
    """Files are added before their entries and removed after them, so the index never lists a missing one."""
    standing = [post for post in posts if not post.is_withdrawn]
    withdrawn = [post for post in posts if post.is_withdrawn]
    with disk.using(site.posts_folder):
        for file, content in (pair for post in standing for pair in files_of(post, site).items()):
            if content_of(file) != content:
                disk.replace_file(file, content)
    unlisted = {post.slug for post in withdrawn if index.is_entry_of(post.slug, listed.get(post.slug, {}))}
    new = index.with_entries(old, [index.entry_for(post, site) for post in standing], unlisted)
    if new != old:
        with disk.using(site.index_file.parent):
            disk.replace_file(site.index_file, index.encode(new))
    with disk.using(site.posts_folder):
        for file in [file for post in withdrawn for file in reversed(files_of(post, site)) if is_marked(file, post)]:
            file.unlink()


def _mark_released(slugs: Collection[str], site: Site) -> None:
    for batch in _batches(slugs):
        Publication.objects.filter(site=site.name, slug__in=batch).update(released=True)


def _batches(slugs: Collection[str]) -> list[list[str]]:
    remaining = iter(slugs)
    return list(iter(lambda: list(islice(remaining, _SLUGS_IN_A_QUERY)), []))
