"""What the clock sets going: the daily run, and posts whose time has come."""

from contextlib import suppress
from dataclasses import replace

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from pipeline.actions.controls import resume_run
from pipeline.actions.permissions import require_permission, scheduler
from pipeline.actions.runs import locked_run
from pipeline.actions.starting import Commission, start_run
from pipeline.actions.topics import daily_commission
from pipeline.actions.users import people
from pipeline.errors import InvalidTransition
from pipeline.flows.routing import Halt
from pipeline.models import Configuration, Program, Run, Topic

MOST_WAITING = 3


def start_daily_run() -> Run | None:
    """Safe to call at any time, from any number of schedulers. A day that was missed stays missed."""
    if _reason_to_rest():
        return None
    with suppress(IntegrityError), transaction.atomic():  # Another scheduler has taken the day.
        run = start_run(_commission(), by=scheduler())
        run.scheduled_for = timezone.localdate()
        run.save(update_fields=["scheduled_for"])
        return run
    return None


def start_daily_run_now(*, by: User) -> Run:
    """Run now. It neither takes the day's turn nor heeds the schedule."""
    require_permission(by, "pipeline.add_run")
    if not (Topic.objects.filter(project=None).exists() or Program.current().priorities):
        raise InvalidTransition("There is nothing to write about yet. Inject a topic, or give the program priorities.")
    return start_run(_commission(), by=by)


def schedule_state() -> str:
    return _reason_to_rest() or "Today's run is due, and starts within a minute if a worker is alive."


def schedule_voice() -> str:
    """Whose memory and byline the daily run has."""
    if not (owner := _owner()):
        return "It has only the shared voice and Cellar, and the default byline."
    byline = f"the byline “{name}”" if (name := owner.get_full_name()) else "the default byline"
    return f"It has {owner}’s voice and Cellar beside the shared ones, and {byline}."


def release_due_posts() -> None:
    due = Run.objects.filter(status=Run.Status.PAUSED, halt_reason=Halt.SCHEDULED, publish_at__lte=timezone.now())
    for run_id in due.values_list("pk", flat=True):
        with transaction.atomic():
            if locked_run(run_id).halt_reason == Halt.SCHEDULED:
                resume_run(run_id, by=scheduler())


def _commission() -> Commission:
    return replace(daily_commission(), owner=_owner())


def _owner() -> User | None:
    """An account that is switched off lends its name to nothing."""
    return people().filter(username=Configuration.current().schedule.owner, is_active=True).first()


def _reason_to_rest() -> str:
    schedule, now = Configuration.current().schedule, timezone.localtime()
    time = f"{schedule.hour:02}:00 {now:%Z}"
    daily = Run.objects.exclude(scheduled_for=None)
    if not schedule.enabled:
        return "The daily run is off."
    if not settings.MODELS.configured:
        return "The daily run rests until a model is configured."
    if daily.filter(status=Run.Status.NEEDS_EDITOR).count() >= MOST_WAITING:
        return f"The daily run rests while {MOST_WAITING} of its drafts wait for an editor."
    if daily.filter(scheduled_for=now.date()).exists():
        return f"Today's run has been started. The next is tomorrow at {time}."
    if daily.under_way().exists():
        return "The daily run waits for the last one to finish."
    return f"The next run is today at {time}." if now.hour < schedule.hour else ""
