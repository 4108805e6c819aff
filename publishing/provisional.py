"""A version that may yet be given up: it is saved, but nobody has seen it reach the site.

Every deployment carries all that is saved. So such a version keeps what it replaced, to go back to.
"""

from typing import Any

from django.db import transaction

from publishing.models import Publication
from publishing.posts import add_to_history

_CONTENT = (
    *("title", "description", "author", "tags", "updated", "checked", "markdown", "mdx"),
    *("references", "references_heading", "corrections", "record", "revision"),
)


def way_back(site: str, key: str) -> dict[str, Any]:
    """What to keep in `replaced` before a save. It is empty where readers had no such post."""
    post = Publication.objects.select_for_update().filter(site=site, key=key).first()
    if post and post.replaced is not None:
        return dict(post.replaced)
    if not post or not post.released or post.is_withdrawn:
        return {}
    return {name: getattr(post, name) for name in _CONTENT} | {"updated": post.updated.isoformat()}


@transaction.atomic
def take_back(key: str) -> list[Publication]:
    """In the database. The posts are then to be written and deployed."""
    posts = list(Publication.objects.select_for_update().filter(key=key, replaced__isnull=False))
    for post in posts:
        for name, value in post.replaced.items() if post.replaced else ():
            setattr(post, name, value)
        stands = post.replaced and not post.is_withdrawn
        post.status = Publication.Status.SAVED if stands else Publication.Status.WITHDRAWING
        if post.replaced:
            add_to_history(post, "")
        post.replaced, post.released = None, True  # A write that failed may have left some of its files.
        post.save()
    return list(Publication.objects.filter(pk__in=[post.pk for post in posts]))
