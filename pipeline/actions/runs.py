"""What the actions on a run share."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django_q.tasks import async_task

from pipeline.errors import BadInput
from pipeline.library.given import GivenSource
from pipeline.library.sources import add_source, keep
from pipeline.models import Event, Run


def find_run(run_id: int, *, locked: bool = False) -> Run:
    runs = Run.objects.select_for_update(no_key=True) if locked else Run.objects.all()
    try:
        return runs.get(pk=run_id)
    except Run.DoesNotExist:
        raise BadInput(f"There is no run {run_id}.") from None


def locked_run(run_id: int) -> Run:
    return find_run(run_id, locked=True)


def set_going(run: Run) -> None:
    run.status, run.halt_reason, run.message, run.crashes = Run.Status.READY, "", "", 0
    run.save()
    wake_a_worker()


def wake_a_worker() -> None:
    """The queue is in the database, so the task is there if and only if the change that needs it is."""
    async_task("pipeline.tasks.driving.drive", timeout=-1, save=False)


def attach(run: Run, sources: Sequence[GivenSource], *, by: User) -> None:
    for given in sources:
        addresses = {"url": given.url, "requested_url": given.requested_url}
        source = add_source(run.project_id, keep(given.document).pk, **addresses, public=given.public)
        run.events.create(kind=Event.Kind.SOURCE_ADDED, actor=by, subject=f"{source}: {source.snapshot.title}")
