"""The jobs on Django-Q's scheduler. Each looks for what is due, so a missed or doubled tick does no harm."""

from django_q.models import Schedule

EVERY_MINUTE = (
    "pipeline.actions.schedule.start_daily_run",
    "pipeline.actions.schedule.release_due_posts",
    "pipeline.tasks.deliveries.send_due",
    "pipeline.tasks.rechecks.recheck_due",
)


def ensure_schedules() -> None:
    ours = Schedule.objects.filter(name__startswith="pensieve: ")
    ours.exclude(func__in=EVERY_MINUTE).delete()
    for job in set(EVERY_MINUTE).difference(ours.values_list("func", flat=True)):
        options = "{'q_options': {'save': False}}"
        Schedule.objects.create(
            name=f"pensieve: {job}", func=job, schedule_type=Schedule.MINUTES, minutes=1, kwargs=options
        )
