"""What an admin may do over the heads of the gates."""

from collections.abc import Sequence

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission, require_words
from pipeline.actions.runs import locked_run
from pipeline.engine import moves
from pipeline.errors import InvalidTransition
from pipeline.models import Event, Run
from publishing.article import Article
from publishing.deploy import deploy
from publishing.models import Publication
from publishing.posts import mark_published, save_post, write_posts


@transaction.atomic
def reject_run(run_id: int, *, by: User, reason: str) -> Run:
    """End a run for good. An answer still on its way from a model is not used."""
    require_permission(by, "pipeline.override_run")
    reason = require_words(reason, "a reason for the rejection")
    run = locked_run(run_id)
    if run.has_ended:
        raise InvalidTransition(f"Run {run.pk} is already {run.status}. Start a new run instead.")

    moves.reject(run, by=by, reason=reason)
    return run


def publish_articles(articles: Sequence[tuple[str, Article]], *, by: User, reason: str) -> list[Publication]:
    """Put articles written elsewhere on the live site, unchecked. Each comes with the key that names its post."""
    require_permission(by, "pipeline.override_run")
    reason = require_words(reason, "a reason for publishing by hand")

    with transaction.atomic():
        posts = [save_post(article, settings.SITE, key=key) for key, article in articles]
        Event.objects.bulk_create(
            Event(kind=Event.Kind.PUBLISHED, actor=by, subject=post.path, reason=reason) for post in posts
        )
    write_posts(posts, settings.SITE)
    deploy(posts, settings.SITE)
    mark_published(posts)
    return posts
