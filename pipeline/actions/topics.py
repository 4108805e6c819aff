"""The backlog: Inject Topic, and what becomes of a topic."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pipeline.actions.flows import find_flow
from pipeline.actions.permissions import require_permission
from pipeline.actions.starting import Commission, open_run
from pipeline.actions.typed import require_words, typed
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.library.given import GivenSource, kept
from pipeline.models import Configuration, Event, Project, Run, Topic

MAX_TITLE = 200
# For those who may propose topics but not start projects.
MOST_STARTS_A_DAY = 5
MOST_IN_THE_BACKLOG = 100


def visible_topics(user: User) -> QuerySet[Topic]:
    return Topic.objects.all() if user.has_perm("pipeline.change_topic") else Topic.objects.filter(proposed_by=user)


@transaction.atomic
def inject_topic(
    title: str, *, notes: str = "", tier: int = 2, sources: Sequence[GivenSource] = (), start: bool = False, by: User
) -> Topic:
    """Queue a topic, or start the workspace's daily flow on it at once."""
    require_permission(by, "pipeline.add_topic")
    title = " ".join(require_words(title, "the topic a title").split())
    if len(title) > MAX_TITLE:
        raise BadInput(f"A title may have {MAX_TITLE} characters. Put the rest in the notes.")
    if not by.has_perm("pipeline.add_run"):
        _require_allowance(by, start=start)

    details = {"notes": typed(notes, "a topic's notes"), "tier": _checked_tier(tier), "sources": kept(sources)}
    topic = Topic.objects.create(title=title, proposed_by=by, **details)
    Event.objects.create(kind=Event.Kind.TOPIC_ADDED, actor=by, subject=title)
    if start:
        open_run(daily_commission(), topic, by=by)
    return topic


@transaction.atomic
def start_topic(topic_id: int, *, by: User) -> Run:
    require_permission(by, "pipeline.add_run")
    return open_run(daily_commission(), _waiting_topic(topic_id), by=by)


@transaction.atomic
def change_tier(topic_id: int, tier: int, *, by: User) -> Topic:
    require_permission(by, "pipeline.change_topic")
    topic = _waiting_topic(topic_id)
    topic.tier = _checked_tier(tier)
    topic.save(update_fields=["tier"])
    Event.objects.create(kind=Event.Kind.TOPIC_CHANGED, actor=by, subject=topic.title, reason=f"Moved to tier {tier}.")
    return topic


@transaction.atomic
def drop_topic(topic_id: int, *, by: User) -> None:
    require_permission(by, "pipeline.delete_topic")
    topic = _waiting_topic(topic_id)
    topic.delete()
    Event.objects.create(kind=Event.Kind.TOPIC_CHANGED, actor=by, subject=topic.title, reason="Dropped.")


def daily_commission() -> Commission:
    """What the schedule, Run now and an injected topic start."""
    schedule = Configuration.current().schedule
    return Commission(find_flow(schedule.flow), preset=schedule.preset)


def _require_allowance(researcher: User, *, start: bool) -> None:
    """Or one account could spend the whole desk's month."""
    User.objects.select_for_update().get(pk=researcher.pk)
    today = Project.objects.filter(owner=researcher, created_at__gt=timezone.now() - timedelta(days=1))
    if start and today.count() >= MOST_STARTS_A_DAY:
        raise BadInput(f"A researcher may start {MOST_STARTS_A_DAY} topics in 24 hours. Add this one to the backlog.")
    if not start and Topic.objects.filter(proposed_by=researcher, project=None).count() >= MOST_IN_THE_BACKLOG:
        raise BadInput(f"{MOST_IN_THE_BACKLOG} of your topics are waiting. Ask an editor to start or drop some.")


def _waiting_topic(topic_id: int) -> Topic:
    if not (topic := Topic.objects.select_for_update().filter(pk=topic_id).first()):
        raise NotFound(f"There is no topic {topic_id}.")
    if topic.project_id:
        raise InvalidTransition(f"“{topic.title}” has already been taken up.")
    return topic


def _checked_tier(tier: int) -> int:
    if tier not in (1, 2, 3):
        raise BadInput(f"There is no tier {tier}. Choose 1, 2 or 3.")
    return tier
