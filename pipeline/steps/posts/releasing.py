"""The last moves of any change to a post, whether a run or a person makes it."""

from collections.abc import Sequence

from django.conf import settings

from memory.provenance import flag
from pipeline.models.connections import in_transaction
from pipeline.steps.posts.watching import follow_corrections
from publishing.article import Article
from publishing.deploy import deploy
from publishing.models import Publication
from publishing.posts import mark_published, save_post, write_posts
from publishing.site import Site


@in_transaction
def save_version(article: Article, site: Site, *, key: str) -> Publication:
    """Save a post. If that corrects it, what was learnt from it waits for a person."""
    earlier = Publication.objects.filter(site=site.name, key=key).values_list("corrections", flat=True).first()
    post = save_post(article, site, key=key)
    if post.corrections != (earlier or []) and not post.offline:
        flag(post.key, f"The post “{post.title}” was corrected: {post.corrections[-1]['note']}")
    return post


def release(posts: Sequence[Publication], site: Site) -> None:
    """Write and deploy. Call it outside any transaction."""
    write_posts(posts, site, in_transaction)
    deploy(posts, site, in_transaction)


def settle(posts: Sequence[Publication], site: Site) -> None:
    """For a person's change, which has no stage to be saved with."""
    release(posts, site)
    record_release(posts)


def record_release(posts: Sequence[Publication]) -> None:
    """These versions are on the site, so the findings that they deal with are closed."""
    mark_published(posts)
    follow_corrections()


def site_for(*, offline: bool) -> Site:
    return settings.PREVIEW_SITE if offline else settings.SITE
