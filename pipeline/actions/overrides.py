"""What an admin may do over the heads of the gates."""

from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.options import skippable_reviews
from pipeline.actions.permissions import require_permission
from pipeline.actions.publishing import begin_publication
from pipeline.actions.runs import has_just_published, locked_run, require_not_publishing, require_still_at, set_going
from pipeline.actions.typed import require_words
from pipeline.engine import moves
from pipeline.engine.announcements import announce
from pipeline.errors import InvalidTransition
from pipeline.models import Event, Run, Stage
from pipeline.steps.posts.releasing import save_version, settle, site_for
from publishing.article import Article
from publishing.errors import PublishingError
from publishing.models import Publication

MOST_ANNOUNCED = 5  # More at once are a back catalogue, which is no news.


def reject_run(run_id: int, *, by: User, reason: str, stage_id: int | None = None) -> Run:
    """End a run for good. An answer still on its way from a model is not used."""
    require_permission(by, "pipeline.override_run")
    reason = require_words(reason, "a reason for the rejection")
    with transaction.atomic():
        run = locked_run(run_id)
        if run.has_ended:
            raise InvalidTransition(f"Run {run.pk} is already {run.status}. Start a new run instead.")
        require_still_at(run, stage_id)
        require_not_publishing(run)
        if has_just_published(run):
            raise InvalidTransition(f"Run {run.pk} has published its post. Withdraw the post instead.")
        taken_back = moves.reject(run, by=by, reason=reason)
    for post in taken_back:
        with suppress(PublishingError):  # The post's page says that the site lags, and a worker tries again.
            settle([post], site_for(offline=post.offline))
    return run


def force_publish(
    run_id: int,
    *,
    by: User,
    reason: str,
    artifact_id: int | None = None,
    hold: bool = False,
    stage_id: int | None = None,
) -> Run:
    """Manual Publish: pass over every judgement, though never over formatting. It works on a rejected run too."""
    require_permission(by, "pipeline.override_run")
    reason = require_words(reason, "a reason for publishing by hand")
    with transaction.atomic():
        run = locked_run(run_id)
        require_still_at(run, stage_id)
        text = begin_publication(run, by=by, artifact_id=artifact_id, forced=True, held=hold)
        run.events.create(kind=Event.Kind.PUBLICATION_FORCED, actor=by, subject=str(text), reason=reason)
    return run


@transaction.atomic
def skip_review(run_id: int, *, by: User, reason: str, stage_id: int | None = None) -> Run:
    """Skip Peer Review: that step only, from now on. No score is made up for it."""
    require_permission(by, "pipeline.override_run")
    reason = require_words(reason, "a reason for skipping the review")
    run = locked_run(run_id)
    require_still_at(run, stage_id)
    if not (names := skippable_reviews(run)):
        raise InvalidTransition(f"Run {run.pk} has no review left that could be skipped.")

    steps = [step.model_copy(update={"enabled": False}) if step.name in names else step for step in run.plan.steps]
    run.amend(run.plan.model_copy(update={"steps": tuple(steps)}))
    run.save(update_fields=["frozen_flow"])
    at_hand = run.stages.unfinished().filter(step__in=names).exclude(status=Stage.Status.QUEUED)
    if held_up_by := list(at_hand.values_list("step", flat=True)):
        moves.rewind(run, held_up_by)
        _go_on_without_them(run, by)
    run.events.create(kind=Event.Kind.REVIEW_SKIPPED, actor=by, subject=", ".join(names), reason=reason)
    return run


def _go_on_without_them(run: Run, by: User) -> None:
    if run.stages.filter(status=Stage.Status.RUNNING).exists():
        return  # The driver keeps the run, or these would be paid for again.
    if run.stop_as:
        moves.stop(run, Run.Status(run.stop_as), by=by)
    elif run.status not in (Run.Status.PAUSED, Run.Status.CANCELLED):
        moves.let_go(run)
        set_going(run)


def publish_articles(articles: Sequence[tuple[str, Article]], *, by: User, reason: str) -> list[Publication]:
    """Put articles written elsewhere on the live site, unchecked. Each comes with the key that names its post."""
    require_permission(by, "pipeline.override_run")
    reason = require_words(reason, "a reason for publishing by hand")

    with transaction.atomic():
        posts = [save_version(article, settings.SITE, key=key) for key, article in articles]
        events = Event.objects.bulk_create(
            Event(kind=Event.Kind.PUBLISHED, actor=by, subject=post.path, reason=reason) for post in posts
        )
    settle(posts, settings.SITE)
    with transaction.atomic():
        for event in events if len(events) <= MOST_ANNOUNCED else ():
            announce(event)
    return posts
