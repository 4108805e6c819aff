"""What the actions on a run share."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django_q.tasks import async_task

from pipeline.errors import InvalidTransition, NotFound
from pipeline.library.sources import KeptSource, add_sources
from pipeline.models import Artifact, Event, Run, Stage
from pipeline.wording import suggestion


def find_run(run_id: int, *, locked: bool = False) -> Run:
    runs = Run.objects.select_for_update(no_key=True) if locked else Run.objects.all()
    try:
        return runs.get(pk=run_id)
    except Run.DoesNotExist:
        raise NotFound(f"There is no run {run_id}.") from None


def locked_run(run_id: int) -> Run:
    return find_run(run_id, locked=True)


def require_still_at(run: Run, stage_id: int | None) -> None:
    """What was decided in sight of one stage must not be done at another. A run that has ended is at its last."""
    if stage_id is None:
        return
    at = list(run.stages.unfinished()) or list(run.stages.reverse()[:1])
    if stage_id not in (stage.pk for stage in at):
        now = ", ".join(f"stage {stage.pk} ({stage.step})" for stage in at)
        raise InvalidTransition(f"Run {run.pk} has moved on to {now}, so nothing was done. Look at it again.")


def run_of_post(post_id: int) -> Run | None:
    """The newest that published it. None for a post from a file."""
    return Run.objects.filter(publication=post_id).first()


def newest_version(run: Run, name: str) -> Artifact:
    if not (current := run.project.newest([name])):
        names = run.project.artifacts.current().order_by("pk").values_list("name", flat=True)
        raise NotFound(f"Run {run.pk} has no artifact '{name}'. {suggestion(name, names)}")
    return current


def visible_runs(user: User) -> QuerySet[Run]:
    """A researcher follows the runs of their own topics."""
    return (
        Run.objects.all()
        if user.has_perm("pipeline.view_run")
        else Run.objects.filter(project__topic__proposed_by=user)
    )


def require_at_rest(run: Run, what: str) -> None:
    if run.is_under_way:
        raise InvalidTransition(f"Run {run.pk} is at work. Pause it before you {what}.")


def has_a_driver(run: Run) -> bool:
    return run.lease is not None and not Run.objects.claimable().filter(pk=run.pk).exists()


def is_publishing(run: Run) -> bool:
    running = run.stages.filter(status=Stage.Status.RUNNING).values_list("step", flat=True) if run.lease else ()
    return any(run.plan.step(step).kind == "publish" for step in running) and has_a_driver(run)


def has_just_published(run: Run) -> bool:
    """Its post is out, and all that is left is to end."""
    stages = run.own_stages()
    return stages.values_list("verdict", flat=True).last() == Stage.Verdict.PUBLISHED and not stages.unfinished()


def require_not_publishing(run: Run) -> None:
    """Files may be on their way to the site, and the record must not say otherwise."""
    if is_publishing(run):
        raise InvalidTransition(f"Run {run.pk} is publishing its post at this moment. Wait, then withdraw the post.")


def set_going(run: Run) -> None:
    run.ended_at = None
    run.status, run.halt_reason, run.message, run.crashes = Run.Status.READY, "", "", 0
    run.save()
    wake_a_worker()


def wake_a_worker() -> None:
    """The queue is in the database, so the task is there if and only if the change that needs it is."""
    async_task("pipeline.tasks.driving.drive", timeout=-1, save=False)


def attach(run: Run, sources: Sequence[KeptSource], *, by: User) -> None:
    for source in add_sources(run.project_id, sources) if sources else ():
        run.events.create(kind=Event.Kind.SOURCE_ADDED, actor=by, subject=f"{source}: {source.snapshot.title}")
